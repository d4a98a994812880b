#pragma once

#include "model/cluster.h"
#include "model/new_workload.h"
#include "platforms/kubernetes/decode/records.h"

/// The second half of reading a cluster: turns Kubernetes records into the platform-neutral model.
namespace evenkeel::kubernetes {

/// Builds the model. The result depends only on the arguments, not on the order in which the records were
/// read. With `surge`, only a pod that can run twice may move, and its move disrupts nothing. Descheduler
/// `plugins` judge ages by `now`, in Unix seconds, and need Records::keeps_lives.
[[nodiscard]] Cluster lower(const Records& records, bool surge, const std::optional<Descheduling>& plugins,
                            std::int64_t now);
/// Does the same in less memory, and leaves the records unfit for any further use.
[[nodiscard]] Cluster lower_once(Records& records, bool surge, const std::optional<Descheduling>& plugins,
                                 std::int64_t now);

/// Whether a workload of a lowered cluster is the launcher of a KubeVirt machine.
[[nodiscard]] bool is_machine(const Cluster& cluster, WorkloadId workload);

/// Adds the waiting pod that `evenkeel place` asks about. Its tags become labels, except that
/// `namespace=NAME` sets its namespace.
void add_new_workload(const NewWorkload& new_workload, Records& records);

}  // namespace evenkeel::kubernetes
