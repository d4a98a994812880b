#include "check/checker.h"

#include <sstream>

#include "service/checked_plan.h"
#include "support/cluster_builder.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

using check::Offence;

/// Each move is written as "WAVE WORKLOAD FROM>TO".
Plan plan_of(const Cluster& cluster, const std::vector<std::string>& moves) {
  Plan plan;
  for (const std::string& line : moves) {
    Action& action = plan.actions.emplace_back();
    std::string workload;
    std::string route;
    std::istringstream(line) >> action.wave >> workload >> route;
    action.workload = cluster.find_workload(workload).value_or(WorkloadId{99});
    action.from = static_cast<NodeId>(route.front() - 'a');
    action.node = static_cast<NodeId>(route.back() - 'a');
  }
  return plan;
}

std::vector<Offence> offences(const ClusterBuilder& builder, const std::vector<std::string>& moves,
                              const Policy& policy = {}) {
  const Cluster cluster = builder.build();
  std::vector<Offence> found;
  for (const auto& violation : check::check_plan(PlanningContext(cluster, policy), plan_of(cluster, moves))) {
    found.push_back(violation.offence);
  }
  return found;
}

ClusterBuilder two_replicas() { return ClusterBuilder("abc").app("web", "ab", 60); }

TEST(Checker, FreesRoomAtASourceOnlyInTheNextWave) {
  EXPECT_THAT(offences(two_replicas(), {"1 web-1 b>c", "1 web-0 a>b"}), ElementsAre(Offence::kCapacity));
  EXPECT_THAT(offences(two_replicas(), {"1 web-1 b>c", "2 web-0 a>b"}), IsEmpty());
}

TEST(Checker, AddsUpTheArrivalsOfOneWave) {
  EXPECT_THAT(offences(two_replicas(), {"1 web-0 a>c", "1 web-1 b>c"}), Contains(Offence::kCapacity));
}

TEST(Checker, LetsWorkThatNeedsNoneOfAResourceOntoANodeThatLacksIt) {
  EXPECT_THAT(offences(ClusterBuilder("ab").app("hog", "b", 120).app("web", "a", 0, 5), {"1 web-0 a>b"}),
              IsEmpty());
}

TEST(Checker, RefusesAMoveFromTheWrongNodeOrOutOfOrder) {
  EXPECT_THAT(offences(two_replicas(), {"1 web-0 b>c"}), ElementsAre(Offence::kNotThere));
  EXPECT_THAT(offences(two_replicas(), {"1 web-0 a>a"}), ElementsAre(Offence::kNotThere));
  EXPECT_THAT(offences(two_replicas(), {"2 web-1 b>c", "1 web-0 a>b"}), ElementsAre(Offence::kOrder));
}

TEST(Checker, LetsOnlyAWorkloadThatKeepsItsIdentityMoveTwice) {
  EXPECT_THAT(offences(two_replicas(), {"1 web-0 a>c", "2 web-0 c>a"}), ElementsAre(Offence::kMovedTwice));
  EXPECT_THAT(offences(two_replicas().like_guests(), {"1 web-0 a>c", "2 web-0 c>a"}), IsEmpty());
}

TEST(Checker, RefusesAProtectedMoveUnlessAllowed) {
  EXPECT_THAT(offences(two_replicas().guarded(ProtectionKind::kJobs), {"1 web-0 a>c"}),
              ElementsAre(Offence::kProtected));
  EXPECT_THAT(offences(two_replicas().guarded(ProtectionKind::kJobs), {"1 web-0 a>c"},
                       {.allow = {ProtectionKind::kJobs}}),
              IsEmpty());
  EXPECT_THAT(offences(two_replicas().fixed(), {"1 web-0 a>c"}, {.allow = {ProtectionKind::kNever}}),
              ElementsAre(Offence::kProtected));
}

TEST(Checker, RefusesAClosedNodeAnotherPoolAndAFilteredNode) {
  const auto close = [](Node& node) { node.closure = Closure{"cordoned"}; };
  const auto label = [](Node& node) { node.labels = {{"pool", "x"}}; };
  EXPECT_THAT(offences(two_replicas().node('c', close), {"1 web-0 a>c"}), ElementsAre(Offence::kClosed));
  EXPECT_THAT(offences(two_replicas().node('c', label), {"1 web-0 a>c"}, {.group_by = "pool"}),
              ElementsAre(Offence::kOtherPool));
  EXPECT_THAT(offences(two_replicas().only_on("ab"), {"1 web-0 a>c"}), ElementsAre(Offence::kFilter));
}

