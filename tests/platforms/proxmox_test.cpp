#include <fmt/core.h>

#include "model/planning_context.h"
#include "support/cluster_builder.h"
#include "support/dumps.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

std::string host(const std::string& name, int used, const std::string& more = "maxcpu: 16") {
  return fmt::format("type: node, node: {}, status: online, cpu: 0, maxmem: 100, mem: {}, {}", name, used,
                     more);
}

std::string guest(int number, const std::string& node, const std::string& more,
                  const std::string& kind = "type: qemu, status: running") {
  return fmt::format("{}, vmid: {}, node: {}, maxcpu: 8, cpu: 0.25, maxmem: 60, mem: 10, {}", kind, number,
                     node, more);
}

Policy mending_guests() { return {.goal = Goal::kMend}; }

TEST(ProxmoxGuests, CountWhatTheyHoldOnTheHostAndLeaveTheRestToIt) {
  const Cluster cluster = Dump()
                              .object(host("a", 45))
                              .object(guest(1, "a", "memhost: 30"))
                              .object(guest(2, "a", "memhost: 0"))
                              .read();
  EXPECT_EQ(cluster.workloads[WorkloadId{0}].measured, (Reading{2000, 30}));
  EXPECT_EQ(cluster.workloads[WorkloadId{1}].measured, (Reading{2000, 10}));
  EXPECT_EQ(cluster.nodes[NodeId{0}].own_use.value_or(Reading{})[1], 5);
  EXPECT_THAT(cluster.gaps, Contains(HasSubstr("local disks")));
}

TEST(ProxmoxGuests, AreHeldByLocksTagsAndTheirState) {
  const auto hold = [](const std::string& more, const std::string& kind = "type: qemu, status: running") {
    const Cluster cluster = Dump().object(host("a", 10)).object(guest(1, "a", more, kind)).read();
    return describe(PlanningContext(cluster, {}).holds(WorkloadId{0}, NodeId{0}));
  };
  EXPECT_EQ(hold("hastate: started"), "");
  EXPECT_EQ(hold("lock: backup"), "locked");
  EXPECT_EQ(hold("tags: 'prod;PLB_IGNORE_x'"), "tagged plb_ignore");
  EXPECT_EQ(hold("hastate: migrate"), "HA is busy with it");
  EXPECT_EQ(hold("template: 1", "type: qemu, status: stopped"), "template");
  EXPECT_THAT(hold("", "type: qemu, status: stopped"), HasSubstr("--allow stopped"));
  EXPECT_THAT(hold("", "type: lxc, status: running"), HasSubstr("--allow downtime"));
}

TEST(ProxmoxMaintenance, DrainsOnlyToANodeWithEnoughThreadsThatIsUp) {
  Dump dump =
      Dump().object(host("a", 10, "maxcpu: 16, hastate: maintenance")).object(host("b", 0, "maxcpu: 4"));
  dump.object(host("c", 50)).object("type: node, node: d, status: offline").object(guest(1, "a", ""));
  EXPECT_THAT(Planned(dump.read(), mending_guests()).moves(), ElementsAre("1 qemu/1 a>c"));
}

TEST(ProxmoxTags, PinGroupAndSeparateGuests) {
  const auto moves = [](const std::string& first, const std::string& second_node, const std::string& second) {
    const Dump hosts = Dump().object(host("A", 30)).object(host("B", 30));
    return Planned(Dump(hosts).object(guest(1, "A", first)).object(guest(2, second_node, second)).read(),
                   mending_guests())
        .moves();
  };
  EXPECT_THAT(moves("tags: plb_pin_b", "A", "tags: 'plb_pin_a plb_pin_b'"), ElementsAre("1 qemu/1 A>B"));
  EXPECT_THAT(moves("tags: plb_affinity_x", "B", "tags: 'db,plb_affinity_x', lock: backup"),
              ElementsAre("1 qemu/1 A>B"));
  EXPECT_THAT(moves("tags: plb_anti_affinity_x", "A", "tags: plb_anti_affinity_x, lock: backup"),
              ElementsAre("1 qemu/1 A>B"));
  EXPECT_THAT(moves("tags: plb_anti_affinity_x", "A", "tags: plb_anti_affinity_y"), IsEmpty());
  EXPECT_THAT(moves("tags: plb_pin_gone", "A", ""), IsEmpty());
}

TEST(ProxmoxPacking, NeedsRoomForConfiguredMemoryToo) {
  const Dump dump =
      Dump().object(host("a", 10)).object(host("b", 10)).object(guest(1, "a", "")).object(guest(2, "b", ""));
  EXPECT_THAT(Planned(dump.read(), {.goal = Goal::kPack}).moves(), IsEmpty());
  EXPECT_THAT(Planned(dump.read(), {.goal = Goal::kMend, .drain = {"a"}}).moves(), SizeIs(1));
  EXPECT_THAT(Planned(dump.read(), {.usage = Figure::kRequested, .drain = {"a"}}).moves(), SizeIs(1));
}

TEST(ProxmoxDumps, ReadAlikeWithOrWithoutTheWrapperAndWithQuotedNumbers) {
  const std::string rows =
      R"([{"id":"node/a","type":"node","node":"a","status":"online","maxcpu":"4","maxmem":9,"cpu":0,"mem":"3"},
                               {"id":"storage/a/x","type":"storage","node":"a"}])";
  const Cluster bare = read_text(rows);
  EXPECT_TRUE(bare == read_text(R"({"data":)" + rows + "}"));
  EXPECT_EQ(bare.nodes[NodeId{0}].capacity[kCpu], 4000);
}

}  // namespace
}  // namespace evenkeel::testing
