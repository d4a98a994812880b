#include "planner/steps/round.h"

#include <array>
#include <cassert>

#include "model/overcommit.h"
#include "planner/constraints/terms.h"
#include "planner/problem/aims.h"

namespace evenkeel::planner {
namespace {

search::Search start_search(const ProblemMapping& mapping, search::Signals& signals) {
  search::Placement placement = starting_placement(mapping);
  search::Sequencer sequencer(placement);
  return {std::move(placement), std::move(sequencer), mapping.context().policy().seed, signals};
}

struct GoalStep {
  Motive motive;
  void (*run)(Round&);
};

}  // namespace

search::Placement starting_placement(const ProblemMapping& mapping) {
  search::Placement placement(mapping.problem(), terms_of(mapping));
  aim_at_few_moves(mapping, placement, Ceiling::kMaxLoad);
  return placement;
}

Round::Round(const PlanningContext& context, const Positions& start, std::size_t thread_count,
             search::Signals& signals)
    : mapping(context, start),
      search(start_search(mapping, signals)),
      threads(thread_count),
      motives(mapping.problem().items.size()) {}

void Round::run() {
  constexpr std::array kSteps{
      GoalStep{Motive::kDrain, drain_nodes},    GoalStep{Motive::kMend, mend_rules},
      GoalStep{Motive::kRoom, make_room},       GoalStep{Motive::kSurvive, keep_survivable},
      GoalStep{Motive::kRelieve, relieve_node}, GoalStep{Motive::kBalance, balance_load},
      GoalStep{Motive::kPack, pack_nodes},      GoalStep{Motive::kMend, try_every_short_plan},
  };
  for (const GoalStep& step : kSteps) {
    if (policy().only_drains && step.motive != Motive::kDrain) break;
    const search::Placement::Mark mark = placement().mark();
    // A long plan is checked only at its end. If that fails, the step runs again and checks as it goes.
    for (const bool careful : {false, true}) {
      search.careful = careful;
      step.run(*this);
      for (Bin bin = 0; bin < mapping.problem().bins; ++bin) placement().set_shut(bin, false);
      if (placement().mark() == mark || search.verify() || (search.stopped() && search.salvage())) break;
      placement().rollback(mark);
    }
    assert(placement().cost() == placement().cost_from_scratch());
    for (const Item item : placement().moved()) {
      if (motives[item] == Motive::kNone) motives[item] = step.motive;
    }
  }
  // Waiting work and the work of a failed node are placed greedily, so a fresh round may place them
  // differently and find more to do.
  const bool greedy =
      policy().survive != Survive::kNone ||
      std::ranges::count(mapping.problem().items, search::kNoBin, &search::ItemSpec::origin) > 0;
  // The moves may also have made room for the excess of a node that is over an overcommit limit.
  const bool limited = !overcommit_limits(mapping.cluster()).empty();
  may_go_further = open_ended || greedy || limited || placement().cost().unmet > 0;
}

std::int64_t Round::items_in(BinRange bins) const {
  std::int64_t count = 0;
  for (Bin bin = bins.first; bin < bins.last; ++bin) count += std::ssize(search.placement.items_in(bin));
  return count;
}

}  // namespace evenkeel::planner
