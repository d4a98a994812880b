#include "planner/explain/findings.h"

#include <fmt/core.h>

#include <map>
#include <set>
#include <utility>

#include "model/names.h"
#include "model/words.h"
#include "planner/explain/obstacles.h"

namespace evenkeel::planner {
namespace {

/// Beyond this many findings of one sort, the rest become one.
constexpr std::size_t kMostFindings = 20;

class Writer {
 public:
  Writer(FitAnalysis& analysis, const Plan& plan, const Ending& ending)
      : analysis_(analysis),
        context_(analysis.mapping().context()),
        cluster_(context_.cluster()),
        policy_(context_.policy()),
        plan_(plan),
        end_(positions_after(cluster_, plan)),
        ending_(ending),
        residents_(cluster_.nodes.size()) {
    for (const WorkloadId id : end_.ids()) {
      if (const auto node = end_[id]; node && !cluster_.profile_of(id).per_node)
        residents_[*node].push_back(id);
    }
  }

  std::vector<Finding> write() {
    note_limits();
    note_unfinished_drains();
    if (policy_.only_drains) {
      note_interrupted_jobs();
      note_overloads();
      return std::move(findings_);
    }
    note_broken_rules();
    note_waiting_work();
    note_overloads();
    note_irreplaceable_nodes();
    if (context_.goal() == Goal::kBalance && !context_.relieved()) note_imbalance();
    if (context_.goal() == Goal::kPack && !context_.relieved()) note_pinned_nodes();
    note_nodes_left_alone();
    return std::move(findings_);
  }

 private:
  void add(std::string subject, std::string message) {
    findings_.push_back({std::move(subject), std::move(message), std::exchange(mentions_, {})});
  }
  /// These two return phrases for the next finding, and note the workloads that they name.
  [[nodiscard]] std::string some(const std::vector<WorkloadId>& ids) {
    return mention(cluster_, ids, mentions_);
  }
  [[nodiscard]] std::string listed(const Causes& causes) {
    return planner::listed(cluster_, causes, mentions_);
  }
  [[nodiscard]] std::string some(const std::vector<NodeId>& ids) const {
    return some_of(names_of(cluster_, ids));
  }

  [[nodiscard]] std::vector<NodeId> nodes_of(const std::vector<WorkloadId>& workloads) const {
    std::set<NodeId> nodes;
    for (const WorkloadId id : workloads) {
      if (const auto node = end_[id]) nodes.insert(*node);
    }
    return {nodes.begin(), nodes.end()};
  }

  [[nodiscard]] std::string no_way() const {
    if (ending_.stopped) return "the search was stopped first";
    return ending_.over_budget ? policy_.out_of_moves() : "no legal order of moves was found that helps";
  }

  void note_limits() {
    if (ending_.stopped) {
      add("plan",
          "The search was stopped early, and this is the best plan that it had. Give it more time for a "
          "better one.");
    } else if (ending_.over_budget && !policy_.moves_wait.empty()) {
      add("plan", fmt::format("It stops short, because {}.", policy_.moves_wait));
    } else if (ending_.over_budget) {
      add("plan",
          fmt::format("It stops at --max-moves {}. Raise that, or plan again after this plan has run.",
                      policy_.max_moves));
    } else if (ending_.unsettled) {
      add("plan", "More can be done once these moves have finished. Plan again then.");
    }
  }

  void note_unfinished_drains() {
    std::vector<WorkloadId> left;
    for (const NodeId node : cluster_.nodes.ids()) {
      if (context_.role(node).drained) std::ranges::copy(residents_[node], std::back_inserter(left));
    }
    for (const auto& [cause, workloads] : obstacles_.of(left, no_way())) {
      add(some(workloads),
          fmt::format("The drain of {} leaves {} behind for this cause: {}.", some(nodes_of(workloads)),
                      count_of(std::ssize(workloads), cluster_.noun), cause));
    }
  }

  void note_interrupted_jobs() {
    std::vector<WorkloadId> jobs;
    for (const Action& move : plan_.actions) {
      if (move.kind == ActionKind::kMove && std::ranges::count(cluster_.profile_of(move.workload).protections,
                                                               ProtectionKind::kJobs, &Protection::kind) > 0)
        jobs.push_back(move.workload);
    }
    if (!jobs.empty())
      add(some(jobs),
          "This work runs to completion, and the drain interrupts it. Its owner may start it afresh, or "
          "count it as failed.");
  }

  void note_broken_rules() {
    std::map<Mend, std::vector<BrokenRule>> by_kind;
    for (BrokenRule& broken : analysis_.broken_rules()) by_kind[broken.kind].push_back(std::move(broken));
    for (const auto& [kind, rules] : by_kind) {
      const std::size_t single = policy_.mends(kind) || rules.size() <= 3 ? kMostFindings : 0;
      std::vector<std::string> rest;
      for (const BrokenRule& broken : rules) {
        if (std::cmp_less(&broken - rules.data(), single)) {
          note_broken_rule(broken);
        } else {
          rest.push_back(broken.words);
        }
      }
      if (rest.empty()) continue;
      add(count_of(std::ssize(rest), "broken rule"),
          fmt::format("{}. {}", some_of(rest),
                      policy_.mends(kind) ? "evenkeel status lists them." : opt_in(kind)));
    }
  }

