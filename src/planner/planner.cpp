#include "planner/planner.h"

#include <map>
#include <memory>

#include "planner/errands.h"
#include "planner/findings.h"
#include "planner/power_plan.h"
#include "planner/reasons.h"
#include "planner/round.h"
#include "planner/waves.h"

namespace evenkeel::planner {
namespace {

constexpr int kMostRounds = 8;

Positions end_of(Round& round) { return round.layout.positions(round.placement().bins()); }

/// A bound holds only for a plan that reaches the round's goals.
std::optional<std::int64_t> fewest_moves(Round& round) {
  if (round.open_ended && !round.packed) return std::nullopt;
  std::int64_t fewest = round.fewest_moves;
  if (round.placement().cost().duty > 0) return fewest > 0 ? std::optional(fewest) : std::nullopt;
  for (const auto& term : round.placement().terms()) fewest = std::max(fewest, term->bound());
  return fewest;
}

class Planner {
 public:
  Planner(const Scope& scope, const Runtime& runtime)
      : scope_(scope),
        threads_(runtime.threads),
        signals_(runtime.signals != nullptr ? *runtime.signals : own_signals_),
        round_(std::make_unique<Round>(scope, positions_of(scope.cluster()), threads_, signals_)),
        motives_(scope.cluster().workloads.size()) {}

  Plan run() {
    const std::vector<BrokenRule> broken = Survey(round_->layout, round_->placement()).broken_rules();
    round_->run();
    note_motives(*round_);
    Plan plan{.actions = requested_closures(scope_),
              .fewest_moves = fewest_moves(*round_),
              .fewest_nodes = round_->fewest_nodes};
    budget_ = round_->drain_moves + scope_.policy().max_moves;
    ending_.over_budget = round_->over_budget;
    if (round_->may_go_further && !round_->over_budget && round_->placement().cost().moves > 0) settle();
    ending_.stopped = round_->search.stopped();
    plan.cut_short = ending_.over_budget || ending_.stopped || ending_.unsettled;
    if (ending_.stopped) plan.fewest_moves.reset();

    commit_round();
    std::optional<ErrandRun> errands;
    if (scope_.cluster().errands) {
      round_ = std::make_unique<Round>(scope_, end_of(*round_), threads_, signals_);
      errands.emplace(*round_, moves_, budget_ - std::ssize(moves_)).run();
      std::ranges::copy(errands->moves, std::back_inserter(moves_));
      plan.cut_short = plan.cut_short || errands->met_a_limit;
      plan.fewest_moves.reset();
    }
    std::vector<Action> moves = into_waves(scope_, std::move(moves_), plan.waves() + 1);
    give_reasons(scope_, broken, motives_, moves);
    std::ranges::move(moves, std::back_inserter(plan.actions));
    // Evictions come last, since their replacements could take the room that a move needs.
    if (errands)
      std::ranges::move(into_waves(scope_, errands->evictions, plan.waves() + 1),
                        std::back_inserter(plan.actions));
    Survey survey(round_->layout, round_->placement());
    plan.findings = findings_of(survey, plan, ending_);
    if (errands) std::ranges::move(errands->findings(survey), std::back_inserter(plan.findings));
    return plan;
  }

 private:
  void note_motives(Round& round) {
    for (const Item item : round.placement().moved()) {
      for (const WorkloadId id : round.layout.members(item)) {
        if (motives_[id] == Motive::kNone) motives_[id] = round.motives[item];
      }
    }
  }

  /// Plans again on the result, exactly as the next run would, until that gives no move.
  void settle() {
    for (int count = 1; count < kMostRounds; ++count) {
      auto next = std::make_unique<Round>(scope_, end_of(*round_), threads_, signals_);
      next->run();
      if (next->placement().cost().moves == 0) return;
      budget_ += next->drain_moves;
      const bool finished = !next->may_go_further;
      note_motives(*next);
      if (!absorb(*next) && !append(next)) break;
      if (finished) return;
    }
    ending_.unsettled = true;
  }

