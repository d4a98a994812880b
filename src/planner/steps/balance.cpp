#include <utility>

#include "planner/problem/aims.h"
#include "planner/steps/round.h"
#include "search/annealing.h"
#include "search/band_bound.h"
#include "search/descent.h"
#include "search/improvement.h"
#include "search/polish.h"
#include "search/repair.h"

namespace evenkeel::planner {
namespace {

using search::Band;
using search::kMillion;
using search::Search;
using search::Work;

constexpr std::size_t kAttempts = 6;
/// Above this many items one long search beats several short ones.
constexpr std::int64_t kManyItems = 10'000;
constexpr std::int64_t kFewItems = 500;
/// A plan that needs at least this many moves is found by annealing, with this much effort for each of them.
constexpr std::int64_t kManyMoves = 250;
constexpr Work kWorkPerMove = 40'000;

struct Outcome {
  search::Cost cost;
  std::vector<search::Move> moves;
};

enum class Reach : std::uint8_t {
  kReached,
  kNeedsMoreMoves,
  /// The threshold is out of reach within the budget of moves, and whether more would reach it is unknown.
  kTooLong,
  kOutOfReach,
};

/// Returns the effort for one pool. It grows with the square of the items, since a larger pool has both more
/// moves to find and more candidates for each, and only linearly once the pool is large.
Work work_for(const Round& round, BinRange bins) {
  const std::int64_t items = round.items_in(bins);
  return round.scaled(
      std::clamp((40'000 + 100 * items) * items, 30 * kMillion, 600 * kMillion + 15'000 * items));
}

/// Brings one pool within the threshold with the fewest moves.
class PoolBalancer {
 public:
  PoolBalancer(Round& round, const Band& band)
      : round_(round), band_(band), bound_(search::bound_band(round.placement(), band)) {
    const search::Placement& placement = round.placement();
    moves_elsewhere_ = placement.cost().moves;
    for (const Item item : placement.moved()) {
      if (band.bins.contains(placement.bin_of(item))) moves_elsewhere_ -= placement.spec(item).moves;
    }
  }

  [[nodiscard]] std::int64_t fewest_moves() const { return bound_.moves; }

  Reach run(bool only_favoured) {
    if (bound_.moves >= search::kUnlimited) return Reach::kOutOfReach;
    // A small pool is searched even beyond the budget, to tell the user whether more moves would help.
    if (target() > round_.max_moves && round_.items_in(band_.bins) > kFewItems) return Reach::kTooLong;
    search::Targets targets = banded(round_.mapping, round_.placement(), Ceiling::kMaxLoad);
    targets.only_favoured = only_favoured;
    round_.placement().loads().set_targets(std::move(targets));

    const std::size_t attempts = anneals() || round_.items_in(band_.bins) > kManyItems ? 1 : kAttempts;
    const Work work = anneals() ? round_.scaled(60 * kMillion + kWorkPerMove * bound_.moves)
                                : work_for(round_, band_.bins) / static_cast<Work>(attempts);
    const std::uint64_t seed = round_.search.random.next();
    std::vector<std::optional<Outcome>> outcomes(attempts);
    const auto& first = outcomes[0] = attempt(0, seed, work);
    if (!first || first->cost.moves > target()) {
      search::run_in_parallel(attempts - 1, round_.threads,
                              [&](std::size_t n) { outcomes[n + 1] = attempt(n + 1, seed + n + 1, work); });
    }
    const Outcome* best = nullptr;
    for (const auto& outcome : outcomes) {
      if (outcome && (best == nullptr || outcome->cost < best->cost)) best = &*outcome;
    }
    if (best == nullptr) return Reach::kOutOfReach;
    if (best->cost.moves > round_.max_moves) return Reach::kNeedsMoreMoves;
    round_.placement().apply(best->moves);
    band_.recentre(round_.placement().loads());
    search::polish(round_.search, band_.bins, work / 8);
    // A search that was stopped leaves what it had.
    return band_.holds(round_.placement().loads()) ? Reach::kReached : Reach::kOutOfReach;
  }

 private:
  [[nodiscard]] std::int64_t target() const { return moves_elsewhere_ + bound_.moves; }

  [[nodiscard]] bool anneals() const { return bound_.moves >= kManyMoves; }

  /// Returns false if the moves that have no legal order cannot be taken back.
  [[nodiscard]] bool anneal(Search& search, Work work) const {
    search::anneal(search, band_, work);
    // Near the bound more effort gains next to nothing. Far from it, the band is often still on its way.
    if (search.placement.cost().moves > target() + bound_.moves / 10) search::anneal(search, band_, 2 * work);
    return search.salvage() || search.placement.cost().new_violations == 0;
  }

  [[nodiscard]] std::optional<Outcome> attempt(std::size_t number, std::uint64_t seed, Work work) const {
    Search search = round_.search;
    search.random = search::Random(seed);
    search::Placement& placement = search.placement;
    const search::Placement::Mark mark = placement.mark();
    for (std::size_t axis = 0; axis < band_.axes.size(); ++axis) {
      const auto& edges = bound_.edges[axis];
      band_.pin(placement.loads(), band_.axes[axis],
                anneals() ? bound_.best_edges[axis] : edges[number % edges.size()]);
    }
    if (anneals() && !anneal(search, work)) return std::nullopt;
    search::Repair repair(search);
    const search::RepairGoal goal{
        .bins = band_.bins, .patience = anneals() ? work : work / 4, .band = &band_};
    bool reached = repair.run(goal);
    if (reached) repair.shorten(goal, target(), anneals() ? work / 16 : work);
    if (reached && !search.careful && !search.verify()) {
      search.careful = true;
      // Members of a group that have traded places can only go back together, which a Repair does not try.
      reached = (!anneals() || search.salvage()) && repair.run(goal);
    }
    const bool usable = reached || (search.stopped() && search.salvage());
    if (!usable) return std::nullopt;
    return Outcome{placement.cost(), placement.moves_since(mark)};
  }

  Round& round_;
  const Band& band_;
  search::BandBound bound_;
  std::int64_t moves_elsewhere_ = 0;
};

bool is_idle(const Round& round, const Band& band) {
  for (const Band::Axis& axis : band.axes) {
    for (Bin bin = band.bins.first; bin < band.bins.last; ++bin) {
      const Share load = share_of(round.search.placement.loads().load(axis.dimension, bin), axis.sizes[bin]);
      if (load >= round.policy().min_load) return false;
    }
  }
  return true;
}

/// Returns the values of Targets::only_favoured to try in turn. If any workload has preferences, the first
/// pass keeps each on nodes that it likes no less.
std::vector<bool> favour_passes(const ProblemMapping& mapping) {
  const auto choosy = [](const search::ItemSpec& spec) { return spec.favoured != spec.allowed; };
  return std::ranges::any_of(mapping.problem().items, choosy) ? std::vector{true, false} : std::vector{false};
}

/// Gets as near as it can to a threshold that is out of reach, by lowering the squared distances from a band
/// around the mean. That must not make the widest spread any wider.
void approach(Round& round, const std::vector<Band>& bands) {
  constexpr std::int64_t kHalfPoint = search::kWholeBin / 200;
  search::DescentGoal goal{.max_moves = round.max_moves, .least_gain = kHalfPoint};
  for (const Band& band : bands) {
    goal.ranges.push_back(band.bins);
    goal.work += 4 * work_for(round, band.bins);
  }
  // Whoever stops the search wants a plan, and the most valuable moves take only a moment to find.
  goal.ignores_stop = round.search.stopped();
  if (goal.ignores_stop) goal.work = 30 * kMillion;
  for (const bool only_favoured : favour_passes(round.mapping)) {
    search::Targets targets = banded(round.mapping, round.placement(), Ceiling::kMaxLoad);
    targets.squared = true;
    targets.only_favoured = only_favoured;
    for (const Band& band : bands) band.confine(round.placement().loads(), targets);
    round.placement().loads().set_targets(std::move(targets));
    for (const Band& band : bands) band.pin_around_mean(round.placement().loads());
    if (!search::descend(round.search, goal)) continue;
    round.over_budget = true;
    // Greedy descent seldom spends a limited budget best, so look for a better set of as many moves.
    for (const Band& band : bands) {
      // That search draws bins at random, and among a great many it would hardly meet those of a short plan.
      if (std::cmp_greater(band.bins.size(), 512 + 16 * round.placement().cost().moves)) continue;
      const Work work = std::min(work_for(round, band.bins), round.scaled(50 * kMillion)) / std::ssize(bands);
      search::improve(round.search, {band.bins, round.placement().cost().moves, work});
    }
  }
  for (const Band& band : bands) search::polish(round.search, band.bins, round.scaled(10 * kMillion));
  round.open_ended = true;
}

}  // namespace

bool is_even(const Round& round, const Band& band) {
  return band.holds(round.search.placement.loads()) || is_idle(round, band);
}

void balance_load(Round& round) {
  if (round.mapping.context().goal() != Goal::kBalance || round.mapping.context().relieved()) return;
  const search::Placement::Mark mark = round.placement().mark();
  std::vector<Band> uneven;
  std::vector<Band> unreached;
  bool too_long = false;
  round.fewest_moves = 0;
  const PlanningContext& context = round.mapping.context();
  for (std::size_t at = 0; at < context.node_sets().size(); ++at) {
    const Band band = band_of(round.mapping, round.mapping.node_sets()[at], round.policy().threshold);
    if (is_even(round, band)) continue;
    uneven.push_back(band);
    too_long = too_long || (round.items_in(band.bins) > kManyItems &&
                            search::rough_bound(round.placement(), band) > round.max_moves);
    if (too_long) continue;
    PoolBalancer balancer(round, band);
    Reach reach = Reach::kOutOfReach;
    for (const bool only_favoured : favour_passes(round.mapping)) {
      if (reach != Reach::kReached) reach = balancer.run(only_favoured);
    }
    too_long = reach == Reach::kTooLong || reach == Reach::kNeedsMoreMoves;
    round.over_budget = round.over_budget || reach == Reach::kNeedsMoreMoves;
    if (reach != Reach::kReached) unreached.push_back(band);
    // The bound takes the pool's load as given, which it is not if work could go to other nodes.
    const bool is_closed_off = context.node_sets().size() == context.pools().size() &&
                               context.pools()[at].open == context.pools()[at].balanced;
    if (reach == Reach::kReached && is_closed_off) round.fewest_moves += balancer.fewest_moves();
  }
  if (too_long) {
    // The budget should go to the most valuable moves, not to whichever pool came first.
    round.placement().rollback(mark);
    unreached = uneven;
  }
  if (!unreached.empty()) approach(round, unreached);
}

}  // namespace evenkeel::planner
