#include "planner/errands.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "model/words.h"

namespace evenkeel::planner {
namespace {

std::string prefix_of(const Workload& workload) { return workload.name.substr(0, workload.name.find('/')); }

const Errands& errands_of(const Cluster& cluster) {
  static const Errands kNone;
  const std::optional<Errands>& errands = cluster.errands;
  return errands ? *errands : kNone;
}

}  // namespace

ErrandRun::ErrandRun(Round& round, const std::vector<Action>& earlier, std::int64_t budget)
    : round_(round),
      layout_(round.layout),
      scope_(layout_.scope()),
      cluster_(scope_.cluster()),
      errands_(errands_of(cluster_)),
      positions_(layout_.positions(round.placement().bins())),
      budget_(budget) {
  for (const Action& move : earlier) taken_.insert(move.workload);
  for (const Errand& errand : errands_.list) {
    if (errand.kind != ErrandKind::kDisperse) continue;
    for (const WorkloadId id : errand.workloads) dispersals_.emplace(id, &errand);
  }
}

void ErrandRun::run() {
  constexpr std::array kWays{&ErrandRun::evict,    &ErrandRun::rehome, &ErrandRun::rehome,
                             &ErrandRun::disperse, &ErrandRun::shed,   &ErrandRun::empty};
  for (bool progress = true; progress;) {
    const std::size_t before = taken_.size();
    left_.clear();
    for (const Errand& errand : errands_.list) (this->*kWays.at(index(errand.kind)))(errand);
    progress = taken_.size() > before;
  }
}

void ErrandRun::evict(const Errand& errand) {
  for (const WorkloadId id : errand.workloads) {
    if (!is_in_play(id) || !may_take(errand, id)) continue;
    if (errand.needs_room && !destination(errand, id, [](NodeId /*node*/) { return 0; })) continue;
    if (is_within_limits(errand, id)) record(errand, id, home(id));
  }
}

void ErrandRun::rehome(const Errand& errand) {
  for (const WorkloadId id : errand.workloads) {
    if (!is_in_play(id)) continue;
    const std::int64_t present = liking(id, home(id));
    try_move(errand, id, [&](NodeId node) {
      return errand.kind == ErrandKind::kPlease && liking(id, node) <= present
                 ? std::nullopt
                 : std::optional<std::int64_t>(0);
    });
  }
}

void ErrandRun::disperse(const Errand& errand) {
  std::vector<WorkloadId> untried = errand.workloads;
  for (;;) {
    const Crowding crowd = crowding(errand);
    std::erase_if(untried, [&](WorkloadId id) { return !is_in_play(id) || !crowd.crowds(id, home(id)); });
    std::ranges::stable_sort(untried, std::greater{},
                             [&](WorkloadId id) { return crowd.others(id, home(id)); });
    const auto moved = std::ranges::find_if(untried, [&](WorkloadId id) {
      return try_move(errand, id, [&](NodeId node) {
        const bool seen =
            errand.rule.kind == RuleKind::kApart || scope_.domain(errand.rule, node) != kNoDomain;
        return !seen || crowd.crowds(id, node) ? std::nullopt : std::optional(crowd.others(id, node));
      });
    });
    if (moved == untried.end()) return;
    untried.erase(untried.begin(), moved);
  }
}

Crowding ErrandRun::crowding(const Errand& errand) {
  const Rule& rule = errand.rule;
  // The scheduler counts an empty domain against a hard spread even if the workloads cannot enter it.
  const auto filters =
      rule.hard() ? std::vector<FilterId>{} : cluster_.profile_of(errand.workloads.front()).filters;
  const auto [at, fresh] =
      domains_.try_emplace({rule.topology, rule.skips_closed_nodes, rule.hard(), filters});
  if (fresh) {
    std::set<std::int32_t> distinct;
    for (const NodeId node : cluster_.nodes.ids()) {
      if (rule.hard() || (errands_.nodes[node] && !scope_.role(node).closed && passes(filters, node)))
        distinct.insert(scope_.domain(rule, node));
    }
    distinct.erase(kNoDomain);
    at->second.assign(distinct.begin(), distinct.end());
  }
  return {scope_, errand, positions_, at->second};
}

bool ErrandRun::passes(const std::vector<FilterId>& filters, NodeId node) const {
  return std::ranges::all_of(filters,
                             [&](FilterId filter) { return cluster_.filters[filter].allowed[node]; });
}

bool ErrandRun::is_in_play(WorkloadId id) const {
  return positions_[id] && errands_.nodes[home(id)] && !taken_.contains(id);
}

std::int64_t ErrandRun::liking(WorkloadId id, NodeId node) const {
  return layout_.liking(layout_.item(id), layout_.bin(node));
}

Share ErrandRun::fullness(NodeId node) const {
  Share highest = 0;
  for (std::size_t axis = 0; axis < layout_.axes().size(); ++axis) {
    if (!layout_.axes()[axis].limited) continue;
    const Bin bin = layout_.bin(node);
    highest =
        std::max(highest, share_of(round_.placement().loads().load(axis, bin), layout_.capacity(axis, bin)));
  }
  return highest;
}

bool ErrandRun::may_take(const Errand& errand, WorkloadId id) {
  const auto spared = errand.spared.find(id);
  std::string cause = describe(errand.kind == ErrandKind::kEvict ? scope_.holds_against_eviction(id, home(id))
                                                                 : scope_.holds(id, home(id)));
  if (spared != errand.spared.end()) cause = spared->second;
  if (cause.empty() && layout_.members(layout_.item(id)).size() > 1) cause = "it must stay with others";
  if (!cause.empty()) add_cause(left_[&errand].causes, cause, id);
  return cause.empty();
}

bool ErrandRun::is_within_limits(const Errand& errand, WorkloadId id) {
  std::string cause;
  if (taken_of_[prefix_of(cluster_.workloads[id])] >= errands_.most_per_prefix)
    cause = "the policy's limit for such work is reached";
  if (taken_from_[home(id)] >= errands_.most_per_node ||
      taken_by_[{&errand, home(id)}] >= errand.most_per_node) {
    cause = "the policy's limit for each node is reached";
  }
  if (std::ssize(moves) + std::ssize(evictions) >= budget_) cause = "no move is left under --max-moves";
  if (cause.empty()) return true;
  met_a_limit = true;
  add_cause(left_[&errand].causes, cause, id);
  return false;
}

std::optional<NodeId> ErrandRun::destination(const Errand& errand, WorkloadId id, const Rank& rank) {
  std::vector<Crowding> crowds;
  for (auto [at, end] = dispersals_.equal_range(id); at != end && errand.kind != ErrandKind::kEvict; ++at)
    crowds.push_back(crowding(*at->second));
  const NodeId from = home(id);
  const auto demands = errands_.demands.find(id);
  const auto suits = [&](NodeId node) {
    const auto worsens = [&](const Crowding& crowd) {
      return crowd.crowds(id, node) && crowd.others(id, node) > crowd.others(id, from);
    };
    return node != from && errands_.nodes[node] && passes(errand.targets, node) &&
           (demands == errands_.demands.end() || errand.kind == ErrandKind::kEvict ||
            passes(demands->second, node)) &&
           std::ranges::none_of(crowds, worsens);
  };

  search::Placement& placement = round_.placement();
  const search::Placement::Mark mark = placement.mark();
  const Item item = layout_.item(id);
  placement.lift(item);
  std::vector<std::tuple<std::int64_t, std::int64_t, Share, NodeId>> ranked;
  for (const NodeId node : cluster_.nodes.ids()) {
    if (!suits(node) || !placement.takes(item, layout_.bin(node))) continue;
    if (const auto own = rank(node)) ranked.emplace_back(*own, -liking(id, node), fullness(node), node);
  }
  std::ranges::sort(ranked);
  const auto best = std::ranges::find_if(ranked, [&](const auto& entry) {
    placement.move(item, layout_.bin(std::get<NodeId>(entry)));
    return placement.cost().harm == 0;
  });
  placement.rollback(mark);
  if (best != ranked.end()) return std::get<NodeId>(*best);
  left_[&errand].stuck.push_back(id);
  return std::nullopt;
}

bool ErrandRun::try_move(const Errand& errand, WorkloadId id, const Rank& rank) {
  // Once a limit has been met, whether more could be done is known, and need not be searched for.
  if (!may_take(errand, id) || (met_a_limit && !is_within_limits(errand, id))) return false;
  const auto to = destination(errand, id, rank);
  if (!to || !is_within_limits(errand, id)) return false;
  const NodeId from = home(id);
  shift(id, *to);
  record(errand, id, from);
  return true;
}

void ErrandRun::shift(WorkloadId id, NodeId to) {
  round_.placement().move(layout_.item(id), layout_.bin(to));
  positions_[id] = to;
}

void ErrandRun::record(const Errand& errand, WorkloadId id, NodeId from) {
  taken_.insert(id);
  ++taken_from_[from];
  ++taken_by_[{&errand, from}];
  ++taken_of_[prefix_of(cluster_.workloads[id])];
  if (errand.kind == ErrandKind::kEvict) {
    evictions.push_back({.kind = ActionKind::kEvict,
                         .workload = id,
                         .from = from,
                         .node = from,
                         .reason = "is one of the " + errand.words});
  } else {
    moves.push_back({.workload = id, .from = from, .node = home(id), .reason = "mends " + errand.words});
  }
}

std::vector<Finding> ErrandRun::findings(Survey& survey) const {
  constexpr std::size_t kMostFindings = 20;
  std::vector<Finding> found;
  std::vector<std::string> rest;
  Obstacles obstacles(survey, positions_);
  for (const auto& [errand, left] : left_) {
    if (found.size() == kMostFindings) {
      rest.push_back(errand->words);
      continue;
    }
    Causes causes = obstacles.of(left.stuck, "no node that takes it would mend this");
    causes.insert(causes.end(), left.causes.begin(), left.causes.end());
    found.push_back({errand->words, "The plan leaves some of this." + listed(cluster_, causes)});
  }
  if (!rest.empty())
    found.push_back({count_of(std::ssize(rest), "other problem"),
                     some_of(rest) + ". evenkeel explain says why a workload stays."});
  return found;
}

}  // namespace evenkeel::planner
