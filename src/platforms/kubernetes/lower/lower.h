#pragma once

#include "model/cluster.h"
#include "model/new_workload.h"
#include "platforms/kubernetes/decode/records.h"

namespace evenkeel::kubernetes {

/// The model of a cluster. A pure function of the records, whatever order they were read in.
/// With `surge`, only a pod that can run twice may move, and its move disrupts nothing.
/// Chores go by `now`, in Unix seconds, and need records that keep lives.
[[nodiscard]] Cluster lower(const Records& records, bool surge, const std::optional<Descheduling>& plugins,
                            std::int64_t now);

void add_new_workload(const NewWorkload& new_workload, Records& records);

}  // namespace evenkeel::kubernetes
