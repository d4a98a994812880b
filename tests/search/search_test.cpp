#include "search/search.h"

#include "search/improvement.h"
#include "search/reinsertion.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

using namespace search;

/// Items of one dimension, each written as its size and its origin.
Problem problem_of(std::size_t bins, const std::vector<std::pair<Amount, Bin>>& items) {
  Problem problem{
      .bins = bins, .dimensions = 1, .base = {std::vector<Amount>(bins)}, .masks = {std::vector(bins, true)}};
  for (const auto& [size, origin] : items) {
    problem.items.push_back({.origin = origin, .kind = static_cast<std::uint32_t>(problem.items.size())});
    problem.demands.push_back(size);
  }
  return problem;
}

Targets targets_of(Amount cap, const std::vector<Amount>& high) {
  Dimension dimension(high.size());
  dimension.cap.assign(high.size(), cap);
  dimension.weight.assign(high.size(), 1);
  dimension.high = high;
  dimension.capped = dimension.penalised = true;
  return {{dimension}};
}

/// A resource that a moved item keeps holding at its source. The search has never heard of it.
class HeldAtSource final : public Term {
 public:
  HeldAtSource(const Problem& problem, std::int64_t slots) : problem_(&problem), free_(problem.bins, slots) {
    for (const ItemSpec& spec : problem.items) --free_[spec.origin];
  }

  [[nodiscard]] std::unique_ptr<Term> clone() const override { return std::make_unique<HeldAtSource>(*this); }
  [[nodiscard]] bool watches(Item /*item*/) const override { return true; }
  [[nodiscard]] bool admits(Item item, Bin bin) const override { return taken(item, bin) <= free_[bin]; }
  void lift(Item item, Bin bin, Cost& /*cost*/) override { free_[bin] += taken(item, bin); }
  void place(Item item, Bin bin, Cost& /*cost*/) override { free_[bin] -= taken(item, bin); }
  [[nodiscard]] Cost cost_of(std::span<const Bin> /*bins*/) const override { return {}; }

 private:
  [[nodiscard]] std::int64_t taken(Item item, Bin bin) const {
    return bin == problem_->items[item].origin ? 0 : 1;
  }

  const Problem* problem_;
  std::vector<std::int64_t> free_;
};

std::int64_t improved_cost(const Problem& problem, Terms terms, const Targets& targets) {
  Signals signals;
  Search search({problem, std::move(terms)}, std::nullopt, 1, signals);
  search.placement.loads().set_targets(targets);
  improve(search, {.bins = {0, static_cast<Bin>(problem.bins)}, .work = 3 * kMillion});
  EXPECT_TRUE(search.placement.cost() == search.placement.cost_from_scratch());
  return search.placement.cost().load;
}

TEST(ANewTerm, BindsEveryNeighbourhoodWithoutAChangeToTheSearch) {
  // Only a swap helps, and a swap needs a spare slot at both ends.
  const Problem problem = problem_of(2, {{6, 0}, {6, 0}, {4, 1}, {4, 1}});
  const auto cost_with = [&](std::int64_t slots) {
    Terms terms;
    terms.add(std::make_unique<HeldAtSource>(problem, slots));
    return improved_cost(problem, std::move(terms), targets_of(12, {10, 10}));
  };
  EXPECT_EQ(cost_with(3), 0);
  EXPECT_EQ(cost_with(2), 2);
}

TEST(Improvement, PushesSeveralSmallItemsOutForALargeOne) {
  const Problem problem = problem_of(2, {{9, 0}, {2, 1}, {2, 1}, {2, 1}, {2, 1}});
  EXPECT_EQ(improved_cost(problem, {}, targets_of(9, {8, 9})), 0);
}

