#include <array>
#include <cmath>

#include "search/lp/knapsack.h"
#include "search/lp/pattern_lp.h"
#include "search/lp/simplex.h"
#include "search/packing/layout.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

using namespace search;

Fleet solved(const FleetProblem& problem, Work limit = 100 * kMillion) {
  return cheapest_fleet(problem, limit, [] { return false; });
}

TEST(Simplex, FindsTheOptimumAndItsDuals) {
  // The most of 3x + 5y with x <= 4, 2y <= 12 and 3x + 2y <= 18.
  Simplex simplex({4, 12, 18}, {0, 0, 0});
  const std::size_t x = simplex.add_column(-3, std::array{Simplex::Entry{0, 1}, Simplex::Entry{2, 3}});
  simplex.solve(kMillion);
  EXPECT_NEAR(simplex.objective(), -12, 1e-9);
  const std::size_t y = simplex.add_column(-5, std::array{Simplex::Entry{1, 2}, Simplex::Entry{2, 2}});
  simplex.solve(kMillion);
  EXPECT_NEAR(simplex.values()[x], 2, 1e-9);
  EXPECT_NEAR(simplex.values()[y], 6, 1e-9);
  EXPECT_NEAR(simplex.duals()[1], -1.5, 1e-9);
  EXPECT_NEAR(simplex.duals()[2], -1, 1e-9);
}

double best_value(const std::vector<Piece>& pieces, std::size_t first, std::array<Amount, 2> room) {
  if (first == pieces.size()) return 0;
  const Piece& piece = pieces[first];
  const double without = best_value(pieces, first + 1, room);
  room = {room[0] - piece.demand[0], room[1] - piece.demand[1]};
  return room[0] < 0 || room[1] < 0 ? without
                                    : std::max(without, piece.value + best_value(pieces, first, room));
}

TEST(Knapsack, FindsWhatTryingEveryFillingFindsAndBoundsItWhenCutShort) {
  Random random(3);
  const std::array<Amount, 2> room{40, 50};
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<std::array<Amount, 2>> demands(6);
    std::vector<Piece> pieces;
    for (auto& demand : demands) {
      demand = {random.below(25), 4 + random.below(25)};
      pieces.push_back({pieces.size(), static_cast<double>(demand[0] + demand[1] + random.below(6)), demand});
    }
    const double best = best_value(pieces, 0, room);
    const KnapsackResult found = fill_knapsack(pieces, room, kMillion);
    ASSERT_TRUE(found.complete);
    double value = 0;
    for (const auto& [id, count] : found.best) value += pieces[id].value * count;
    EXPECT_EQ(value, best) << trial;
    EXPECT_GE(found.bound, best - 1e-9);
    EXPECT_GE(fill_knapsack(pieces, room, 1).bound, best - 1e-9);
  }
}

TEST(PatternLp, CountsWholePatternsWhereVolumeWouldFit) {
  const Fleet fleet = solved({.shapes = {{{6}, 10}}, .kinds = {{{10}, 20, 1, {true}}}});
  EXPECT_EQ(std::ceil(fleet.bound), 10);
}

TEST(PatternLp, BuysTheCheapestMixOfPricedKinds) {
  // The third kind is the best buy, but there are only two, and they refuse the second shape.
  const FleetProblem problem{
      .shapes = {{{4, 1}, 12}, {{1, 4}, 4}},
      .kinds = {
          {{8, 2}, 100, 3, {true, true}}, {{5, 5}, 100, 2, {true, true}}, {{8, 8}, 2, 1, {true, false}}}};
  const Fleet fleet = solved(problem);
  EXPECT_NEAR(fleet.cost, 2 * 1 + 4 * 2 + 2 * 3, 0.01);
  EXPECT_LE(fleet.bound, 16);
  EXPECT_GT(fleet.bound, 15.9);
  std::array<double, 3> bins{};
  for (const Pattern& pattern : fleet.patterns) bins.at(pattern.kind) += pattern.bins;
  EXPECT_NEAR(bins[0], 2, 0.01);
  EXPECT_NEAR(bins[1], 4, 0.01);
  EXPECT_NEAR(bins[2], 2, 0.01);
}