  [[nodiscard]] std::string opt_in(Mend kind) const {
    if (context_.relieved()) return "Plan without --relieve to repair that.";
    if (cluster_.descheduling) return "The policy does not mend that, or cannot.";
    return fmt::format("Add {} to --mend to repair that.", name_of(kind));
  }

  void note_broken_rule(const BrokenRule& broken) {
    if (broken.rule && context_.crowded(*broken.rule)) {
      Causes holds;
      for (const WorkloadId id : broken.workloads) {
        if (const std::string hold = analysis_.hold_on(id); !hold.empty()) add_cause(holds, hold, id);
      }
      add(broken.words,
          fmt::format("It has more members than there are open nodes, so some must share {}. Add "
                      "nodes or split the group.{}",
                      some(broken.nodes), listed(holds)));
      return;
    }
    const std::string fact = fmt::format("It stays broken on {}.", some(broken.nodes));
    add(broken.words, policy_.mends(broken.kind) ? fact + listed(obstacles_.of(broken.workloads, no_way()))
                                                 : fmt::format("{} It concerns {}. {}", fact,
                                                               some(broken.workloads), opt_in(broken.kind)));
  }

  void note_waiting_work() {
    Causes causes;
    for (const WaitingWork& waiting : analysis_.homeless_work()) {
      add_cause(causes, causes.size() < kMostFindings ? waiting.cause : "evenkeel status says why",
                waiting.workload);
    }
    for (const auto& [cause, workloads] : causes) {
      add(some(workloads), fmt::format("Still waiting; {}.{}", cause, remedy_for_waiting(workloads.front())));
    }
  }

  [[nodiscard]] std::string remedy_for_waiting(WorkloadId id) {
    if (unjudged(cluster_.profile_of(id)) != nullptr) return {};
    Causes holds;
    for (const WorkloadId other : analysis_.liftable_obstacles(id))
      add_cause(holds, analysis_.hold_on(other), other);
    const char* limit =
        ending_.over_budget && policy_.moves_wait.empty() ? " Raising --max-moves may make room." : "";
    if (holds.empty()) return fmt::format("{} Add a node that fits, or ask for less.", limit);
    return fmt::format("{} Moving protected work may make room.{}", limit, listed(holds));
  }

  void note_overloads() {
    for (const LoadMetric metric : context_.limited()) {
      auto after = loads(cluster_, positions_of(cluster_), metric);
      const auto is_over = [&](NodeId node) {
        return after[node] > amount_within(policy_.max_load, cluster_.nodes[node].capacity[metric.resource]);
      };
      const std::string& resource = cluster_.resources[metric.resource].name;
      std::set<NodeId> filled;
      for (const Action& move : plan_.actions) {
        const Amount amount = move.kind == ActionKind::kMove ? amount_of(cluster_, move.workload, metric) : 0;
        after[move.from] -= amount;
        after[move.node] += amount;
        if (amount > 0 && is_over(move.node)) filled.insert(move.node);
      }
      if (!filled.empty()) {
        add(some(std::vector(filled.begin(), filled.end())),
            fmt::format("The {} there passes --max-load {}: no other way was found for work that had to "
                        "move. Add capacity.",
                        resource, points(policy_.max_load)));
      }
      if (const auto node = context_.relieved(); node && is_over(*node)) {
        add(cluster_.nodes[*node].name,
            fmt::format("Its {} stays at {}, above --max-load {}.{}", resource,
                        percent(share_of(after[*node], cluster_.nodes[*node].capacity[metric.resource])),
                        points(policy_.max_load), listed(obstacles_.of(users_of(*node, metric), no_way()))));
      }
    }
  }

  void note_irreplaceable_nodes() {
    if (policy_.survive == Survive::kNone) return;
    const FailoverReport report = analysis_.failover();
    std::map<std::string, std::vector<WorkloadId>> by_cause;
    for (const Casualties& own : report.casualties) {
      if (own.failure.empty()) continue;
      std::vector<WorkloadId>& workloads = by_cause[own.cause];
      workloads.insert(workloads.end(), own.workloads.begin(), own.workloads.end());
    }
    if (!report.irreplaceable.empty()) {
      std::string down;
      for (const auto& [cause, workloads] : by_cause | std::views::take(5))
        down += fmt::format(" {} would stay down: {}.", some(workloads), cause);
      add(some(report.irreplaceable),
          fmt::format(
              "After a failure there, the work will not all fit on the other nodes.{} Add capacity, or "
              "loosen the rules that tie work to it.",
              down));
    }
    for (const Casualties& own : report.casualties) {
      if (own.failure.empty())
        add(some(own.workloads), fmt::format("After a failure of its node it stays down: {}.", own.cause));
    }
  }

  /// Returns the node's workloads that add to a metric, the largest first.
  [[nodiscard]] std::vector<WorkloadId> users_of(NodeId node, LoadMetric metric) const {
    std::vector<WorkloadId> users = residents_[node];
    std::erase_if(users, [&](WorkloadId id) { return amount_of(cluster_, id, metric) == 0; });
    std::ranges::stable_sort(users, std::greater{},
                             [&](WorkloadId id) { return amount_of(cluster_, id, metric); });
    return users;
  }

