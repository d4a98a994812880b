#pragma once

#include "model/new_workload.h"
#include "platforms/kubernetes/decode/records.h"

/// Reads manifests, as `helm template` and `kustomize` print them, and adds the pods that they would create.
namespace evenkeel::kubernetes {

/// The pods wait for a node. A DaemonSet gets one for each node that it selects and tolerates, and kinds that
/// create no pod by themselves are skipped. Throws InputError with the file and line.
void add_manifests(const Manifests& manifests, std::int64_t now, Records& records);

}  // namespace evenkeel::kubernetes
