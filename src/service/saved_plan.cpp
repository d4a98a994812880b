#include "service/saved_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "model/failures.h"
#include "service/sources/dumps.h"
#include "service/sources/platform_choice.h"

namespace evenkeel::service {
namespace {

template <typename Value>
void append(std::vector<Value>& to, const std::vector<Value>& more) {
  for (const Value& value : more) {
    if (std::ranges::count(to, value) == 0) to.push_back(value);
  }
}

void keep_stricter_survival(const std::string& path, const Policy& given, Policy& saved) {
  const auto covers = [](const Policy& one, const Policy& other) {
    return other.survive == Survive::kNone ||
           (one.survive != Survive::kNone && one.survive_count >= other.survive_count &&
            (other.survive_label.empty() || one.survive_label == other.survive_label));
  };
  if (covers(saved, given)) return;
  if (!covers(given, saved)) {
    throw PolicyError(
        fmt::format("{} was made with --survive {}, and the configuration now has {}. Plan again.", path,
                    survive_text(saved), survive_text(given)));
  }
  saved.survive = given.survive;
  saved.survive_count = given.survive_count;
  saved.survive_label = given.survive_label;
}

}  // namespace

formats::SavedPlan load_plan(const std::string& path, Configuration& configuration) {
  std::vector<std::string> goal_flags;
  for (const config::Use& use : configuration.uses) {
    if (use.is_flag && (use.topic == config::Topic::kGoal || use.topic == config::Topic::kFailure ||
                        use.topic == config::Topic::kView))
      goal_flags.push_back(use.place);
  }
  if (!goal_flags.empty()) {
    throw PolicyError(
        fmt::format("{}: a saved plan keeps the goal that it was made for. Drop the flag, or plan again.",
                    some_of(goal_flags)));
  }
  io::ByteSource file = io::ByteSource::open(path);
  formats::SavedPlan saved = formats::read_plan(file, chatter_of(configuration.modules));
  if (!saved.assumes.empty()) {
    throw PolicyError(
        fmt::format("{} assumes {}, so it is not for the cluster as it is. Plan again without that.", path,
                    some_of(saved.assumes)));
  }
  const Policy given = std::exchange(configuration.policy, saved.policy);
  Policy& policy = configuration.policy;
  // Where today's configuration sets a limit, the stricter one holds. A plan without a policy has none of its
  // own.
  const config::PlanningOptions& planning = configuration.planning;
  if (planning.has_max_load)
    policy.max_load = saved.has_policy ? std::min(policy.max_load, given.max_load) : given.max_load;
  if (planning.has_max_moves)
    policy.max_moves = saved.has_policy ? std::min(policy.max_moves, given.max_moves) : given.max_moves;
  keep_stricter_survival(path, given, policy);
  if (policy.selector != given.selector)
    policy.selector = join(words_in(policy.selector + "\n" + given.selector, "\n"), ",");
  if (policy.group_by.empty()) policy.group_by = given.group_by;
  append(policy.allow, given.allow);
  append(policy.drain, given.drain);
  append(policy.open, given.open);
  // The rules of today's configuration hold besides those of the day on which the plan was made.
  policy.pools = given.pools;
  HouseRules& house = policy.house;
  house.prices = given.house.prices;
  append(house.rules, given.house.rules);
  append(house.maintenance, given.house.maintenance);
  append(house.ignored_nodes, given.house.ignored_nodes);
  append(house.reserves, given.house.reserves);
  if (given.house.cpu_overcommit > 0) house.cpu_overcommit = given.house.cpu_overcommit;
  if (given.house.memory_overcommit > 0) house.memory_overcommit = given.house.memory_overcommit;
  if (policy.surge) require_feature(configuration, config::Feature::kSurge, path + ": surge");
  policy.surge = policy.surge || given.surge;
  policy.cooldown = std::max(policy.cooldown, given.cooldown);
  if (!policy.usage) policy.usage = given.usage;
  return saved;
}

Resolved judge(const formats::SavedPlan& saved, Source& source, const Policy& policy) {
  source.fetch_details(saved.steps);
  if (policy.survive != Survive::kNone) source.fetch_details(steps_for_failover(source.cluster()));
  const Cluster& cluster = source.cluster();
  if (!saved.identity.empty() && !cluster.identity.empty() && saved.identity != cluster.identity) {
    return {.problems = {
                {0, fmt::format("it was made for another cluster, called {} at the time", saved.cluster)}}};
  }
  Resolved resolved = resolve(cluster, saved.steps);
  resolved.plan.findings = saved.findings;
  resolved.plan.cut_short = saved.cut_short;
  std::ranges::move(validate(cluster, policy, resolved.plan), std::back_inserter(resolved.problems));
  return resolved;
}

Proposal propose_saved(const formats::SavedPlan& saved, const std::string& path, Source&& source,
                       const Policy& policy) {
  Resolved verdict = judge(saved, source, policy);
  if (verdict.problems.empty()) return {std::move(source).take(), policy, std::move(verdict.plan)};
  std::vector<std::string> reasons;
  reasons.reserve(verdict.problems.size());
  for (const auto& problem : verdict.problems) reasons.push_back(problem.second);
  throw PolicyError(
      fmt::format("{} is refused on {}: {}. Nothing was moved. Plan again on the cluster as it is now.", path,
                  source.cluster().name, some_of(reasons, 2)));
}

}  // namespace evenkeel::service
