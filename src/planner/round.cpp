#include "planner/round.h"

#include <array>
#include <cassert>

#include "planner/aims.h"
#include "planner/terms.h"

namespace evenkeel::planner {
namespace {

search::Search start_search(const Layout& layout, search::Signals& signals) {
  search::Placement placement = starting_placement(layout);
  search::Sequencer sequencer(placement);
  return {std::move(placement), std::move(sequencer), layout.scope().policy().seed, signals};
}

struct Step {
  Motive motive;
  void (*run)(Round&);
};

}  // namespace

search::Placement starting_placement(const Layout& layout) {
  search::Placement placement(layout.problem(), terms_of(layout));
  aim_at_few_moves(layout, placement, Ceiling::kMaxLoad);
  return placement;
}

Round::Round(const Scope& scope, const Positions& start, std::size_t thread_count, search::Signals& signals)
    : layout(scope, start),
      search(start_search(layout, signals)),
      threads(thread_count),
      motives(layout.problem().items.size()) {}

void Round::run() {
  constexpr std::array kSteps{
      Step{Motive::kDrain, drain_nodes},    Step{Motive::kMend, mend_rules},
      Step{Motive::kRoom, make_room},       Step{Motive::kSurvive, keep_survivable},
      Step{Motive::kRelieve, relieve_node}, Step{Motive::kBalance, balance_load},
      Step{Motive::kPack, pack_nodes},      Step{Motive::kMend, try_every_short_plan},
  };
  for (const Step& step : kSteps) {
    const search::Placement::Mark mark = placement().mark();
    // A long plan is checked only at its end. If that fails, the step runs again and checks as it goes.
    for (const bool careful : {false, true}) {
      search.careful = careful;
      step.run(*this);
      for (Bin bin = 0; bin < layout.problem().bins; ++bin) placement().set_shut(bin, false);
      if (placement().mark() == mark || search.verify() || (search.stopped() && search.salvage())) break;
      placement().rollback(mark);
    }
    assert(placement().cost() == placement().cost_from_scratch());
    for (const Item item : placement().moved()) {
      if (motives[item] == Motive::kNone) motives[item] = step.motive;
    }
  }
  // Waiting work and the work of a failed node are placed greedily, which a fresh round may do otherwise.
  const bool greedy =
      policy().survive != Survive::kNone ||
      std::ranges::count(layout.problem().items, search::kNoBin, &search::ItemSpec::origin) > 0;
  may_go_further = open_ended || greedy || placement().cost().duty > 0;
}

std::int64_t Round::items_in(BinRange bins) const {
  std::int64_t count = 0;
  for (Bin bin = bins.first; bin < bins.last; ++bin) count += std::ssize(search.placement.items_in(bin));
  return count;
}

}  // namespace evenkeel::planner
