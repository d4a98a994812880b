#include <gmock/gmock.h>

#include "base/error.h"
#include "base/host_list.h"
#include "io/os/files.h"
#include "model/step.h"
#include "platforms/slurm/state.h"
#include "support/cluster_builder.h"

namespace evenkeel::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Cluster lowered(slurm::Records records, std::int64_t now) {
  return batch::lower(slurm::state_of(std::move(records)), slurm::kNaming, now);
}

Cluster recorded(const std::string& version, const std::string& name) {
  const auto file = [&](const char* own) {
    return io::read_file(std::string(EVENKEEL_TESTS "/platforms/slurm/") + version + "/" + name + own);
  };
  return lowered({.nodes = slurm::parse_nodes(file("/scontrol_nodes.txt")),
                  .jobs = slurm::parse_jobs(file("/squeue.txt"), file("/scontrol_jobs.txt"))},
                 0);
}

std::string node_line(const std::string& name, const std::string& state, const std::string& more = "") {
  return "NodeName=" + name + " CPUAlloc=0 CPUTot=4 RealMemory=8000 State=" + state + " Partitions=main " +
         more + "\n";
}

/// What a pool that stops idle nodes at once would do.
std::vector<std::string> steps(const Cluster& cluster) {
  const Planned planned(cluster, {.pools = {{.name = "p", .idle_time = 0, .power_off = true}}});
  std::vector<std::string> all;
  for (const Action& action : planned.plan.actions) all.push_back(describe(step_of(cluster, action)));
  return all;
}

TEST(SlurmRecordings, ReadTheSameOnBothVersions) {
  for (const char* version : {"22.05.8", "25.11.7"}) {
    EXPECT_THAT(steps(recorded(version, "plain-draining")),
                ElementsAre("close n4", "power-off n4", "power-off n3"));
    const Cluster pending = recorded(version, "pending-all_off");
    std::vector<std::string> held;
    for (const Workload& job : pending.workloads) {
      if (!pending.profiles[job.profile].protections.empty()) held.push_back(job.name);
    }
    EXPECT_THAT(held, ElementsAre("job/10", "job/11", "job/5", "job/6", "job/7"));
    EXPECT_THAT(steps(pending), ::testing::UnorderedElementsAre("open n1", "open n2", "open n3", "open n4"));
    const Cluster saving = recorded(version, "auto-configuring");
    EXPECT_THAT(steps(saving), IsEmpty());
    EXPECT_THAT(saving.notes, ElementsAre(HasSubstr("own power saving")));
    EXPECT_EQ(saving.nodes[NodeId{1}].closure, Closure{"drained (admin: bad disk)"});
  }
}

TEST(SlurmNodes, InAStateThatIsNotKnownOrWithAStaleReasonOfOursAreNotOurs) {
  const std::string nodes = node_line("a", "IDLE+FUTURISTIC") +
                            node_line("b", "DOWN", "Reason=evenkeel: spare") +
                            node_line("c", "IDLE+COMPLETING") +
                            node_line("d", "IDLE+DRAIN", "Reason=evenkeel keeps killing this: bad DIMM");
  EXPECT_THAT(steps(lowered({.nodes = slurm::parse_nodes(nodes)}, 0)), IsEmpty());
  EXPECT_THROW(static_cast<void>(slurm::parse_nodes("")), InputError);
}