  std::string obstacles_to_balance(const std::vector<WorkloadId>& on_highest, NodeId lowest) {
    std::string text = listed(obstacles_.of(on_highest, "no node that takes it would end up more even"));
    std::vector<Refusal> refusals;
    for (const WorkloadId id : on_highest) {
      if (analysis_.hold_on(id).empty())
        refusals.push_back(analysis_.refusal_by(lowest, id).value_or(Refusal{}));
    }
    const auto is_filter = [](const Refusal& refusal) { return refusal.obstacle == Obstacle::kFilter; };
    if (!refusals.empty() && std::ranges::all_of(refusals, is_filter)) {
      text +=
          fmt::format(" {} takes none of that work: {}. If it is meant for other work, use -l or --group-by.",
                      cluster_.nodes[lowest].name, refusals.front().words);
    }
    if (const auto kept = analysis_.waiting_with_room(); !kept.empty()) {
      text += fmt::format(" Room is kept for waiting work: {}.", some(kept));
    }
    return text;
  }

  void note_imbalance() {
    const auto load = balanced_loads(context_, end_);
    for (const BalanceGroup& pool : context_.node_sets()) {
      if (is_even(context_, pool, load)) continue;
      for (std::size_t at = 0; at < load.size(); ++at) {
        const LoadMetric metric = context_.balanced()[at];
        const Extent extent = extent_of(cluster_, load[at], metric.resource, pool.balanced);
        if (extent.spread() <= policy_.threshold) continue;
        const std::string& highest = cluster_.nodes[extent.highest].name;
        std::string message =
            fmt::format("It stays {} points apart, from {} on {} to {} on {}; the threshold is {}.",
                        points(extent.spread()), percent(extent.low), cluster_.nodes[extent.lowest].name,
                        percent(extent.high), highest, points(policy_.threshold));
        if (!ending_.over_budget && !ending_.stopped) {
          message += obstacles_to_balance(users_of(extent.highest, metric), extent.lowest);
        }
        const std::string& resource = cluster_.resources[metric.resource].name;
        add(pool.name.empty() ? resource : resource + " in " + pool.name, std::move(message));
      }
    }
  }

  void note_pinned_nodes() {
    Causes causes;
    for (const NodeId node : cluster_.nodes.ids()) {
      if (!context_.role(node).pool || context_.role(node).drained) continue;
      for (const WorkloadId id : residents_[node]) {
        const std::string cause = cluster_.profile_of(id).occupies() ? analysis_.hold_on(id) : "";
        if (!cause.empty())
          add_cause(causes, causes.size() < kMostFindings ? cause : "other protections", id);
      }
    }
    for (const auto& [cause, workloads] : causes) {
      add(some(nodes_of(workloads)), fmt::format("Kept in use by {}: {}.", some(workloads), cause));
    }
  }

  void note_nodes_left_alone() {
    std::map<std::string, std::vector<NodeId>> managed;
    std::vector<NodeId> unmeasured;
    std::vector<WorkloadId> unreachable;
    for (const NodeId node : cluster_.nodes.ids()) {
      const NodeRole& role = context_.role(node);
      const std::string& manager = cluster_.nodes[node].manager;
      if (role.pool && !manager.empty() && !policy_.goal) managed[manager].push_back(node);
      if (role.pool && !role.drained && cluster_.nodes[node].power != Power::kOn) {
        std::ranges::copy_if(residents_[node], std::back_inserter(unreachable),
                             [&](WorkloadId id) { return cluster_.profile_of(id).occupies(); });
      }
      if (role.pool && !role.closed && !role.refusal.empty() && cluster_.nodes[node].aside.empty())
        unmeasured.push_back(node);
    }
    for (const auto& [manager, nodes] : managed) {
      add(some(nodes),
          fmt::format("{} manages these nodes, so the goal on them is mend: balancing would fight it. "
                      "--goal balance overrides this.",
                      manager));
    }
    if (!unreachable.empty()) {
      add(some(nodes_of(unreachable)),
          fmt::format("Not up, so nothing can move {} off. Bring the node back, or let "
                      "the platform recover its work.",
                      some(unreachable)));
    }
    if (!unmeasured.empty()) {
      add(some(unmeasured),
          "Without a usage reading, it gets no arrivals and is not balanced. Check its metrics.");
    }
  }

  FitAnalysis& analysis_;
  const PlanningContext& context_;
  const Cluster& cluster_;
  const Policy& policy_;
  const Plan& plan_;
  Positions end_;
  Ending ending_;
  Obstacles obstacles_{analysis_, end_};
  Table<NodeId, std::vector<WorkloadId>> residents_;
  std::vector<Finding> findings_;
  Mentions mentions_;
};

}  // namespace

std::vector<Finding> findings_of(FitAnalysis& analysis, const Plan& plan, const Ending& ending) {
  return Writer(analysis, plan, ending).write();
}

}  // namespace evenkeel::planner
