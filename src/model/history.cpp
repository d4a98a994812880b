#include "model/history.h"

#include <cmath>
#include <set>

namespace evenkeel {

void protect(Cluster& cluster, const std::vector<std::string>& workloads, const Protection& protection) {
  std::set<WorkloadId> known;
  for (const std::string& name : workloads) {
    if (const auto id = cluster.find_workload(name)) known.insert(*id);
  }
  amend(cluster, {known.begin(), known.end()},
        [&](Profile& profile) { profile.protections.push_back(protection); });
}

void cool_down(Cluster& cluster, const History& history, std::int64_t now, std::int64_t seconds) {
  std::vector<std::string> recent;
  for (const auto& [name, time] : history.moved_at) {
    // A move that a wrong clock has dated far ahead must not hold its workload for ever.
    if (std::abs(now - time) < seconds) recent.push_back(name);
  }
  protect(cluster, recent, {ProtectionKind::kDrainOnly, "moved within the --cooldown"});
}

}  // namespace evenkeel
