#include "planner/planner.h"

#include <map>
#include <memory>

#include "model/overcommit.h"
#include "planner/constraints/terms.h"
#include "planner/descheduling/tasks.h"
#include "planner/explain/findings.h"
#include "planner/explain/reasons.h"
#include "planner/questions/fates.h"
#include "planner/sizing/power_plan.h"
#include "planner/steps/round.h"
#include "planner/waves.h"

namespace evenkeel::planner {
namespace {

constexpr int kMostRounds = 8;

Positions end_of(Round& round) { return round.mapping.positions(round.placement().bins()); }

/// A bound holds only for a plan that reaches the round's goals.
std::optional<std::int64_t> fewest_moves(Round& round) {
  if (round.open_ended && !round.packed) return std::nullopt;
  std::int64_t fewest = round.fewest_moves;
  if (round.placement().cost().unmet > 0) return fewest > 0 ? std::optional(fewest) : std::nullopt;
  for (const auto& term : round.placement().terms()) fewest = std::max(fewest, term->bound());
  return fewest;
}

class Planner {
 public:
  Planner(const PlanningContext& context, const Runtime& runtime)
      : context_(context),
        threads_(runtime.threads),
        signals_(runtime.signals != nullptr ? *runtime.signals : own_signals_),
        round_(std::make_unique<Round>(context, positions_of(context.cluster()), threads_, signals_)),
        motives_(context.cluster().workloads.size()) {}

  Plan run() {
    const std::vector<BrokenRule> broken = FitAnalysis(round_->mapping, round_->placement()).broken_rules();
    round_->run();
    note_motives(*round_);
    Plan plan{.actions = requested_closures(context_),
              .fewest_moves = fewest_moves(*round_),
              .fewest_nodes = round_->fewest_nodes};
    budget_ = round_->drain_moves + context_.policy().max_moves;
    ending_.over_budget = round_->over_budget;
    if (round_->may_go_further && !round_->over_budget && round_->placement().cost().moves > 0) settle();
    ending_.stopped = round_->search.stopped();
    plan.cut_short = ending_.over_budget || ending_.stopped || ending_.unsettled;
    if (ending_.stopped) plan.fewest_moves.reset();
    if (plan.fewest_nodes) note_awaited_nodes();

    commit_round();
    std::optional<TaskRun> descheduling;
    if (context_.cluster().descheduling && !context_.policy().only_drains) {
      round_ = std::make_unique<Round>(context_, end_of(*round_), threads_, signals_);
      descheduling
          .emplace(*round_, moves_, std::min(budget_ - std::ssize(moves_), context_.policy().max_moves))
          .run();
      std::ranges::copy(descheduling->moves, std::back_inserter(moves_));
      plan.cut_short = plan.cut_short || descheduling->met_a_limit;
      plan.fewest_moves.reset();
    }
    std::vector<Action> moves = into_waves(context_, std::move(moves_), plan.waves() + 1);
    mark_overloads(context_, moves);
    give_reasons(context_, broken, motives_, moves);
    for (Action& move : moves)
      move.for_drain = context_.role(move.from).drained || motives_[move.workload] == Motive::kDrain;
    std::ranges::move(moves, std::back_inserter(plan.actions));
    // Evictions come last, since their replacements could take the room that a move needs.
    if (descheduling)
      std::ranges::move(into_waves(context_, descheduling->evictions, plan.waves() + 1),
                        std::back_inserter(plan.actions));
    FitAnalysis analysis(round_->mapping, round_->placement());
    plan.waiting = fates_after(plan, analysis);
    plan.findings = findings_of(analysis, plan, ending_);
    if (descheduling) std::ranges::move(descheduling->findings(analysis), std::back_inserter(plan.findings));
    return plan;
  }

 private:
  void note_motives(Round& round) {
    for (const Item item : round.placement().moved()) {
      for (const WorkloadId id : round.mapping.members(item)) {
        if (motives_[id] == Motive::kNone) motives_[id] = round.motives[item];
      }
    }
  }

  /// A node that a packing clears for waiting work is not emptied, whichever step moved its workloads.
  void note_awaited_nodes() {
    const ProblemMapping& mapping = round_->mapping;
    const std::vector<bool> awaited = awaited_bins(mapping, round_->placement());
    const NodeSet in_use = nodes_in_use(context_.cluster(), end_of(*round_));
    for (const WorkloadId id : motives_.ids()) {
      const auto home = context_.cluster().workloads[id].node;
      if (home && !in_use[*home] && (motives_[id] == Motive::kRoom || motives_[id] == Motive::kPack))
        motives_[id] = awaited[mapping.bin(*home)] ? Motive::kRoom : Motive::kPack;
    }
  }