TEST(SlurmJobs, WakeOnlyNodesWithTheirFeaturesGresAndMemory) {
  const std::string spare = " Reason=evenkeel: spare";
  const auto nodes = slurm::parse_nodes(
      node_line("a", "IDLE+DRAIN", "AvailableFeatures=old" + spare) +
      node_line("b", "IDLE+DRAIN", "AvailableFeatures=new,ib Gres=gpu:t4:1(S:0)" + spare) +
      node_line("c", "IDLE+DRAIN", "AvailableFeatures=new Gres=gpu:a100:2(S:0-1)" + spare));
  const auto opened = [&](const std::string& job, const std::string& details = "") {
    std::string names;
    for (const std::string& step :
         steps(lowered({.nodes = nodes, .jobs = slurm::parse_jobs(job + "||1||Resources", details)}, 0))) {
      if (step.starts_with("open")) names += step.back();
    }
    return names;
  };
  EXPECT_EQ(opened("1|PENDING|main|1|1|1G|(fast|new)&ib|N/A"), "b");
  EXPECT_EQ(opened("1|PENDING|main|1|1|1G|(null)|gres/gpu:2"), "c");
  EXPECT_EQ(opened("1|PENDING|main|1|1|1G|(null)|gres:gpu:t4"), "b");
  EXPECT_EQ(opened("1|PENDING|other|1|1|1G|(null)|N/A"), "");
  EXPECT_EQ(opened("1_[1-9%3]|PENDING|main|1|2|3G|(null)|N/A"), "ab");
  EXPECT_EQ(opened("1_[1-9%3]|PENDING|main|1|2|3G|(null)|N/A", "JobId=1 MinMemoryCPU=3G"), "abc");
  EXPECT_EQ(opened("1|PENDING|main|1|1|1G|(null)|N/A", "JobId=1 TresPerJob=gres:gpu:2"), "c");
  EXPECT_EQ(opened("1|PENDING|main|2|2|1G|ib*1|N/A"), "ab");
}

TEST(SlurmJobs, WakeTheNodesThatTheyNameOrHaveReserved) {
  const std::string spare = "Reason=evenkeel: spare : Not responding";
  slurm::Records records{.nodes = slurm::parse_nodes(node_line("a", "IDLE+DRAIN+RESERVED", spare) +
                                                     node_line("b", "IDLE+DRAIN", spare) +
                                                     node_line("c", "IDLE+DRAIN", spare) +
                                                     node_line("d", "IDLE+DRAIN", spare))};
  slurm::parse_reservations("ReservationName=r Nodes=a NodeCnt=1", records);
  const auto opened = [&](const std::string& job, const std::string& details) {
    records.jobs = slurm::parse_jobs(job, details);
    std::vector<std::string> all = steps(lowered(records, 0));
    std::erase_if(all, [](const std::string& step) { return !step.starts_with("open"); });
    return all;
  };
  EXPECT_THAT(opened("1|PENDING|main|2|2|1G|(null)|N/A|d|1||Resources", ""), ElementsAre("open b", "open d"));
  EXPECT_THAT(opened("1|PENDING|main|1|1|1G|(null)|N/A||1||Resources", "JobId=1 Reservation=r"),
              ElementsAre("open a"));
}

TEST(SlurmPartitions, ThatSavePowerKeepTheirNodes) {
  slurm::Records records{.nodes = slurm::parse_nodes(node_line("a", "IDLE"))};
  slurm::parse_partitions("PartitionName=main SuspendTimeout=GLOBAL SuspendTime=GLOBAL", records);
  EXPECT_THAT(steps(lowered(records, 0)), ElementsAre("close a", "power-off a"));
  slurm::parse_partitions("PartitionName=main SuspendTimeout=GLOBAL SuspendTime=600", records);
  EXPECT_THAT(steps(lowered(records, 0)), IsEmpty());
}

TEST(SlurmHostLists, ExpandWithTheirPadding) {
  EXPECT_THAT(expand_hosts("n[08-10,3],m,r[1-2]x[0]"),
              ElementsAre("n08", "n09", "n10", "n3", "m", "r1x0", "r2x0"));
  for (const char* list : {"n[1", "n[2-1]", "n[]", "n[0-999999999]", "[0-999][0-999]"}) {
    EXPECT_THROW(static_cast<void>(expand_hosts(list)), InputError) << list;
  }
}

}  // namespace
}  // namespace evenkeel::testing
