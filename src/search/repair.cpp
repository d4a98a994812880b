#include "search/repair.h"

namespace evenkeel::search {
namespace {

// Beyond this many bins no single one should move the band, and sliding it costs too much.
constexpr std::size_t kMostBinsToSlide = 64;
constexpr std::size_t kMovesToCompare = 128;

}  // namespace

bool Repair::run(const RepairGoal& goal) {
  goal_ = goal;
  tabu_.clear();
  stuck_before_ = false;
  const bool reached = search_until_on_target();
  placement_.loads().relax();
  return reached;
}

bool Repair::search_until_on_target() {
  Allowance patience(search_, goal_.patience);
  std::size_t fewest_missed = goal_.bins.size() + 1;
  for (; patience.remains(); ++iteration_) {
    std::erase_if(tabu_, [&](const Tabu& tabu) { return tabu.until <= iteration_; });
    while (placement_.cost().moves > goal_.max_moves) {
      if (!take_back_a_move()) return false;
    }
    list_missed();
    if (missed_.empty()) {
      if (goal_.tidy) goal_.tidy();
      if (search_.acceptable()) return true;
      if (!disturb_stranded()) return false;
      stuck_before_ = true;
      continue;
    }
    const Loads& loads = placement_.loads();
    const Bin bin = stuck_before_
                        ? search_.random.pick(missed_)
                        : std::ranges::max(missed_, {}, [&](Bin other) { return loads.cost(other); });
    const Change change = best_change(bin);
    for (const Move& move : change.moves()) forbid_return(move.item);
    placement_.apply(change.moves());
    if (!change.found()) escape(bin);
    if (missed_.size() < fewest_missed || !stuck_before_) {
      fewest_missed = std::min(fewest_missed, missed_.size());
      patience = Allowance(search_, goal_.patience);
    }
  }
  return false;
}

void Repair::list_missed() {
  missed_.clear();
  Bin bin = goal_.bins.first;
  for (const std::int64_t cost : placement_.loads().costs(goal_.bins)) {
    if (cost > 0) missed_.push_back(bin);
    ++bin;
  }
  search_.spend(3 * kWorkPerStep + static_cast<Work>(goal_.bins.size()));
}

Change Repair::best_change(Bin bin) {
  Reach reach{.bins = goal_.bins, .extra_moves = goal_.max_moves - placement_.cost().moves};
  reach.wanted = [this](const Change& change) {
    return std::ranges::none_of(change.moves(), [this](Move move) { return is_tabu(move); });
  };
  if (goal_.frugal && reach.extra_moves > 1) {
    reach.swaps = false;
    const Change single = exchange_.best_around(bin, reach);
    if (single.found()) return single;
    reach.swaps = true;
  }
  return exchange_.best_around(bin, reach);
}

void Repair::escape(Bin bin) {
  stuck_before_ = true;
  placement_.loads().stress(bin);
  if (goal_.band != nullptr && goal_.bins.size() <= kMostBinsToSlide && search_.random.one_in(2)) {
    goal_.band->recentre(placement_.loads());
    search_.spend(2 * kWorkPerStep * static_cast<Work>(goal_.bins.size() * goal_.band->axes.size()));
  }
  if (!goal_.frugal) shuffle();
  if (placement_.cost().moves < goal_.max_moves) return;
  if (search_.random.one_in(2) && take_back_a_move()) return;
  if (search_.random.one_in(8)) redirect_at_random(bin);
}

void Repair::shuffle() {
  constexpr int kDraws = 50;
  const Loads& loads = placement_.loads();
  for (int draw = 0; draw < kDraws && !placement_.moved().empty(); ++draw) {
    const Item first = search_.random.pick(placement_.moved());
    const Item second = search_.random.pick(placement_.moved());
    const std::array swap{Move{first, placement_.bin_of(second)}, Move{second, placement_.bin_of(first)}};
    search_.spend(kWorkPerStep / 3);
    bool both_fit = swap[0].to != swap[1].to;
    for (std::size_t d = 0; both_fit && d < placement_.problem().dimensions; ++d) {
      const Amount carried = placement_.demand(first)[d] - placement_.demand(second)[d];
      const Cell fuller = loads.cell(d, swap[carried > 0 ? 0 : 1].to);
      both_fit = fuller.load + std::abs(carried) <= std::min(fuller.cap, fuller.high);
    }
    const auto permitted = [&](Move move) {
      return goal_.bins.contains(move.to) && placement_.permits(move.item, move.to);
    };
    if (!both_fit || !std::ranges::all_of(swap, permitted)) continue;
    search_.spend(5 * kWorkPerStep);
    if (const auto rest = placement_.probe(swap); rest && rest->keeps_rules()) placement_.apply(swap);
  }
}

void Repair::redirect_at_random(Bin bin) {
  if (placement_.items_in(bin).empty()) return;
  const Move move{search_.random.pick(placement_.items_in(bin)),
                  goal_.bins.first + search_.random.below(goal_.bins.size())};
  if (move.to != bin && placement_.moves_delta(move.item, move.to) <= 0) try_move(move);
}

bool Repair::try_move(Move move) {
  if (!placement_.permits(move.item, move.to) || !placement_.fits(move.item, move.to)) return false;
  const auto rest = placement_.probe({&move, 1});
  if (!rest || !rest->keeps_rules()) return false;
  forbid_return(move.item);
  placement_.move(move.item, move.to);
  return true;
}

bool Repair::take_back_a_move() {
  const std::vector<Item>& moved = placement_.moved();
  if (moved.empty()) return false;
  const Loads& loads = placement_.loads();
  Move best;
  std::int64_t least_loss = kBlocked;
  std::size_t compared = 0;
  const std::size_t start = search_.random.below(moved.size());
  for (std::size_t tried = 0; tried < moved.size() && compared < kMovesToCompare; ++tried) {
    const Item item = moved[(start + tried) % moved.size()];
    const Move home{item, placement_.spec(item).origin};
    if (!goal_.bins.contains(home.to) || !goal_.bins.contains(placement_.bin_of(item))) continue;
    search_.spend(kWorkPerStep / 2);
    const auto demand = placement_.demand(item);
    const std::int64_t loss =
        loads.delta(placement_.bin_of(item), demand, -1) + loads.delta(home.to, demand, 1);
    if (placement_.is_shut(home.to) || !placement_.fits(item, home.to) || is_tabu(home)) continue;
    ++compared;
    if (loss >= least_loss) continue;
    const auto rest = placement_.probe({&home, 1});
    if (!rest || !rest->keeps_rules()) continue;
    best = home;
    least_loss = loss;
  }
  if (best.item == kNoItem) return false;
  forbid_return(best.item);
  placement_.move(best.item, best.to);
  return true;
}

bool Repair::disturb_stranded() {
  bool disturbed = false;
  search_.random.sample(search_.stranded, search_.stranded.size() / 2 + 1);
  for (const Item item : search_.stranded) {
    const Move home{item, placement_.spec(item).origin};
    disturbed = (goal_.bins.contains(home.to) && try_move(home)) || disturbed;
  }
  return disturbed;
}

void Repair::forbid_return(Item item) {
  constexpr std::size_t kLongestTabu = 4;
  tabu_.push_back({item, placement_.bin_of(item), iteration_ + 2 + search_.random.below(kLongestTabu)});
}

bool Repair::is_tabu(Move move) const {
  return std::ranges::any_of(tabu_,
                             [&](const Tabu& tabu) { return tabu.item == move.item && tabu.bin == move.to; });
}

void Repair::shorten(RepairGoal goal, std::int64_t bound, Work work) {
  const Allowance allowance(search_, work);
  // Many short tries suit a long plan, in which most moves have not been tested for need yet.
  constexpr Work kFirstPatience = 200'000;
  const Work most_patience = std::max(kFirstPatience, goal.patience);
  goal.patience = kFirstPatience;
  while (placement_.cost().moves > bound && allowance.remains()) {
    const Placement::Mark mark = placement_.mark();
    goal.max_moves = placement_.cost().moves - 1;
    const std::int64_t first_iteration = iteration_;
    if (run(goal)) {
      goal.patience = std::max(kFirstPatience, goal.patience / 2);
      continue;
    }
    placement_.rollback(mark);
    if (goal.band != nullptr && goal.bins.size() <= kMostBinsToSlide) goal.band->recentre(placement_.loads());
    // No move at all could be taken back.
    if (iteration_ == first_iteration) return;
    goal.patience = std::min({most_patience, goal.patience + goal.patience / 2, allowance.left()});
  }
}

}  // namespace evenkeel::search
