#include "service/binding.h"

#include <gmock/gmock.h>

#include "support/dumps.h"

namespace evenkeel::testing {
namespace {

using ::testing::HasSubstr;

/// Nodes a and b use what is given, and every waiting pod asks to be placed. Gives a letter for each, by
/// name.
std::string bindings(const Dump& dump, Reading a, Reading b, const std::string& resource = "",
                     std::string* refusals = nullptr) {
  platform::Queue queue{dump.read()};
  queue.cluster.nodes[NodeId{0}].own_use = a;
  queue.cluster.nodes[NodeId{1}].own_use = b;
  for (const Workload& pod : queue.cluster.workloads) {
    if (!pod.node) queue.entries.push_back({pod.name, resource});
  }
  std::vector<service::Binding> found = service::find_bindings(std::move(queue), {});
  std::ranges::sort(found, {}, &service::Binding::workload);
  std::string letters;
  for (const service::Binding& binding : found) {
    letters += binding.node.empty() ? "." : binding.node;
    if (refusals != nullptr) *refusals += binding.refusal;
  }
  return letters;
}

Dump two_nodes() { return Dump().node("a").node("b"); }

TEST(Bindings, GoesByUseAndByTheResourceThatMatters) {
  const Dump dump =
      two_nodes().pod("x-0", "", "containers: [{resources: {requests: {cpu: 1, memory: 4Gi}}}]");
  const Reading busy{8000, 0};
  const Reading full{0, Amount{40} << 30};
  EXPECT_EQ(bindings(dump, busy, full, "cpu"), "b");
  EXPECT_EQ(bindings(dump, busy, full, "memory"), "a");
}

TEST(Bindings, KeepsToTheSelectedNodes) {
  for (const std::string node : {"a", "b"}) {
    const platform::Queue queue{two_nodes().pod("x-0", "").read(), {{"default/x-0"}}};
    EXPECT_EQ(service::find_bindings(queue, {.selector = "host=" + node}).at(0).node, node);
  }
}

TEST(Bindings, ABatchKeepsItsOwnSpreadAgainstTheLoad) {
  Dump dump = two_nodes();
  for (const char* name : {"x-0", "x-1", "x-2", "x-3"}) {
    dump.pod(name, "",
             "topologySpreadConstraints: [{maxSkew: 1, topologyKey: host, labelSelector: {matchLabels: {app: "
             "x}}}]");
  }
  EXPECT_EQ(std::ranges::count(bindings(dump, {8000, 0}, {}), 'a'), 2);
}

TEST(Bindings, TheHigherPriorityGetsTheLastRoomAndNothingIsMovedForTheRest) {
  const std::string nine = "containers: [{resources: {requests: {cpu: 9}}}]";
  std::string why;
  EXPECT_EQ(
      bindings(
          two_nodes().pod("old-0", "a", nine).pod("x-0", "", nine).pod("y-0", "", "priority: 1, " + nine), {},
          {}, "", &why),
      ".b");
  EXPECT_THAT(why, HasSubstr("not enough cpu"));
  EXPECT_EQ(bindings(two_nodes().pod("x-0", "", "volumes: [{persistentVolumeClaim: {claimName: new}}]"), {},
                     {}, "", &why),
            ".");
  EXPECT_THAT(why, HasSubstr("cannot judge"));
}

}  // namespace
}  // namespace evenkeel::testing
