#include "cli/saved_plan.h"

#include <fmt/core.h>

#include "base/text.h"
#include "check/checker.h"
#include "platforms/kubernetes/decode/chatter.h"
#include "platforms/proxmox/chatter.h"

namespace evenkeel::cli {
namespace {

template <typename Value>
void append(std::vector<Value>& to, const std::vector<Value>& more) {
  for (const Value& value : more) {
    if (std::ranges::count(to, value) == 0) to.push_back(value);
  }
}

}  // namespace

formats::SavedPlan load_plan(Options& options) {
  if (!options.goal_flags.empty()) {
    throw PolicyError(
        fmt::format("{}: a saved plan keeps the goal that it was made for. Drop the flag, or plan again.",
                    some_of(options.goal_flags)));
  }
  io::ByteSource file = io::ByteSource::open(options.arguments.front());
  formats::SavedPlan saved =
      formats::read_plan(file, io::merged({kubernetes::chatter(), proxmox::chatter()}));
  const Policy given = std::exchange(options.policy, saved.policy);
  Policy& policy = options.policy;
  append(policy.allow, given.allow);
  append(policy.drain, given.drain);
  append(policy.open, given.open);
  // The rules of today's configuration hold besides those of the day on which the plan was made.
  policy.pools = given.pools;
  HouseRules& house = policy.house;
  append(house.rules, given.house.rules);
  append(house.maintenance, given.house.maintenance);
  append(house.ignored_nodes, given.house.ignored_nodes);
  append(house.reserves, given.house.reserves);
  if (given.house.cpu_overcommit > 0) house.cpu_overcommit = given.house.cpu_overcommit;
  if (given.house.memory_overcommit > 0) house.memory_overcommit = given.house.memory_overcommit;
  policy.surge = policy.surge || given.surge;
  policy.cooldown = std::max(policy.cooldown, given.cooldown);
  if (!policy.usage) policy.usage = given.usage;
  return saved;
}

Resolved judge(const formats::SavedPlan& saved, const Cluster& cluster, const Policy& policy) {
  if (!saved.identity.empty() && !cluster.identity.empty() && saved.identity != cluster.identity) {
    return {.problems = {
                {0, fmt::format("it was made for another cluster, called {} at the time", saved.cluster)}}};
  }
  Resolved resolved = resolve(cluster, saved.steps);
  resolved.plan.findings = saved.findings;
  resolved.plan.cut_short = saved.cut_short;
  try {
    for (const check::Violation& violation :
         check::check_plan(PlanningContext(cluster, policy), resolved.plan)) {
      resolved.problems.emplace_back(violation.wave, violation.message);
    }
  } catch (const PolicyError& error) {
    resolved.problems.emplace_back(
        0, fmt::format("the plan's settings do not suit this cluster. {}", error.what()));
  }
  return resolved;
}

}  // namespace evenkeel::cli
