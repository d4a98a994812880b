#include "model/history.h"

namespace evenkeel {

void protect(Cluster& cluster, const std::vector<std::string>& workloads, const Protection& protection) {
  std::map<ProfileId, ProfileId> twins;
  for (const std::string& name : workloads) {
    const auto id = cluster.find_workload(name);
    if (!id) continue;
    ProfileId& profile = cluster.workloads[*id].profile;
    const auto [twin, fresh] = twins.try_emplace(profile);
    if (fresh) {
      Profile held = cluster.profiles[profile];
      held.protections.push_back(protection);
      twin->second = cluster.profiles.add(std::move(held));
    }
    profile = twin->second;
  }
}

void cool_down(Cluster& cluster, const History& history, std::int64_t now, std::int64_t seconds) {
  std::vector<std::string> recent;
  for (const auto& [name, time] : history.moved_at) {
    if (now - time < seconds) recent.push_back(name);
  }
  protect(cluster, recent, {Guard::kDrainOnly, "moved within the --cooldown"});
}

}  // namespace evenkeel
