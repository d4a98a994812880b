#include "platforms/batch/stalls.h"

#include <gmock/gmock.h>

#include "support/cluster_builder.h"

namespace evenkeel::testing {
namespace {

/// A scheduler that has a reason of its own for not starting a job.
class StalledJobs : public ::testing::Test {
 protected:
  void SetUp() override {
    for (const char name : std::string("abcdefghijkl")) {
      state.nodes[{name}] = {.cpus = 4,
                             .traits = name < 'k' ? "plain" : std::string{name},
                             .drain = batch::Drain{.reason = batch::reason_for(kForSpare)}};
    }
    state.pending = {{.id = "1", .components = {{{.per_node = {.cpus = 1}}}}}};
  }

  /// Plans after so many seconds, opens what the plan says, and returns those nodes.
  std::string after(std::int64_t seconds) {
    now += seconds;
    Cluster cluster = batch::lower(state, {"Toy", "toy"}, now);
    state::revise(notes,
                  batch::treat_stalls(state, cluster, notes, now, [&](const auto&) { return objection; }));
    const Planned planned(cluster, {.pools = {{.name = "p", .power_off = true}}});
    findings.clear();
    for (const Finding& finding : planned.plan.findings) findings += finding.message;
    std::string opened;
    for (const Action& action : planned.plan.actions) {
      if (action.kind != ActionKind::kOpen) continue;
      state.nodes[cluster.nodes[action.node].name].drain.reset();
      opened += cluster.nodes[action.node].name;
    }
    return opened;
  }

  /// The job is seen beside its nodes, and is still there three minutes later.
  std::string after_a_stall() {
    EXPECT_EQ(after(10), "");
    EXPECT_EQ(after(179), "");
    return after(1);
  }

  void close_all() {
    for (auto& node : state.nodes) node.second.drain = batch::Drain{.reason = batch::reason_for(kForSpare)};
  }

  batch::BatchState state{.name = "nursery"};
  state::Notes notes;
  std::int64_t now = 1'000'000;
  std::string objection;
  std::string findings;
};

TEST_F(StalledJobs, GetOtherKindsThenMoreNodesAndThenNothingForLongerAndLonger) {
  for (const std::int64_t rest : {3600, 4 * 3600}) {
    EXPECT_EQ(after(0), "a");
    EXPECT_EQ(after_a_stall(), "k");
    EXPECT_THAT(findings, ::testing::HasSubstr("other nodes are being tried"));
    EXPECT_EQ(after_a_stall(), "l");
    EXPECT_EQ(after_a_stall(), "bcd");
    EXPECT_EQ(after_a_stall(), "");
    EXPECT_THAT(findings, ::testing::HasSubstr("wakes no node for"));
    close_all();
    EXPECT_EQ(after(rest - 1), "");
    ++now;
  }
  state.pending.clear();
  EXPECT_EQ(after(0), "");
  EXPECT_THAT(notes, ::testing::IsEmpty());
}

TEST_F(StalledJobs, AreNoticedSoonerOnceTheSchedulerHasTriedThem) {
  state.pending[0].lacks_nodes = true;
  EXPECT_EQ(after(0), "a");
  EXPECT_EQ(after(5), "");
  EXPECT_EQ(after(30), "");
  state.pending[0].tried_at = 20;
  state.pending[0].tries_apart = 30;
  EXPECT_EQ(after(0), "");
  state.pending[0].tries_apart = 0;
  EXPECT_EQ(after(0), "k");
}

TEST_F(StalledJobs, WakeNothingMoreIfTheSchedulerKnowsBetter) {
  objection = "exceeds a quota";
  EXPECT_EQ(after(0), "a");
  EXPECT_EQ(after_a_stall(), "");
  EXPECT_THAT(findings, ::testing::HasSubstr(objection));
}

TEST_F(StalledJobs, GetAnUnusedNodeIfTheirRoomWasBesideOtherWork) {
  state.nodes["a"] = {.cpus = 4, .cpus_in_use = 1, .is_busy = true, .traits = "plain"};
  EXPECT_EQ(after_a_stall(), "b");
}

TEST_F(StalledJobs, AreNotThoseThatWaitBehindAnotherOrWhoseArrayAdvances) {
  state.pending[0].copies = 3;
  EXPECT_EQ(after(0), "a");
  EXPECT_EQ(after(10), "");
  state.pending[0].copies = 2;
  EXPECT_EQ(after(500), "");

  state.pending[0].is_outranked = true;
  state.pending.insert(state.pending.begin(),
                       {.id = "0", .components = {{{.least_nodes = 12, .exclusive = true}}}});
  state.nodes["b"] = {.cpus = 4, .cpus_in_use = 4, .is_busy = true};
  EXPECT_EQ(after_a_stall(), "");
  EXPECT_THAT(notes, ::testing::IsEmpty());
}

}  // namespace
}  // namespace evenkeel::testing
