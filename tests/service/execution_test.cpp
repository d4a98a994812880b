#include "service/execution.h"

#include <gmock/gmock.h>

#include "platforms/simulated/simulated.h"
#include "service/checked_plan.h"
#include "support/cluster_builder.h"

namespace evenkeel::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Executing : public ::testing::Test {
 protected:
  service::Proposal propose(const Scenario& scenario = {}) {
    service::Source source(connection, policy);
    source.assume(scenario, {});
    return service::propose(std::move(source), policy,
                            [](const PlanningContext& context) { return service::checked_plan(context); });
  }

  /// Returns why the proposal is refused, and expects that nothing was done.
  std::string refusal_of(const service::Proposal& proposal, const service::Approval& approval) {
    try {
      static_cast<void>(service::Execution(connection).execute(proposal, approval));
    } catch (const PolicyError& error) {
      EXPECT_THAT(connection.journal().latest(9), IsEmpty());
      EXPECT_EQ(connection.platform->observe(), start);
      return error.what();
    }
    return "it was executed";
  }
  std::string refusal_of(const service::Proposal& proposal) {
    return refusal_of(proposal, approval_of(proposal, service::Approver::kPrompt));
  }

  Cluster start = ClusterBuilder("ab").app("web", "aa", 30).build();
  Policy policy;
  service::Connection connection{std::make_unique<simulated::Simulation>(start)};
};

TEST_F(Executing, CarriesOutAnApprovedProposalAndJournalsIt) {
  const service::Proposal proposal = propose();
  const RunReport report =
      service::Execution(connection).execute(proposal, approval_of(proposal, service::Approver::kPrompt));
  EXPECT_EQ(report.moves(Outcome::kDone), 1);
  EXPECT_EQ(connection.journal().latest(9).size(), 1);
  EXPECT_THAT(propose().plan.actions, IsEmpty());
}

TEST_F(Executing, RefusesAProposalOtherThanTheApprovedOne) {
  const service::Approval approval = approval_of(propose(), service::Approver::kPrompt);
  policy.drain = {"a"};
  EXPECT_THAT(refusal_of(propose(), approval), HasSubstr("another plan was approved"));
}

TEST_F(Executing, RefusesAProposalForAScenario) {
  const service::Proposal proposal = propose({.add_nodes = {{"a", 1}}});
  EXPECT_EQ(proposal.cluster.nodes.size(), 3);
  EXPECT_THAT(refusal_of(proposal), HasSubstr("scenario"));
}

TEST_F(Executing, RefusesAHandMadeProposalThatTheCheckerRefuses) {
  const service::Proposal proposal{start, policy, {{{.kind = ActionKind::kPowerOff, .node = NodeId{0}}}}};
  EXPECT_THAT(refusal_of(proposal), HasSubstr("Nothing was done"));
}

TEST_F(Executing, HoldsTheGuardsThatACommandMightForget) {
  connection.objection_to_moving = "an unknown filter";
  EXPECT_EQ(refusal_of(propose()), "an unknown filter");
  connection.dry_run_file = "c.yaml";
  EXPECT_THAT(refusal_of(propose()), HasSubstr("c.yaml asks for a dry run"));
}

}  // namespace
}  // namespace evenkeel::testing
