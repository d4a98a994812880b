#include <cstdlib>
#include <set>

#include "check/checker.h"
#include "formats/snapshot.h"
#include "planner/planner.h"
#include "planner/steps/round.h"
#include "platforms/simulated/simulated.h"
#include "support/dumps.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

using Property = void (*)(const RandomCase&, const PlanningContext&);

void for_random_clusters(std::uint64_t count, Property property) {
  if (std::getenv("EVENKEEL_FULL_TESTS") != nullptr) count *= 20;
  for (std::uint64_t seed = 1; seed <= count && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const RandomCase given = random_case(seed);
    const Cluster cluster = given.read();
    property(given, PlanningContext(cluster, given.policy));
  }
}

bool has_finding(const Plan& plan, std::string_view words) {
  return std::ranges::any_of(plan.findings,
                             [&](const Finding& f) { return f.message.find(words) != std::string::npos; });
}

/// The most that a move's destination holds during its wave.
Amount peak_load(const Cluster& cluster, const Plan& plan, LoadMetric metric, const Action& move) {
  Amount load = loads(cluster, positions_of(cluster), metric)[move.node];
  for (const Action& other : plan.actions) {
    if (other.kind != ActionKind::kMove) continue;
    if (other.node == move.node && other.wave <= move.wave)
      load += amount_of(cluster, other.workload, metric);
    if (other.from == move.node && other.wave < move.wave) load -= amount_of(cluster, other.workload, metric);
  }
  return load;
}

TEST(RandomClusters, CoverEveryKindOfRuleAndNeedMoves) {
  std::set<RuleKind> rules;
  std::set<FilterKind> filters;
  int with_moves = 0;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    const RandomCase given = random_case(seed);
    const Cluster cluster = given.read();
    for (const Rule& rule : cluster.rules) rules.insert(rule.kind);
    for (const Filter& filter : cluster.filters) filters.insert(filter.kind);
    with_moves += planner::make_plan(PlanningContext(cluster, given.policy)).moves() > 0 ? 1 : 0;
  }
  EXPECT_THAT(rules, SizeIs(4));
  EXPECT_THAT(filters, SizeIs(4));
  EXPECT_GT(with_moves, 40);
}

TEST(EveryPlan, PassesTheCheckerAndKeepsItsLimits) {
  for_random_clusters(400, [](const RandomCase& given, const PlanningContext& context) {
    const Plan plan = planner::make_plan(context);
    for (const check::Violation& violation : check::check_plan(context, plan))
      ADD_FAILURE() << violation.message;
    for (const Action& action : plan.actions) EXPECT_THAT(action.reason, Not(IsEmpty()));
    EXPECT_LE(plan.fewest_moves.value_or(0), plan.moves());
    EXPECT_LE(plan.fewest_nodes.value_or(0), count_in_use(context, positions_after(context.cluster(), plan)));
    const auto drained = [&](NodeId id) { return context.role(id).drained; };
    if (std::ranges::none_of(context.cluster().nodes.ids(), drained)) {
      EXPECT_LE(plan.moves(), given.policy.max_moves);
    }
  });
}

TEST(EveryPlan, FillsNoNodePastTheLimitInAnyWaveWithoutAFinding) {
  for_random_clusters(300, [](const RandomCase& given, const PlanningContext& context) {
    const Plan plan = planner::make_plan(context);
    if (has_finding(plan, "passes --max-load")) return;
    const Cluster& cluster = context.cluster();
    for (const LoadMetric metric : context.limited()) {
      for (const Action& move : plan.actions) {
        if (move.kind != ActionKind::kMove || amount_of(cluster, move.workload, metric) == 0) continue;
        EXPECT_LE(peak_load(cluster, plan, metric, move),
                  amount_within(given.policy.max_load, cluster.nodes[move.node].capacity[metric.resource]));
      }
    }
  });
}

TEST(EveryPlan, LeavesNothingForASecondPlan) {
  for_random_clusters(400, [](const RandomCase& given, const PlanningContext& context) {
    const Plan plan = planner::make_plan(context);
    if (plan.cut_short) {
      EXPECT_TRUE(has_finding(plan, "lan again"));
      return;
    }
    Cluster after = context.cluster();
    simulated::enact(plan, after);
    EXPECT_THAT(planner::make_plan(PlanningContext(after, given.policy)).actions, IsEmpty());
  });
}

TEST(EveryPlan, IsSeldomCutShortWhenMovesAreFree) {
  int unlimited = 0;
  int cut_short = 0;
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    const RandomCase given = random_case(seed);
    if (given.policy.max_moves < 1000) continue;
    ++unlimited;
    cut_short += planner::make_plan(PlanningContext(given.read(), given.policy)).cut_short ? 1 : 0;
  }
  EXPECT_LE(cut_short, unlimited / 50);
}

TEST(EveryPlan, IgnoresTheOrderOfTheInputAndTheNumberOfThreads) {
  for_random_clusters(150, [](const RandomCase& given, const PlanningContext& context) {
    RandomCase shuffled = given;
    search::Random(7).sample(shuffled.items, shuffled.items.size());
    const Cluster same = shuffled.read();
    EXPECT_TRUE(planner::make_plan(PlanningContext(same, given.policy), {.threads = 3}) ==
                planner::make_plan(context));
  });
}

TEST(EverySnapshot, HoldsTheWholeClusterAndPlansAlikeWhenAnonymous) {
  for_random_clusters(100, [](const RandomCase& given, const PlanningContext& context) {
    Cluster restored = read_text(formats::snapshot_json(context.cluster()));
    EXPECT_TRUE(restored == context.cluster());

    formats::anonymize(restored);
    Policy policy = given.policy;
    const auto rename = [&](std::string& name) {
      if (const auto node = context.cluster().find_node(name)) name = restored.nodes[*node].name;
    };
    std::ranges::for_each(policy.drain, rename);
    rename(policy.relieve);
    const Cluster anonymous = read_text(formats::snapshot_json(restored));
    EXPECT_TRUE(positions_after(anonymous, planner::make_plan(PlanningContext(anonymous, policy))) ==
                positions_after(context.cluster(), planner::make_plan(context)));
  });
}

TEST(IncrementalCosts, EqualCostsFromScratchAfterAnyChangeAndAnyUndo) {
  for_random_clusters(200, [](const RandomCase& /*given*/, const PlanningContext& context) {
    const planner::ProblemMapping mapping(context, positions_of(context.cluster()));
    search::Placement placement = planner::starting_placement(mapping);
    const search::Cost at_start = placement.cost();
    search::Random random(1);
    for (int count = 0; count < 40; ++count) {
      const search::Move step{random.below(mapping.problem().items.size()),
                              random.below(mapping.problem().bins)};
      const search::Cost before = placement.cost();
      const auto predicted = placement.probe({&step, 1});
      placement.move(step.item, step.to);
      search::Cost change = placement.cost() - before;
      change.load = 0;
      EXPECT_TRUE(predicted.value_or(change) == change);
      if (random.one_in(5)) placement.lift(step.item);
      EXPECT_TRUE(placement.cost() == placement.cost_from_scratch());
    }
    placement.rollback(0);
    EXPECT_TRUE(placement.cost() == at_start);
  });
}

}  // namespace
}  // namespace evenkeel::testing
