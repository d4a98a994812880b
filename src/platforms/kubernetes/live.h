#pragma once

#include "model/cluster.h"
#include "platforms/kubernetes/kubeconfig.h"

namespace evenkeel::kubernetes {

/// Lists everything that decides placement. A listing that fails, wholly or in part, throws
/// InputError: it never gives an emptier cluster.
[[nodiscard]] Cluster observe(const Access& access, double timeout_seconds);

}  // namespace evenkeel::kubernetes
