#include <algorithm>

#include "cli/commands.h"
#include "cli/live_source.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "formats/json_output.h"
#include "report/views.h"

namespace evenkeel::cli {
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

int run_doctor(const Options& options) {
  Options hurried = options;
  hurried.samples = 1;
  const auto platform = require_platform(hurried, terminal_host());
  std::vector<Diagnosis> diagnoses = platform->diagnose();
  const auto is_broken = [&] {
    return std::ranges::count(diagnoses, Health::kBroken, &Diagnosis::health) > 0;
  };
  if (!is_broken()) check_names(options.policy, *platform, diagnoses);
  print(options, formats::diagnoses_json(diagnoses), report::doctor_view(diagnoses));
  return is_broken() ? 1 : 0;
}

}  // namespace evenkeel::cli