  /// Folds a later round into the present one, so that each workload has one net move.
  bool absorb(Round& next) {
    search::Search& search = round_->search;
    const search::Placement::Mark mark = search.placement.mark();
    for (const WorkloadId id : scope_.cluster().workloads.ids()) {
      search.placement.move(round_->layout.item(id), next.placement().bin_of(next.layout.item(id)));
    }
    const std::int64_t most_parked = std::exchange(search.most_parked, search::kUnlimited);
    const bool legal = search.placement.cost().harm == 0 && !moves_again(*round_, moves_) && search.verify();
    if (legal && affords(search.placement.cost().moves + search.parked)) return true;
    search.most_parked = most_parked;
    search.placement.rollback(mark);
    return false;
  }

  /// Where the net moves have no legal order, the later round's can still follow the present one's.
  bool append(std::unique_ptr<Round>& next) {
    const std::vector<Action> present = moves_of(*round_);
    if (moves_again(*next, moves_) || moves_again(*next, present)) return false;
    if (!affords(std::ssize(present) + std::ssize(moves_of(*next)))) return false;
    commit_round();
    round_ = std::move(next);
    return true;
  }

  bool affords(std::int64_t moves) {
    ending_.over_budget = std::ssize(moves_) + moves > budget_;
    return !ending_.over_budget;
  }

  /// Whether the round moves a workload that has moved before and cannot do so twice.
  [[nodiscard]] bool moves_again(Round& round, const std::vector<Action>& earlier) const {
    return std::ranges::any_of(earlier, [&](const Action& move) {
      const Item item = round.layout.item(move.workload);
      return !scope_.cluster().profile_of(move.workload).keeps_identity &&
             round.placement().bin_of(item) != round.placement().spec(item).origin;
    });
  }

  void commit_round() { std::ranges::move(moves_of(*round_), std::back_inserter(moves_)); }

  static std::vector<Action> moves_of(Round& round) {
    const Layout& layout = round.layout;
    std::map<Item, Bin> parked_in;
    std::vector<Action> moves;
    for (const search::Step& step : round.search.sequence().steps) {
      Bin& at = parked_in.try_emplace(step.item, round.placement().spec(step.item).origin).first->second;
      const NodeId from = layout.node(std::exchange(at, step.to));
      for (const WorkloadId id : layout.members(step.item)) {
        moves.push_back({.workload = id, .from = from, .node = layout.node(step.to)});
      }
    }
    return moves;
  }

  const Scope& scope_;
  std::size_t threads_;
  search::Signals own_signals_;
  search::Signals& signals_;
  /// The moves of earlier rounds, in a legal order, and the round that follows them.
  std::vector<Action> moves_;
  std::unique_ptr<Round> round_;
  std::int64_t budget_ = 0;
  Table<WorkloadId, Motive> motives_;
  Ending ending_;
};

}  // namespace

std::vector<Action> requested_closures(const Scope& scope) {
  std::vector<Action> actions;
  for (const NodeId id : scope.cluster().nodes.ids()) {
    const Node& node = scope.cluster().nodes[id];
    // A spare is opened on demand, so a drain must mark it anew.
    const bool stays_closed = node.closure && !node.is_spare();
    if (scope.role(id).drained && !stays_closed) {
      actions.push_back({.kind = ActionKind::kClose, .node = id, .reason = "asked for with --drain"});
    } else if (node.closure && std::ranges::count(scope.policy().open, node.name) > 0) {
      actions.push_back({.kind = ActionKind::kOpen, .node = id, .reason = "asked for with --open"});
    }
  }
  return actions;
}

Plan plan_moves(const Scope& scope, const Runtime& runtime) { return Planner(scope, runtime).run(); }

Plan make_plan(const Scope& scope, const Runtime& runtime) {
  const bool only_moves = scope.policy().pools.empty() && scope.cluster().work_moves;
  return only_moves ? plan_moves(scope, runtime) : plan_with_power(scope, runtime);
}

}  // namespace evenkeel::planner
