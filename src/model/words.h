#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "model/cluster.h"
#include "model/policy.h"

/// The model's names and quantities as every message writes them.
namespace evenkeel {

[[nodiscard]] std::vector<std::string> names_of(const Cluster& cluster, const std::vector<NodeId>& nodes);
/// The titles of the workloads, which include their aliases.
[[nodiscard]] std::vector<std::string> names_of(const Cluster& cluster,
                                                const std::vector<WorkloadId>& workloads);
/// A share in points: "12.5" or "10".
[[nodiscard]] std::string points(Share share);
/// A share in whole percent: "63%".
[[nodiscard]] std::string percent(Share share);
/// An amount with its unit: "2.5 cores", "16 GiB" or "4".
[[nodiscard]] std::string amount_text(Amount amount, Unit unit);

}  // namespace evenkeel
