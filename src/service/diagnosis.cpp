#include "service/diagnosis.h"

#include <algorithm>

#include "service/sources/connection.h"

namespace evenkeel::service {
namespace {

void check_names(const Policy& policy, platform::Platform& platform, std::vector<Diagnosis>& diagnoses) {
  const HouseRules& house = policy.house;
  if (house.rules.empty() && house.maintenance.empty() && house.ignored_nodes.empty() && policy.pools.empty())
    return;
  Cluster cluster = platform.observe();
  cluster.notes.clear();
  impose(house, cluster);
  for (const PowerPool& pool : policy.pools) {
    const auto is_member = [&](const Node& node) { return pool_of(policy.pools, node) == &pool; };
    if (std::ranges::none_of(cluster.nodes, is_member))
      cluster.notes.push_back("The pool " + pool.name + " has no node.");
  }
  for (const std::string& note : cluster.notes)
    diagnoses.push_back(
        {"configuration", Health::kWarning, note, "Check its spelling against evenkeel status."});
}

}  // namespace

bool is_broken(const std::vector<Diagnosis>& diagnoses) {
  return std::ranges::count(diagnoses, Health::kBroken, &Diagnosis::health) > 0;
}

std::vector<Diagnosis> diagnose(const Configuration& configuration, const platform::Host& host) {
  platform::Request request = configuration.request();
  request.sampling = platform::Sampling::kOnce;
  const Connection connection = connect(configuration, request, host);
  std::vector<Diagnosis> diagnoses = connection.platform->diagnose();
  if (!is_broken(diagnoses)) check_names(request.policy, *connection.platform, diagnoses);
  return diagnoses;
}

}  // namespace evenkeel::service
