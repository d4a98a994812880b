#include <algorithm>
#include <charconv>
#include <tuple>

#include "planner/sizing/power_plan.h"
#include "planner/sizing/sizing.h"

namespace evenkeel::planner {
namespace {

class Shrinker {
 public:
  Shrinker(const PlanningContext& context, Sizing& sizing, PoolSizing& pool,
           std::optional<std::int64_t>& spare_votes)
      : context_(context),
        cluster_(context.cluster()),
        sizing_(sizing),
        pool_(pool),
        rules_(*pool.pool),
        spare_votes_(spare_votes) {}

  void run(const Runtime& runtime) {
    for (Member& member : pool_.members) {
      if (member.tier == Tier::kOpen && member.cause.empty()) member.cause = obstacle_to_closing(member);
      if (member.tier == Tier::kOpen && member.cause.empty()) candidates_.push_back(&member);
      if (member.tier == Tier::kClosed && !member.wanted && rules_.power_off) take_votes(member);
    }
    std::ranges::stable_sort(candidates_, {}, [&](const Member* member) { return rank(*member); });
    const bool slack = !rules_.band || utilisation_of(context_, pool_) < rules_.band->low;
    close_above_the_most();
    if (pool_.added.empty() && slack && (rules_.band || rules_.power_off)) {
      close_idle();
      if (rules_.shrink == Shrink::kWait && rules_.band) close_emptiest();
    }
    if (rules_.shrink == Shrink::kMove && cluster_.work_moves && pool_.added.empty()) {
      pack_away(runtime, slack && (rules_.band || rules_.power_off));
    } else {
      shift_closures();
    }
    for (Member* member : candidates_) {
      if (!member->wanted || !member->cause.empty()) continue;
      member->cause =
          slack ? "it has work, which is left to end by itself" : "its pool's load is not below its band";
    }
  }

 private:
  [[nodiscard]] const Node& node(const Member& member) const { return cluster_.nodes[member.node]; }

  std::string_view obstacle_to_closing(const Member& member) {
    const Node& own = node(member);
    const Policy& policy = context_.policy();
    if (std::ranges::count(policy.open, own.name) > 0) return "it is being opened with --open";
    if (policy.approved && std::ranges::count(policy.approved->closing, own.name) == 0)
      return "closing it has not been approved";
    if (member.critical) return "it runs critical work";
    if (own.power_info.disabled) return "evenkeel power disable has been given for it";
    if (!own.manager.empty()) return "another controller manages it";
    if (!context_.role(member.node).refusal.empty())
      return "it has no usage reading, which is no sign of idleness";
    if (!own.undisturbed.empty()) return "it is marked not to be disturbed";
    // Closing a node that cannot then be stopped would gain nothing.
    if (const auto obstacle = obstacle_to_stopping(&rules_, own); rules_.power_off && !obstacle.empty())
      return obstacle;
    return sizing_.elapsed(own.power_info.in_state, rules_.min_on)
               ? ""
               : "it has not been on for its pool's min-on";
  }

  /// The lower this is, the sooner the member is closed.
  [[nodiscard]] std::array<std::int64_t, 2> emptiness(const Member& member) const {
    const Node& own = node(member);
    const Share load = std::max(share_of(member.load[0], own.capacity[kCpu]),
                                share_of(member.load[1], own.capacity[kMemory]));
    if (rules_.order == Order::kCount) return {member.residents, 0};
    if (rules_.order == Order::kLoad) return {member.residents == 0 ? 0 : 1 + load / kPoint, 0};
    std::int64_t priority = 0;
    if (const std::string* label = find_label(own.labels, rules_.priority_label)) {
      std::from_chars(label->data(), label->data() + label->size(), priority);
    }
    return {priority, member.residents};
  }

  [[nodiscard]] std::tuple<std::array<std::int64_t, 2>, Share, std::int64_t> rank(
      const Member& member) const {
    const Node& own = node(member);
    return {emptiness(member), -share_of(own.power_info.idle_watts, own.capacity[kCpu]),
            -own.power_info.idle};
  }

  bool take_votes(const Member& member) {
    if (!spare_votes_ || !rules_.power_off) return true;
    if (node(member).votes > *spare_votes_) return false;
    *spare_votes_ -= node(member).votes;
    return true;
  }

  /// Takes the member out, unless its pool or the quorum needs it.
  bool release(Member& member) {
    member.wanted = false;
    member.cause = shortfall_of(context_, pool_, true);
    if (member.cause.empty() && !take_votes(member)) member.cause = "the quorum needs its vote";
    member.wanted = !member.cause.empty();
    return !member.wanted;
  }

  void leave(ScaleDownCandidate candidate) {
    candidate.must_survive = rules_.survive && cluster_.work_moves && !candidate.forced;
    sizing_.candidates.push_back(candidate);
  }

  void close_above_the_most() {
    std::int64_t excess = pool_.wanted() - pool_.most;
    for (Member* member : candidates_) {
      if (excess-- <= 0) return;
      member->wanted = false;
      leave({.node = member->node,
             .reason = pool_.most < rules_.max ? "is held closed" : "is beyond its pool's maximum",
             .forced = true});
    }
  }

