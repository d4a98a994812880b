#pragma once

#include "model/cluster.h"
#include "platforms/kubernetes/records.h"

namespace evenkeel::kubernetes {

/// The model of a cluster. A pure function of the records, whatever order they were read in.
[[nodiscard]] Cluster lower(const Records& records);

}  // namespace evenkeel::kubernetes