TEST(Checker, WantsADrainedNodeClosedBeforeAnythingMoves) {
  EXPECT_THAT(offences(two_replicas(), {"1 web-0 a>c"}, {.drain = {"a"}}), ElementsAre(Offence::kOrder));
}

TEST(Checker, CountsAMoverAtBothEndsForAnApartRule) {
  const ClusterBuilder cluster = ClusterBuilder("abc").app("db", "ab", 1).rule(RuleKind::kApart, "db");
  EXPECT_THAT(offences(cluster, {"1 db-1 b>c", "1 db-0 a>b"}), ElementsAre(Offence::kRule));
  EXPECT_THAT(offences(cluster, {"1 db-1 b>c", "2 db-0 a>b"}), IsEmpty());
}

TEST(Checker, AppliesAResidentsApartRuleToAnArrival) {
  ClusterBuilder cluster("ab");
  cluster.app("shy", "b", 1)
      .rule(RuleKind::kApart, "r", "", true, false)
      .app("web", "a", 1)
      .rule(RuleKind::kApart, "r", "", false, true);
  EXPECT_THAT(offences(cluster, {"1 web-0 a>b"}), Contains(Offence::kRule));
}

TEST(Checker, JudgesASpreadByTheWorstOrderOfAWave) {
  const ClusterBuilder cluster =
      ClusterBuilder("abcd").app("web", "ab", 1).rule(RuleKind::kSpread, "web", "0101");
  EXPECT_THAT(offences(cluster, {"1 web-0 a>d"}), Contains(Offence::kRule));
  EXPECT_THAT(offences(cluster, {"1 web-0 a>d", "1 web-1 b>c"}), Contains(Offence::kRule));
  EXPECT_THAT(offences(cluster, {"1 web-0 a>c", "1 web-1 b>d"}), IsEmpty());
}

TEST(Checker, RefusesToMoveAwayFromNeededCompanyOrToStrandIt) {
  ClusterBuilder cluster("ab");
  cluster.app("web", "a", 1)
      .rule(RuleKind::kNear, "r", "", true, false)
      .app("cache", "a", 1)
      .rule(RuleKind::kNear, "r", "", false, true);
  EXPECT_THAT(offences(cluster, {"1 web-0 a>b"}), Contains(Offence::kRule));
  EXPECT_THAT(offences(cluster, {"1 cache-0 a>b"}), ElementsAre(Offence::kWorse));
  EXPECT_THAT(offences(cluster, {"1 cache-0 a>b", "1 web-0 a>b"}), ElementsAre(Offence::kRule));
  EXPECT_THAT(offences(cluster, {"1 cache-0 a>b", "2 web-0 a>b"}), IsEmpty());
}

TEST(Checker, WantsAGroupTogetherOnlyAtTheEnd) {
  const ClusterBuilder cluster = ClusterBuilder("ab").app("erp", "aa", 1).rule(RuleKind::kTogether, "erp");
  EXPECT_THAT(offences(cluster, {"1 erp-0 a>b"}), ElementsAre(Offence::kWorse));
  EXPECT_THAT(offences(cluster, {"1 erp-0 a>b", "2 erp-1 a>b"}), IsEmpty());
}

TEST(Checker, RefusesToCrowdAGroupFurther) {
  const ClusterBuilder cluster =
      ClusterBuilder("ab").app("vm", "aab", 1).rule(RuleKind::kApart, "vm").like_guests();
  EXPECT_THAT(offences(cluster, {"1 vm-2 b>a"}), ElementsAre(Offence::kWorse));
  EXPECT_THAT(offences(cluster, {"1 vm-0 a>b"}), IsEmpty());
}

TEST(Checker, RefusesAWaveThatOverspendsABudget) {
  const ClusterBuilder cluster = ClusterBuilder("ab").app("web", "aa", 1).budget(1);
  EXPECT_THAT(offences(cluster, {"1 web-0 a>b", "1 web-1 a>b"}), ElementsAre(Offence::kBudget));
  EXPECT_THAT(offences(cluster, {"1 web-0 a>b", "2 web-1 a>b"}), IsEmpty());
}

TEST(AnIllegalPlan, IsReportedAsABug) {
  const Cluster cluster = two_replicas().build();
  EXPECT_THROW(service::require_legal(PlanningContext(cluster, {}), plan_of(cluster, {"1 web-0 a>b"})),
               service::Bug);
}

}  // namespace
}  // namespace evenkeel::testing
