#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "model/cluster.h"
#include "model/policy.h"

/// Numbers and lists as every message writes them.
namespace evenkeel {

[[nodiscard]] std::vector<std::string> names_of(const Cluster& cluster, const std::vector<NodeId>& nodes);
[[nodiscard]] std::vector<std::string> names_of(const Cluster& cluster,
                                                const std::vector<WorkloadId>& workloads);
/// "12.5" or "10".
[[nodiscard]] std::string points(Share share);
/// "63%".
[[nodiscard]] std::string percent(Share share);
/// "2.5 cores", "16 GiB" or "4".
[[nodiscard]] std::string amount_text(Amount amount, Unit unit);

}  // namespace evenkeel
