#pragma once

#include "model/cluster.h"
#include "model/newcomer.h"
#include "platforms/kubernetes/records.h"

namespace evenkeel::kubernetes {

/// The model of a cluster. A pure function of the records, whatever order they were read in.
/// With `surge`, only a pod that can run twice may move, and its move disrupts nothing.
[[nodiscard]] Cluster lower(const Records& records, bool surge);

void add_newcomer(const Newcomer& newcomer, Records& records);

}  // namespace evenkeel::kubernetes
