#include "report/views.h"

#include <fmt/core.h>

#include "model/words.h"
#include "support/cluster_builder.h"
#include "support/dumps.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

report::Document view_of(const Planned& planned, const Policy& policy) {
  return report::plan_view(PlanningContext(planned.cluster, policy), planned.plan);
}

TEST(TheTextPlan, GivesTheVerdictThenLoadsThenMovesWithReasons) {
  const Policy policy{.resources = {"cpu"}};
  const Planned planned(ClusterBuilder("ab").app("big", "a", 40).app("rock", "a", 40).fixed(), policy);
  EXPECT_EQ(report::as_text(view_of(planned, policy), false),
            R"(Plan for test: 1 move in 1 wave; spread in points: cpu 80 → 0
Test, 2 nodes, 2 workloads. Loads are requests.
1 move; no plan has fewer than 1.

Load
  node  cpu before       after
  a     ████████░░  80%  ████░░░░░░  40%
  b     ░░░░░░░░░░   0%  ████░░░░░░  40%

Actions
  wave  action                reason
  1     move    big-0  a → b  evens out cpu: 80% against 0%
)");
}

TEST(TheTextPlan, SummarisesALargeClusterByPool) {
  Dump dump;
  for (int node = 0; node < 300; ++node)
    dump.node(fmt::format("n{}", node), fmt::format("pool: p{}", node % 2));
  const Policy policy{.group_by = "pool"};
  const std::string text =
      report::as_text(view_of(Planned(dump.pod("web-0", "n7").read(), policy), policy), false);
  EXPECT_THAT(text, AllOf(HasSubstr("pool=p1  150    0% to 6%"), HasSubstr("n7 ")));
  EXPECT_LT(std::ranges::count(text, '\n'), 30);
}

TEST(NamesFromTheCluster, StayTextInEveryView) {
  const std::string right_to_left{'\xE2', '\x80', '\xAE'};
  const std::string name = "<script>\x1b[2J|*[x](y)\n" + right_to_left;
  const Policy policy{.drain = {"a"}};
  Cluster cluster = ClusterBuilder("ab").app(name, "a", 10).app(name + "2", "a", 10).fixed().build();
  cluster.name = name;
  cluster.nodes[NodeId{1}].name += name;
  const report::Document document = view_of(Planned(cluster, policy), policy);
  const auto adds_no_violation =
      AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr(right_to_left)), HasSubstr("x1b"));
  EXPECT_THAT(report::as_text(document, false), adds_no_violation);
  EXPECT_THAT(report::as_html(document),
              AllOf(adds_no_violation, Not(HasSubstr("<script")), Not(HasSubstr("http:"))));
  EXPECT_THAT(report::as_markdown(document),
              AllOf(adds_no_violation, Not(HasSubstr("<script")), HasSubstr(R"(\|\*\[x\])")));
}

TEST(Words, WriteNumbersAndListsForPeople) {
  EXPECT_EQ(count_of(1'234'567, "move"), "1,234,567 moves");
  EXPECT_EQ(points(100 * kPoint), "100");
  EXPECT_EQ(amount_text(Amount{3} << 29, Unit::kBytes), "1.5 GiB");
  EXPECT_EQ(some_of({"a", "b", "c", "d"}), "a, b, c and d");
  EXPECT_EQ(some_of({"a", "b", "c", "d", "e"}), "a, b, c and 2 more");
}

}  // namespace
}  // namespace evenkeel::testing
