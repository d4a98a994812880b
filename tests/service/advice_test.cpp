#include "service/advice.h"

#include "service/checked_plan.h"
#include "support/cluster_builder.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

std::string advice_for(const ClusterBuilder& builder, const Policy& policy = {}) {
  const service::Planner planner = [](const PlanningContext& context) {
    return service::checked_plan(context);
  };
  service::Proposal proposal{builder.build(), policy};
  proposal.plan = planner(proposal.context());
  return service::advice_on_protections(proposal, planner);
}

/// The jobs are more numerous, but only the two large workloads can even out the nodes.
ClusterBuilder held_by_two_protections() {
  return ClusterBuilder("ab")
      .app("job", "aaa", 2)
      .guarded(ProtectionKind::kJobs)
      .app("web", "aa", 30)
      .guarded(ProtectionKind::kScratch);
}

TEST(Advice, NamesTheProtectionWhoseLiftingGainsMost) {
  EXPECT_EQ(advice_for(held_by_two_protections()), "With --allow scratch: 1 move, spread 66 → 6.");
}

TEST(Advice, CountsWhatADrainLeavesAndWhatAPackingUses) {
  EXPECT_EQ(advice_for(held_by_two_protections(), {.goal = Goal::kMend, .drain = {"a"}}),
            "With --allow jobs: 3 moves, left on drained nodes 5 → 2.");
  EXPECT_EQ(advice_for(ClusterBuilder("ab").app("web", "ab", 10).guarded(ProtectionKind::kScratch),
                       {.goal = Goal::kPack}),
            "With --allow scratch: 1 move, nodes in use 2 → 1.");
}

TEST(Advice, IsWithheldIfTheGoalIsMetOrNoFlagWouldHelp) {
  EXPECT_EQ(advice_for(held_by_two_protections(), {.allow = {ProtectionKind::kScratch}}), "");
  EXPECT_EQ(advice_for(ClusterBuilder("ab").app("web", "aa", 30).guarded(ProtectionKind::kNever)), "");
  EXPECT_EQ(advice_for(ClusterBuilder("ab").app("db", "a", 60).guarded(ProtectionKind::kStateful)), "");
}

}  // namespace
}  // namespace evenkeel::testing
