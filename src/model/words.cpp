#include "model/words.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace evenkeel {
namespace {

std::string bytes_text(Amount amount) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  auto value = static_cast<double>(amount);
  std::size_t unit = 0;
  for (; std::abs(value) >= 1024 && unit + 1 < kUnits.size(); ++unit) value /= 1024;
  return trimmed(value, 1) + " " + kUnits.at(unit);
}

}  // namespace

std::vector<std::string> names_of(const Cluster& cluster, const std::vector<NodeId>& nodes) {
  std::vector<std::string> names;
  names.reserve(nodes.size());
  for (const NodeId node : nodes) names.push_back(cluster.nodes[node].name);
  return names;
}

std::vector<std::string> names_of(const Cluster& cluster, const std::vector<WorkloadId>& workloads) {
  std::vector<std::string> names;
  names.reserve(workloads.size());
  for (const WorkloadId workload : workloads) names.push_back(cluster.title(workload));
  return names;
}

std::string points(Share share) { return trimmed(static_cast<double>(share) / kPoint, 1); }

std::string percent(Share share) { return fmt::format("{}%", (share + kPoint / 2) / kPoint); }

std::string amount_text(Amount amount, Unit unit) {
  if (unit == Unit::kBytes) return bytes_text(amount);
  if (unit == Unit::kCount) return grouped(amount);
  return trimmed(static_cast<double>(amount) / 1000, 3) + (amount == 1000 ? " core" : " cores");
}

}  // namespace evenkeel