TEST(PatternLp, NeverBoundsAboveAFleetThatExists) {
  Random random(4);
  for (int trial = 0; trial < 60; ++trial) {
    // Each bin is cut into items, so that the bins hold them all with nothing to spare.
    FleetProblem problem{.may_cut = trial % 2 == 0};
    double cost = 0;
    for (int kind = 0; kind < 4; ++kind) {
      BinKind own{.room = {0, 0}, .count = 1 + random.below(5), .cost = static_cast<double>(random.below(4))};
      for (int piece = 0; piece < 3; ++piece) {
        problem.shapes.push_back({{1 + random.below(30), random.below(30)}, own.count});
        for (std::size_t d = 0; d < 2; ++d) own.room[d] += problem.shapes.back().demand[d];
      }
      cost += own.cost * static_cast<double>(own.count);
      own.count += random.below(3);
      own.takes.assign(12, true);
      problem.kinds.push_back(own);
    }
    for (const Work limit : {Work{20'000}, 10 * kMillion})
      EXPECT_LE(solved(problem, limit).bound, cost) << trial;
  }
}

/// Bins that hold 10 each, and items written as their size, their origin and their mask.
struct TenEach {
  TenEach(std::vector<std::vector<bool>> masks,
          const std::vector<std::tuple<Amount, Bin, std::uint32_t>>& items)
      : problem{.bins = masks[0].size(),
                .dimensions = 1,
                .base = {std::vector<Amount>(masks[0].size())},
                .masks = std::move(masks)} {
    for (const auto& [size, origin, mask] : items) {
      problem.items.push_back({.origin = origin,
                               .kind = static_cast<std::uint32_t>(problem.items.size()),
                               .allowed = mask,
                               .moves = origin == kNoBin ? 0 : 1});
      problem.demands.push_back(size);
    }
  }

  [[nodiscard]] Placement placement() const {
    Placement start(problem, {});
    Dimension dimension(problem.bins);
    dimension.cap.assign(problem.bins, 10);
    start.loads().set_targets({{dimension}});
    return start;
  }

  Problem problem;
};

TEST(IndependentParts, JoinOnlyBinsThatAnItemCanMoveBetween) {
  const TenEach given({{true, false, true, false, false}, {false, true, false, false, false}},
                      {{1, 0, 0}, {1, 1, 1}, {1, 3, 1}});
  std::vector<std::vector<Bin>> bins;
  for (const Part& part : independent_parts(given.placement(), {0, 5}, {0, 5})) bins.push_back(part.bins);
  EXPECT_EQ(bins, (std::vector<std::vector<Bin>>{{0, 2}, {1, 3}, {4}}));
}

TEST(Layout, CancelsATwinThatLeavesAgainstOneThatArrives) {
  const TenEach given({{true, true, true}}, {{4, 0, 0}, {4, 1, 0}, {3, 1, 0}});
  Placement placement = given.placement();
  const Shapes shapes(placement, {{0, 1, 2}, {0, 1, 2}}, {0, 3});
  search::Layout layout(placement, shapes, std::vector<Freedom>(3));
  layout.move(1, 2);
  EXPECT_THAT(layout.vacancies_in(1), SizeIs(1));
  layout.move(0, 1);
  EXPECT_THAT(layout.vacancies_in(1), IsEmpty());
  EXPECT_THAT(layout.guests(), ElementsAre(1));
  EXPECT_EQ(layout.moves(), 1);
  layout.commit();
  EXPECT_THAT(std::vector(placement.bins().begin(), placement.bins().end()), ElementsAre(2, 1, 1));
}

}  // namespace
}  // namespace evenkeel::testing
