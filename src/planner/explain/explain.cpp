#include <fmt/core.h>

#include <map>
#include <set>

#include "model/words.h"
#include "planner/explain/fit_analysis.h"
#include "planner/planner.h"
#include "planner/sizing/power_plan.h"
#include "planner/steps/round.h"

namespace evenkeel::planner {
namespace {

std::string nearest_name(const Cluster& cluster, std::string_view name) {
  // Among more workloads than this, an owner stands for its replicas.
  constexpr std::size_t kMostCompared = 10'000;
  std::set<std::string> names;
  for (const Node& node : cluster.nodes) names.insert(node.name);
  for (const Workload& workload : cluster.workloads) {
    const std::string& owner = cluster.profiles[workload.profile].owner;
    names.insert(owner);
    if (owner.empty() || cluster.workloads.size() <= kMostCompared) names.insert(workload.name);
  }
  for (const auto& [workload, alias] : cluster.aliases) names.insert(alias);
  names.erase("");
  return names.empty() ? "none" : nearest(name, {names.begin(), names.end()});
}

/// Finds a workload by its name, or else by its alias or its name without the prefix. Throws PolicyError
/// unless exactly one matches.
WorkloadId workload_called(const Cluster& cluster, std::string_view name) {
  if (const auto exact = cluster.find_workload(name)) return *exact;
  std::vector<WorkloadId> called;
  std::vector<WorkloadId> similar;
  for (const WorkloadId id : cluster.workloads.ids()) {
    const Workload& workload = cluster.workloads[id];
    if (cluster.alias_of(id) == name || workload.name.ends_with(fmt::format("/{}", name)))
      called.push_back(id);
    if (cluster.title(id).find(name) != std::string::npos) similar.push_back(id);
  }
  if (called.size() == 1) return called.front();
  if (called.size() > 1) {
    throw PolicyError(
        fmt::format("\"{}\" could be {}. Give the full name.", name, some_of(names_of(cluster, called))));
  }
  throw PolicyError(fmt::format("there is no node or {} \"{}\". {}", cluster.noun, name,
                                similar.empty()
                                    ? "The nearest name is " + nearest_name(cluster, name) + "."
                                    : "Similar names: " + some_of(names_of(cluster, similar)) + "."));
}

std::string why_it_stays(const PlanningContext& context, const Plan& plan, FitAnalysis& analysis,
                         WorkloadId id, NodeId node, const FitResult& options) {
  if (std::string hold = analysis.hold_on(id); !hold.empty()) return hold;
  if (options.possible.empty()) return "no other node takes it";
  if (!context.role(node).balanced && !context.role(node).closed) return "its node is not balanced";
  const Policy& policy = context.policy();
  if (!policy.balance_waits.empty()) return "it could move, but " + policy.balance_waits;
  if (plan.cut_short && !policy.moves_wait.empty()) return "it could move, but " + policy.moves_wait;
  if (plan.cut_short) return "the plan spends its moves on others that gain more";
  const BalanceGroup& pool = context.node_set_of(node);
  if (context.goal() == Goal::kBalance &&
      !is_even(context, pool, balanced_loads(context, positions_after(context.cluster(), plan)))) {
    return "it could move, but that would bring the loads no nearer to each other";
  }
  return "it could move, but no goal needs it to";
}

Explanation explain_workload(const PlanningContext& context, const Plan& plan, FitAnalysis& analysis,
                             WorkloadId id) {
  const Cluster& cluster = context.cluster();
  const auto node = cluster.workloads[id].node;
  // A workload that belongs to its node has no other to go to, whatever room there is.
  const FitResult options = cluster.profile_of(id).per_node ? FitResult{} : analysis.options_for(id);
  Explanation explanation{.subject = cluster.title(id), .options = options};
  auto& verdict = explanation.verdict;
  for (const Action& action : plan.actions) {
    if (action.kind == ActionKind::kEvict && action.workload == id) {
      verdict.push_back(fmt::format("It is evicted in wave {}: it {}.", action.wave, action.reason));
    }
    if (action.kind != ActionKind::kMove || action.workload != id) continue;
    verdict.push_back(fmt::format("It moves from {} to {} in wave {}: it {}.",
                                  cluster.nodes[action.from].name, cluster.nodes[action.node].name,
                                  action.wave, action.reason));
  }
  if (!node) {
    const Protection* protection = unjudged(cluster.profile_of(id));
    verdict.push_back(protection == nullptr
                          ? "It is waiting for a node."
                          : "It is waiting, and where it fits cannot be judged: " + protection->words + ".");
  } else if (verdict.empty()) {
    verdict.push_back(fmt::format("It stays on {}: {}.", cluster.nodes[*node].name,
                                  why_it_stays(context, plan, analysis, id, *node, options)));
  }
  for (const BrokenRule& broken : analysis.broken_rules()) {
    if (std::ranges::count(broken.workloads, id) > 0)
      verdict.push_back("It now breaks " + broken.words + ".");
  }
  return explanation;
}

std::vector<std::string> load_sentences(const PlanningContext& context, const Positions& end, NodeId node) {
  const Cluster& cluster = context.cluster();
  const BalancedLoads before = balanced_loads(context, positions_of(cluster));
  const BalancedLoads after = balanced_loads(context, end);
  std::vector<std::string> sentences;
  for (std::size_t at = 0; at < before.size(); ++at) {
    std::string course = "is unknown";
    if (const auto known = known_share(context, before, at, node)) {
      const std::string was = percent(*known);
      const std::string will_be = percent(known_share(context, after, at, node).value_or(0));
      course = was == will_be ? "stays at " + was : fmt::format("goes from {} to {}", was, will_be);
    }
    sentences.push_back(
        fmt::format("Its {} {}.", cluster.resources[context.balanced()[at].resource].name, course));
  }
  return sentences;
}

Explanation explain_node(const PlanningContext& context, const Plan& plan, FitAnalysis& analysis,
                         NodeId node) {
  const Cluster& cluster = context.cluster();
  const Positions end = positions_after(cluster, plan);
  Explanation explanation{.subject = cluster.nodes[node].name};
  auto& verdict = explanation.verdict = load_sentences(context, end, node);
  if (const std::string& refusal = context.role(node).refusal; !refusal.empty()) {
    verdict.push_back("Nothing may arrive, because it is " + refusal + ".");
  }
  if (std::string power = explain_power(context, plan, node); !power.empty())
    verdict.insert(verdict.begin(), std::move(power));
  for (const Filter& filter : cluster.filters) {
    if (filter.kind == FilterKind::kTaint && !filter.allowed[node])
      verdict.push_back("It has the " + filter.words + ".");
  }
  for (const Action& action : plan.actions) {
    if (action.kind != ActionKind::kMove || (action.from != node && action.node != node)) continue;
    const bool leaves = action.from == node;
    verdict.push_back(fmt::format(
        "{} {} {} in wave {}: it {}.", cluster.title(action.workload), leaves ? "leaves for" : "arrives from",
        cluster.nodes[leaves ? action.node : action.from].name, action.wave, action.reason));
  }
  std::map<std::string, std::vector<WorkloadId>> staying;
  for (const WorkloadId id : end.ids()) {
    if (end[id] != node || cluster.workloads[id].node != node) continue;
    std::string cause = analysis.hold_on(id);
    if (cause.empty()) {
      const FitResult options = analysis.options_for(id);
      cause = options.possible.empty() ? "no other node takes it: " + describe(cluster, options)
                                       : "free to move, but not chosen";
    }
    staying[cause].push_back(id);
  }
  for (const auto& [hold, workloads] : staying) {
    verdict.push_back(fmt::format("{} {}: {}.", mention(cluster, workloads, explanation.mentions),
                                  workloads.size() == 1 ? "stays" : "stay", hold));
  }
  return explanation;
}

/// The replicas of the owner of this name, unless a node or a workload has that very name.
std::vector<WorkloadId> owned_by(const Cluster& cluster, std::string_view name) {
  const bool is_taken = cluster.find_node(name) || cluster.find_workload(name);
  return is_taken ? std::vector<WorkloadId>{} : replicas_of(cluster, name);
}

Explanation explain_owner(const PlanningContext& context, const Plan& plan, FitAnalysis& analysis,
                          const std::vector<WorkloadId>& replicas) {
  const Cluster& cluster = context.cluster();
  const Positions end = positions_after(cluster, plan);
  Explanation explanation{.subject = cluster.profile_of(replicas.front()).owner};
  std::set<NodeId> nodes;
  std::map<std::string, std::vector<WorkloadId>> staying;
  std::map<std::pair<ProfileId, NodeId>, std::string> known;
  std::vector<WorkloadId> waiting;
  for (const WorkloadId id : replicas) {
    const std::optional<NodeId> node = cluster.workloads[id].node;
    if (!node) {
      waiting.push_back(id);
      continue;
    }
    nodes.insert(*node);
    if (end[id] != node) continue;
    std::string& cause = known[{cluster.workloads[id].profile, *node}];
    if (cause.empty()) cause = why_it_stays(context, plan, analysis, id, *node, analysis.options_for(id));
    staying[cause].push_back(id);
  }
  auto& verdict = explanation.verdict;
  verdict.push_back(fmt::format("It has {} on {}.", count_of(std::ssize(replicas), cluster.noun),
                                count_of(std::ssize(nodes), "node")));
  for (const Action& action : plan.actions) {
    if (!takes_a_workload(action.kind) || !std::ranges::binary_search(replicas, action.workload)) continue;
    const std::string course = action.kind == ActionKind::kEvict
                                   ? "is evicted"
                                   : fmt::format("moves from {} to {}", cluster.nodes[action.from].name,
                                                 cluster.nodes[action.node].name);
    verdict.push_back(fmt::format("{} {} in wave {}: it {}.", cluster.title(action.workload), course,
                                  action.wave, action.reason));
  }
  for (const auto& [cause, workloads] : staying) {
    verdict.push_back(fmt::format("{} {}: {}.", mention(cluster, workloads, explanation.mentions),
                                  workloads.size() == 1 ? "stays" : "stay", cause));
  }
  if (!waiting.empty()) {
    verdict.push_back(fmt::format("{} {} for a node.", mention(cluster, waiting, explanation.mentions),
                                  waiting.size() == 1 ? "waits" : "wait"));
    explanation.options = analysis.options_for(waiting.front());
  }
  return explanation;
}

}  // namespace

std::vector<WorkloadId> workloads_meant_by(const Cluster& cluster, std::string_view name) {
  if (std::vector<WorkloadId> replicas = owned_by(cluster, name); !replicas.empty()) return replicas;
  const auto node = cluster.find_node(name);
  if (!node) return {workload_called(cluster, name)};
  std::vector<WorkloadId> residents;
  for (const WorkloadId id : cluster.workloads.ids()) {
    if (cluster.workloads[id].node == node) residents.push_back(id);
  }
  return residents;
}

Explanation explain(const PlanningContext& context, const Plan& plan, std::string_view name) {
  const ProblemMapping mapping(context, positions_of(context.cluster()));
  search::Placement placement = starting_placement(mapping);
  FitAnalysis analysis(mapping, placement);
  if (const auto node = context.cluster().find_node(name))
    return explain_node(context, plan, analysis, *node);
  if (const std::vector<WorkloadId> replicas = owned_by(context.cluster(), name); !replicas.empty())
    return explain_owner(context, plan, analysis, replicas);
  return explain_workload(context, plan, analysis, workload_called(context.cluster(), name));
}

}  // namespace evenkeel::planner