  /// Plans again on the result, exactly as the next run would, until that gives no move.
  void settle() {
    for (int count = 1; count < kMostRounds; ++count) {
      auto next = std::make_unique<Round>(context_, end_of(*round_), threads_, signals_);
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
    for (const WorkloadId id : context_.cluster().workloads.ids()) {
      search.placement.move(round_->mapping.item(id), next.placement().bin_of(next.mapping.item(id)));
    }
    const std::int64_t most_parked = std::exchange(search.most_parked, search::kUnlimited);
    const bool legal =
        search.placement.cost().new_violations == 0 && !moves_again(*round_, moves_) && search.verify();
    if (legal && affords(search.placement.cost().moves + search.parked)) return true;
    search.most_parked = most_parked;
    search.placement.rollback(mark);
    return false;
  }

  /// Where the net moves have no legal order, the later round's can still follow the present one's.
  bool append(std::unique_ptr<Round>& next) {
    const std::vector<Action> present = moves_of(*round_);
    if (moves_again(*next, moves_) || moves_again(*next, present)) return false;
    if (returns_excess(moves_of(*next))) return false;
    if (!affords(std::ssize(present) + std::ssize(moves_of(*next)))) return false;
    commit_round();
    round_ = std::move(next);
    return true;
  }

  /// Whether a workload goes back to the node whose overcommit limit it was marked for, which no step may do.
  [[nodiscard]] bool returns_excess(const std::vector<Action>& moves) const {
    return std::ranges::any_of(moves, [&](const Action& move) {
      return failed_filter(context_.cluster(), move.workload, move.node, marks_excess) != nullptr;
    });
  }

  bool affords(std::int64_t moves) {
    ending_.over_budget = std::ssize(moves_) + moves > budget_;
    return !ending_.over_budget;
  }

  /// Whether the round moves a workload that has moved before and cannot do so twice.
  [[nodiscard]] bool moves_again(Round& round, const std::vector<Action>& earlier) const {
    return std::ranges::any_of(earlier, [&](const Action& move) {
      const Item item = round.mapping.item(move.workload);
      return !context_.cluster().profile_of(move.workload).keeps_identity &&
             round.placement().bin_of(item) != round.placement().spec(item).origin;
    });
  }

  void commit_round() { std::ranges::move(moves_of(*round_), std::back_inserter(moves_)); }

  static std::vector<Action> moves_of(Round& round) {
    const ProblemMapping& mapping = round.mapping;
    std::map<Item, Bin> parked_in;
    std::vector<Action> moves;
    for (const search::Move& step : round.search.sequence().steps) {
      Bin& at = parked_in.try_emplace(step.item, round.placement().spec(step.item).origin).first->second;
      const NodeId from = mapping.node(std::exchange(at, step.to));
      for (const WorkloadId id : mapping.members(step.item)) {
        moves.push_back({.workload = id, .from = from, .node = mapping.node(step.to)});
      }
    }
    return moves;
  }

  const PlanningContext& context_;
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

std::vector<Action> requested_closures(const PlanningContext& context) {
  std::vector<Action> actions;
  for (const NodeId id : context.cluster().nodes.ids()) {
    const Node& node = context.cluster().nodes[id];
    // A spare is opened on demand, so a drain must mark it anew.
    const bool stays_closed = node.closure && !node.is_spare();
    if (context.role(id).drained && !stays_closed) {
      actions.push_back({.kind = ActionKind::kClose,
                         .node = id,
                         .reason = context.policy().only_drains ? "asked for" : "asked for with --drain"});
    } else if (node.closure && std::ranges::count(context.policy().open, node.name) > 0) {
      actions.push_back({.kind = ActionKind::kOpen, .node = id, .reason = "asked for with --open"});
    }
  }
  return actions;
}

Plan plan_moves(const PlanningContext& context, const Runtime& runtime) {
  return Planner(context, runtime).run();
}

Plan make_plan(const PlanningContext& context, const Runtime& runtime) {
  const bool only_moves = context.policy().pools.empty() && context.cluster().work_moves;
  return only_moves ? plan_moves(context, runtime) : plan_with_power(context, runtime);
}

}  // namespace evenkeel::planner