TEST(Reinsertion, FindsWhatTryingEveryPlacementFinds) {
  constexpr Bin kBins = 3;
  constexpr Item kItems = 6;
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<std::pair<Amount, Bin>> sizes(kItems);
    for (auto& [size, origin] : sizes)
      std::tie(size, origin) = std::pair<Amount, Bin>{1 + random.below(9), random.below(kBins)};
    const Problem problem = problem_of(kBins, sizes);
    Targets targets = targets_of(kUnlimited, {8, 10, 12});
    targets.dimensions[0].low = {7, 9, 11};
    Signals signals;
    Search search({problem, {}}, std::nullopt, 1, signals);
    search.placement.loads().set_targets(targets);

    Cost best = search.placement.cost();
    for (Bin code = 0; code < 729; ++code) {
      for (Item item = 0, rest = code; item < kItems; ++item, rest /= kBins)
        search.placement.move(item, rest % kBins);
      best = std::min(best, search.placement.cost());
    }
    search.placement.rollback(0);
    Reinsertion(search).improve({0, 1, 2, 3, 4, 5}, {0, 1, 2}, kUnlimited, kUnlimited);
    EXPECT_TRUE(search.placement.cost() == best) << trial;
  }
}

TEST(TheVectorisedScan, AgreesWithOneBinAtATime) {
  Random random(2);
  std::vector<std::pair<Amount, Bin>> sizes(200);
  for (auto& [size, origin] : sizes)
    std::tie(size, origin) = std::pair<Amount, Bin>{1 + random.below(900), random.below(37)};
  const Problem problem = problem_of(37, sizes);
  for (const bool squared : {false, true}) {
    Targets targets = targets_of(3500, std::vector<Amount>(37, 2600));
    targets.dimensions[0].low.assign(37, 2000);
    targets.dimensions[0].weigh_by_size(std::vector<Amount>(37, 40'000), 40'000);
    targets.squared = squared;
    Placement placement(problem, {});
    placement.loads().set_targets(targets);
    std::vector<std::int64_t> deltas;
    placement.loads().scan({2, 37}, placement.demand(0), deltas);
    for (Bin bin = 2; bin < 37; ++bin) {
      ASSERT_EQ(is_blocked(deltas[bin - 2]), !placement.loads().fits(bin, placement.demand(0)));
      if (is_blocked(deltas[bin - 2])) continue;
      EXPECT_EQ(deltas[bin - 2], placement.loads().delta(bin, placement.demand(0), 1));
    }
  }
}

TEST(Sequencer, TurnsACycleBeforeOtherArrivalsTakeItsRoom) {
  const Problem problem = problem_of(4, {{6, 2}, {6, 3}, {4, 0}, {4, 1}});
  Placement goal(problem, {});
  goal.loads().set_targets(targets_of(10, {10, 10, 10, 10}));
  Sequencer sequencer(goal);
  goal.apply(std::vector<Move>{{0, 0}, {1, 1}, {2, 1}, {3, 0}});
  const Sequence sequence = sequencer.order(goal, 0);
  EXPECT_THAT(sequence.stranded, IsEmpty());
  EXPECT_THAT(sequence.steps, SizeIs(4));
}

TEST(Sequencer, StrandsASwapBetweenFullBins) {
  const Problem problem = problem_of(2, {{6, 0}, {6, 1}});
  Placement goal(problem, {});
  goal.loads().set_targets(targets_of(10, {10, 10}));
  Sequencer sequencer(goal);
  goal.apply(std::vector<Move>{{0, 1}, {1, 0}});
  EXPECT_THAT(sequencer.order(goal, 0).stranded, UnorderedElementsAre(0, 1));
}

TEST(RunInParallel, RunsEveryTaskOnceAndPassesOnAFailure) {
  std::vector<int> runs(50);
  run_in_parallel(runs.size(), 4, [&](std::size_t task) { ++runs[task]; });
  EXPECT_THAT(runs, Each(1));
  EXPECT_THROW(run_in_parallel(3, 2, [](std::size_t /*task*/) { throw std::range_error("x"); }),
               std::range_error);
}

}  // namespace
}  // namespace evenkeel::testing
