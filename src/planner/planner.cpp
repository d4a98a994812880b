#include "planner/planner.h"

#include "planner/findings.h"
#include "planner/reasons.h"
#include "planner/round.h"
#include "planner/waves.h"

namespace evenkeel::planner {
namespace {

constexpr int kMostRounds = 8;

class Planner {
 public:
  Planner(const Scope& scope, const Runtime& runtime)
      : scope_(scope),
        threads_(runtime.threads),
        signals_(runtime.signals != nullptr ? *runtime.signals : own_signals_),
        first_(scope, positions_of(scope.cluster()), threads_, signals_),
        motives_(scope.cluster().workloads.size()) {}

  Plan run() {
    const std::vector<BrokenRule> broken = Survey(first_.layout, first_.placement()).broken_rules();
    first_.run();
    note_motives(first_);
    ending_.over_budget = first_.over_budget;
    if (first_.may_go_further && !first_.over_budget && first_.placement().cost().moves > 0) settle();
    ending_.stopped = first_.search.stopped();

    Plan plan{.actions = closures(), .fewest_nodes = first_.fewest_nodes};
    std::vector<Action> moves = moves_in_order();
    give_reasons(scope_, broken, motives_, moves);
    std::ranges::move(into_waves(scope_, std::move(moves), plan.waves() + 1),
                      std::back_inserter(plan.actions));
    plan.cut_short = ending_.over_budget || ending_.stopped || ending_.unsettled;
    plan.fewest_moves = fewest_moves();
    Survey survey(first_.layout, first_.placement());
    plan.findings = findings_of(survey, end_of(first_), ending_);
    return plan;
  }

 private:
  static Positions end_of(Round& round) { return round.layout.positions(round.placement().bins()); }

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
      Round next(scope_, end_of(first_), threads_, signals_);
      next.run();
      if (next.placement().cost().moves == 0) return;
      if (!absorb(next)) break;
      if (!next.may_go_further) return;
    }
    ending_.unsettled = true;
  }

  /// Folds a later round into the first, so that each workload has one net move.
  bool absorb(Round& next) {
    search::Placement& placement = first_.placement();
    const search::Placement::Mark mark = placement.mark();
    for (const WorkloadId id : scope_.cluster().workloads.ids()) {
      const Bin bin = next.placement().bin_of(next.layout.item(id));
      placement.move(first_.layout.item(id), bin);
    }
    const std::int64_t parked = first_.search.most_parked;
    const bool affordable = placement.cost().moves <= first_.max_moves + next.drain_moves;
    first_.search.most_parked += next.search.most_parked;
    if (affordable && placement.cost().harm == 0 && first_.search.verify()) {
      first_.max_moves += next.drain_moves;
      note_motives(next);
      return true;
    }
    ending_.over_budget = !affordable;
    first_.search.most_parked = parked;
    placement.rollback(mark);
    return false;
  }

  [[nodiscard]] std::vector<Action> closures() const {
    std::vector<Action> actions;
    for (const NodeId id : scope_.cluster().nodes.ids()) {
      const bool was_closed = scope_.cluster().nodes[id].closure.has_value();
      if (scope_.role(id).drained && !was_closed) {
        actions.push_back({.kind = ActionKind::kClose, .node = id, .reason = "asked for with --drain"});
      } else if (was_closed &&
                 std::ranges::count(scope_.policy().open, scope_.cluster().nodes[id].name) > 0) {
        actions.push_back({.kind = ActionKind::kOpen, .node = id, .reason = "asked for with --open"});
      }
    }
    return actions;
  }

  std::vector<Action> moves_in_order() {
    const Layout& layout = first_.layout;
    Positions positions = positions_of(scope_.cluster());
    std::vector<Action> moves;
    for (const search::Step& step : first_.search.sequence().steps) {
      const NodeId to = layout.node(step.to);
      for (const WorkloadId id : layout.members(step.item)) {
        moves.push_back({.workload = id, .from = std::exchange(positions[id], to).value_or(to), .node = to});
      }
    }
    return moves;
  }

  /// A bound holds only for a plan that reaches its goals.
  std::optional<std::int64_t> fewest_moves() {
    if (ending_.stopped || (first_.open_ended && !first_.packed)) return std::nullopt;
    std::int64_t fewest = first_.fewest_moves;
    if (first_.placement().cost().duty > 0) return fewest > 0 ? std::optional(fewest) : std::nullopt;
    for (const auto& term : first_.placement().terms()) fewest = std::max(fewest, term->bound());
    return fewest;
  }

  const Scope& scope_;
  std::size_t threads_;
  search::Signals own_signals_;
  search::Signals& signals_;
  Round first_;
  Table<WorkloadId, Motive> motives_;
  Ending ending_;
};

}  // namespace

Plan make_plan(const Scope& scope, const Runtime& runtime) { return Planner(scope, runtime).run(); }

}  // namespace evenkeel::planner
