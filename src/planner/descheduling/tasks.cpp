#include "planner/descheduling/tasks.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"

namespace evenkeel::planner {
namespace {

std::string prefix_of(const Workload& workload) { return workload.name.substr(0, workload.name.find('/')); }

const DeschedulingTasks& tasks_of(const Cluster& cluster) {
  static const DeschedulingTasks kNone;
  const std::optional<DeschedulingTasks>& tasks = cluster.descheduling;
  return tasks ? *tasks : kNone;
}

}  // namespace

TaskRun::TaskRun(Round& round, const std::vector<Action>& earlier, std::int64_t budget)
    : round_(round),
      mapping_(round.mapping),
      context_(mapping_.context()),
      cluster_(context_.cluster()),
      tasks_(tasks_of(cluster_)),
      positions_(mapping_.positions(round.placement().bins())),
      budget_(budget) {
  for (const Action& move : earlier) taken_.insert(move.workload);
  for (const DeschedulingTask& task : tasks_.list) {
    if (task.kind != TaskKind::kDisperse) continue;
    for (const WorkloadId id : task.workloads) dispersals_.emplace(id, &task);
  }
}

void TaskRun::run() {
  constexpr std::array kWays{&TaskRun::evict,    &TaskRun::rehome, &TaskRun::rehome,
                             &TaskRun::disperse, &TaskRun::shed,   &TaskRun::empty};
  for (bool progress = true; progress;) {
    const std::size_t before = taken_.size();
    left_.clear();
    for (const DeschedulingTask& task : tasks_.list) (this->*kWays.at(index(task.kind)))(task);
    progress = taken_.size() > before;
  }
}

void TaskRun::evict(const DeschedulingTask& task) {
  for (const WorkloadId id : task.workloads) {
    if (!is_in_play(id) || !may_take(task, id)) continue;
    if (task.needs_room && !destination(task, id, [](NodeId /*node*/) { return 0; })) continue;
    if (is_within_limits(task, id)) record(task, id, home(id));
  }
}

void TaskRun::rehome(const DeschedulingTask& task) {
  for (const WorkloadId id : task.workloads) {
    if (!is_in_play(id)) continue;
    const std::int64_t present = liking(id, home(id));
    try_move(task, id, [&](NodeId node) {
      return task.kind == TaskKind::kPlease && liking(id, node) <= present ? std::nullopt
                                                                           : std::optional<std::int64_t>(0);
    });
  }
}

void TaskRun::disperse(const DeschedulingTask& task) {
  std::vector<WorkloadId> untried = task.workloads;
  for (;;) {
    const Crowding crowd = crowding(task);
    std::erase_if(untried, [&](WorkloadId id) { return !is_in_play(id) || !crowd.crowds(id, home(id)); });
    std::ranges::stable_sort(untried, std::greater{},
                             [&](WorkloadId id) { return crowd.others(id, home(id)); });
    const auto moved = std::ranges::find_if(untried, [&](WorkloadId id) {
      return try_move(task, id, [&](NodeId node) {
        const bool seen = task.rule.kind == RuleKind::kApart || context_.domain(task.rule, node) != kNoDomain;
        return !seen || crowd.crowds(id, node) ? std::nullopt : std::optional(crowd.others(id, node));
      });
    });
    if (moved == untried.end()) return;
    untried.erase(untried.begin(), moved);
  }
}

Crowding TaskRun::crowding(const DeschedulingTask& task) {
  const Rule& rule = task.rule;
  // The scheduler counts an empty domain against a hard spread even if the workloads cannot enter it.
  const auto filters =
      rule.hard() ? std::vector<FilterId>{} : cluster_.profile_of(task.workloads.front()).filters;
  const auto [at, fresh] =
      domains_.try_emplace({rule.topology, rule.skips_closed_nodes, rule.hard(), filters});
  if (fresh) {
    std::set<std::int32_t> distinct;
    for (const NodeId node : cluster_.nodes.ids()) {
      if (rule.hard() || (tasks_.nodes[node] && !context_.role(node).closed && passes(filters, node)))
        distinct.insert(context_.domain(rule, node));
    }
    distinct.erase(kNoDomain);
    at->second.assign(distinct.begin(), distinct.end());
  }
  return {context_, task, positions_, at->second};
}

bool TaskRun::passes(const std::vector<FilterId>& filters, NodeId node) const {
  return std::ranges::all_of(filters,
                             [&](FilterId filter) { return cluster_.filters[filter].allowed[node]; });
}

bool TaskRun::is_in_play(WorkloadId id) const {
  return positions_[id] && tasks_.nodes[home(id)] && !taken_.contains(id);
}

std::int64_t TaskRun::liking(WorkloadId id, NodeId node) const {
  return mapping_.liking(mapping_.item(id), mapping_.bin(node));
}

Share TaskRun::fullness(NodeId node) const {
  Share highest = 0;
  for (std::size_t axis = 0; axis < mapping_.axes().size(); ++axis) {
    if (!mapping_.axes()[axis].limited) continue;
    const Bin bin = mapping_.bin(node);
    highest =
        std::max(highest, share_of(round_.placement().loads().load(axis, bin), mapping_.capacity(axis, bin)));
  }
  return highest;
}

bool TaskRun::may_take(const DeschedulingTask& task, WorkloadId id) {
  const auto spared = task.spared.find(id);
  std::string cause = describe(task.kind == TaskKind::kEvict ? context_.holds_against_eviction(id, home(id))
                                                             : context_.holds(id, home(id)));
  if (spared != task.spared.end()) cause = spared->second;
  if (cause.empty() && mapping_.members(mapping_.item(id)).size() > 1) cause = "it must stay with others";
  if (!cause.empty()) add_cause(left_[&task].causes, cause, id);
  return cause.empty();
}

bool TaskRun::is_within_limits(const DeschedulingTask& task, WorkloadId id) {
  std::string cause;
  if (taken_of_[prefix_of(cluster_.workloads[id])] >= tasks_.most_per_prefix)
    cause = "the policy's limit for such work is reached";
  if (taken_from_[home(id)] >= tasks_.most_per_node || taken_by_[{&task, home(id)}] >= task.most_per_node) {
    cause = "the policy's limit for each node is reached";
  }
  if (std::ssize(moves) + std::ssize(evictions) >= budget_) cause = context_.policy().out_of_moves();
  if (cause.empty()) return true;
  met_a_limit = true;
  add_cause(left_[&task].causes, cause, id);
  return false;
}

std::optional<NodeId> TaskRun::destination(const DeschedulingTask& task, WorkloadId id, const Rank& rank) {
  std::vector<Crowding> crowds;
  for (auto [at, end] = dispersals_.equal_range(id); at != end && task.kind != TaskKind::kEvict; ++at)
    crowds.push_back(crowding(*at->second));
  const NodeId from = home(id);
  const auto demands = tasks_.demands.find(id);
  const auto suits = [&](NodeId node) {
    const auto worsens = [&](const Crowding& crowd) {
      return crowd.crowds(id, node) && crowd.others(id, node) > crowd.others(id, from);
    };
    return node != from && tasks_.nodes[node] && passes(task.targets, node) &&
           (demands == tasks_.demands.end() || task.kind == TaskKind::kEvict ||
            passes(demands->second, node)) &&
           std::ranges::none_of(crowds, worsens);
  };

  search::Placement& placement = round_.placement();
  const search::Placement::Mark mark = placement.mark();
  const Item item = mapping_.item(id);
  placement.lift(item);
  std::vector<std::tuple<std::int64_t, std::int64_t, Share, NodeId>> ranked;
  for (const NodeId node : cluster_.nodes.ids()) {
    if (!suits(node) || !placement.takes(item, mapping_.bin(node))) continue;
    if (const auto own = rank(node)) ranked.emplace_back(*own, -liking(id, node), fullness(node), node);
  }
  std::ranges::sort(ranked);
  const auto best = std::ranges::find_if(ranked, [&](const auto& entry) {
    placement.move(item, mapping_.bin(std::get<NodeId>(entry)));
    return placement.cost().new_violations == 0;
  });
  placement.rollback(mark);
  if (best != ranked.end()) return std::get<NodeId>(*best);
  left_[&task].stuck.push_back(id);
  return std::nullopt;
}

bool TaskRun::try_move(const DeschedulingTask& task, WorkloadId id, const Rank& rank) {
  // After a limit has been met, the plan is known to be cut short. Checking the limits first then saves the
  // search for a destination.
  if (!may_take(task, id) || (met_a_limit && !is_within_limits(task, id))) return false;
  const auto to = destination(task, id, rank);
  if (!to || !is_within_limits(task, id)) return false;
  const NodeId from = home(id);
  shift(id, *to);
  record(task, id, from);
  return true;
}

void TaskRun::shift(WorkloadId id, NodeId to) {
  round_.placement().move(mapping_.item(id), mapping_.bin(to));
  positions_[id] = to;
}

void TaskRun::record(const DeschedulingTask& task, WorkloadId id, NodeId from) {
  taken_.insert(id);
  ++taken_from_[from];
  ++taken_by_[{&task, from}];
  ++taken_of_[prefix_of(cluster_.workloads[id])];
  if (task.kind == TaskKind::kEvict) {
    evictions.push_back({.kind = ActionKind::kEvict,
                         .workload = id,
                         .from = from,
                         .node = from,
                         .reason = "is one of the " + task.words});
  } else {
    moves.push_back({.workload = id, .from = from, .node = home(id), .reason = "mends " + task.words});
  }
}

std::vector<Finding> TaskRun::findings(FitAnalysis& analysis) const {
  constexpr std::size_t kMostTaskFindings = 20;
  std::vector<Finding> found;
  std::vector<std::string> rest;
  Obstacles obstacles(analysis, positions_);
  for (const auto& [task, left] : left_) {
    if (found.size() == kMostTaskFindings) {
      rest.push_back(task->words);
      continue;
    }
    Causes causes = obstacles.of(left.stuck, "no node that takes it would mend this");
    causes.insert(causes.end(), left.causes.begin(), left.causes.end());
    Finding& finding = found.emplace_back(Finding{task->words});
    finding.message = "The plan leaves some of this." + listed(cluster_, causes, finding.mentions);
  }
  if (!rest.empty())
    found.push_back({count_of(std::ssize(rest), "other problem"),
                     some_of(rest) + ". evenkeel explain says why a workload stays."});
  return found;
}

}  // namespace evenkeel::planner