  void close_idle() {
    for (Member* member : candidates_) {
      if (!member->wanted || member->residents > 0 || !release(*member)) continue;
      const bool due = sizing_.elapsed(node(*member).power_info.idle, rules_.idle_time);
      if (!due) member->cause = "it has not been idle for its pool's idle-time";
      leave({.node = member->node, .reason = "is idle", .due = due});
    }
  }

  void close_emptiest() {
    for (Member* member : candidates_) {
      if (member->wanted && member->residents > 0 && release(*member)) {
        leave({.node = member->node, .reason = "is among the emptiest of a pool below its band"});
      }
    }
  }

  /// Trades a closed node that is still in use for an open one that will be empty sooner.
  void shift_closures() {
    std::vector<std::size_t> closed;
    for (std::size_t at = 0; at < pool_.members.size(); ++at) {
      const Member& member = pool_.members[at];
      if (member.tier == Tier::kClosed && !member.wanted && member.residents > 0) closed.push_back(at);
    }
    std::ranges::stable_sort(closed, std::greater{},
                             [&](std::size_t at) { return emptiness(pool_.members[at]); });
    auto fullest = closed.begin();
    for (Member* member : candidates_) {
      if (!member->wanted) continue;
      if (fullest == closed.end() || emptiness(*member) >= emptiness(pool_.members[*fullest])) return;
      const bool fell_short = !shortfall_of(context_, pool_, false).empty();
      std::swap(member->wanted, pool_.members[*fullest].wanted);
      if (!fell_short && !shortfall_of(context_, pool_, false).empty()) {
        std::swap(member->wanted, pool_.members[*fullest].wanted);
        continue;
      }
      pool_.add(*fullest++, "an emptier node is closed in its place");
      leave({.node = member->node, .reason = "has become emptier than a closed node", .forced = true});
    }
  }

  /// Which nodes a packing of this pool alone would empty.
  [[nodiscard]] NodeSet emptied_by_packing(const Runtime& runtime, bool open_ones_too) const {
    constexpr std::string_view kMark = "~pool";
    Cluster trial = cluster_;
    for (const Member& member : pool_.members) {
      if (!member.exists) continue;
      Node& own = trial.nodes[member.node];
      own.labels.emplace_back(kMark, "");
      if (member.tier == Tier::kOpen && !member.wanted) own.closure = our_closure(kForSpare);
      const bool may_go = open_ones_too && std::ranges::count(candidates_, &member) > 0;
      own.permanent = member.wanted && !may_go;
    }
    Policy policy = context_.policy();
    policy.goal = Goal::kPack;
    policy.relieve.clear();

    if (rules_.band) policy.max_load = std::min(policy.max_load, rules_.band->high);
    for (Node& own : trial.nodes) {
      if (find_label(own.labels, kMark) == nullptr) own.aside = "in another pool";
      own.permanent = own.permanent || !own.aside.empty();
    }
    NodeSet emptied =
        nodes_in_use(trial, positions_after(trial, plan_moves(PlanningContext(trial, policy), runtime)));
    for (const NodeId id : emptied.ids()) emptied[id] = !emptied[id];
    return emptied;
  }

  void pack_away(const Runtime& runtime, bool open_ones_too) {
    const auto lingers = [](const Member& member) {
      return member.tier == Tier::kClosed && member.residents > 0;
    };
    if (!open_ones_too && std::ranges::none_of(pool_.members, lingers)) return;
    const NodeSet emptied = emptied_by_packing(runtime, open_ones_too);
    for (const Member& member : pool_.members) {
      if (lingers(member) && emptied[member.node]) leave({.node = member.node, .needs_moves = true});
    }
    for (Member* member : candidates_) {
      if (!open_ones_too || !member->wanted || member->residents == 0) continue;
      if (!emptied[member->node]) {
        member->cause = "its work is protected, or no packing within the limits empties it";
      } else if (release(*member)) {
        leave({.node = member->node, .reason = "has work that fits on the others", .needs_moves = true});
      }
    }
  }

  const PlanningContext& context_;
  const Cluster& cluster_;
  Sizing& sizing_;
  PoolSizing& pool_;
  const PowerPool& rules_;
  std::optional<std::int64_t>& spare_votes_;
  /// The open nodes that could be closed, the emptiest first.
  std::vector<Member*> candidates_;
};

}  // namespace

void choose_candidates(const PlanningContext& context, const Runtime& runtime, Sizing& sizing) {
  std::optional<std::int64_t> spare_votes = context.cluster().spare_votes;
  for (PoolSizing& pool : sizing.pools) Shrinker(context, sizing, pool, spare_votes).run(runtime);
  std::ranges::stable_sort(sizing.candidates, {}, [](const ScaleDownCandidate& candidate) {
    return std::pair{candidate.must_survive || candidate.needs_moves, candidate.needs_moves};
  });
}

}  // namespace evenkeel::planner
