// The fields here are those that Slurm 22.05 prints for the options in each comment.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "formats/job_request_json.h"
#include "io/json/json_writer.h"
#include "platforms/slurm/state.h"
#include "support/cluster_builder.h"

namespace evenkeel::testing {
namespace {

class SlurmRequests : public ::testing::Test {
 protected:
  /// Adds a node that evenkeel has closed. The first of two equal keys counts.
  void node(char name, const std::string& keys) {
    nodes += fmt::format(
        "NodeName={} {} CPUAlloc=0 CPUTot=4 RealMemory=16000 Partitions=main State=IDLE+DRAIN "
        "Reason=evenkeel: spare\n",
        name, keys);
  }

  struct Job {
    std::string id = "1";
    std::string partitions = "main";
    int cpus = 1;
    std::string memory = "500M";
    std::string features = "(null)";
    std::string gres = "N/A";
    std::string reason = "Resources";
    std::string head = "JobId=1";
    std::string fields;
  };

  Cluster lowered(const std::vector<Job>& jobs) {
    std::string queue;
    std::string details;
    for (const Job& job : jobs) {
      // The count of nodes here is only Slurm's guess.
      queue += fmt::format("{}|PENDING|{}|7|{}|{}|{}|{}||1||{}\n", job.id, job.partitions, job.cpus,
                           job.memory, job.features, job.gres, job.reason);
      details += fmt::format("{} JobName=my NumTasks=99 UserId=u(1) {} TRES=cpu=1,node=1 MinMemoryCPU={}\n",
                             job.head, job.fields, job.memory);
    }
    records.nodes = slurm::parse_nodes(nodes);
    records.jobs = slurm::parse_jobs(queue, details);
    return batch::lower(slurm::state_of(records), slurm::kNaming, 0);
  }

  /// The names of the nodes that a pool would open, in order.
  std::string opened(const std::vector<Job>& jobs) {
    const Cluster cluster = lowered(jobs);
    const Planned planned(cluster, {.pools = {{.name = "p", .power_off = true}}});
    std::string names;
    for (const Action& action : planned.plan.actions) {
      if (action.kind == ActionKind::kOpen) names += cluster.nodes[action.node].name;
    }
    std::ranges::sort(names);
    return names;
  }
  std::string opened_for(const Job& job) { return opened({job}); }

  std::string nodes;
  slurm::Records records;
};

TEST_F(SlurmRequests, AJobThatWouldDelayAnEarlierOneWakesNothing) {
  node('a', "CPUAlloc=4 State=ALLOCATED");
  node('b', "");
  records.now = 1'767'571'200;
  const auto held_with = [&](const std::string& limit, const std::string& end) {
    records.nodes = slurm::parse_nodes(nodes);
    records.nodes["a"].reason.clear();
    records.jobs = slurm::parse_jobs(
        "1|RUNNING|main|1|4|1M|(null)|N/A||9|a|None\n2|PENDING|main|2|8|1M|(null)|N/A||8||Resources\n"
        "3|PENDING|main|1|1|1M|(null)|N/A||7||Priority\n",
        fmt::format("JobId=1 JobName=a UserId=u EndTime={}\nJobId=3 JobName=c UserId=u TimeLimit={}\n", end,
                    limit));
    return !slurm::state_of(records).pending.back().hold.empty();
  };
  EXPECT_TRUE(held_with("9-00:00:00", "1767830400"));
  EXPECT_FALSE(held_with("01:00:00", "1767830400"));
  EXPECT_FALSE(held_with("9-00:00:00", "Unknown"));
}

TEST_F(SlurmRequests, TasksSpreadOverNodesOfAnySizes) {
  node('a', "");
  node('b', "");
  node('c', "CPUTot=16");
  EXPECT_EQ(opened_for({.cpus = 24, .fields = "NumTasks=24"}), "abc");
  EXPECT_EQ(opened_for({.cpus = 25, .fields = "NumTasks=25"}), "");
  EXPECT_EQ(opened_for({.cpus = 7, .fields = "NumTasks=7"}), "c");
  // -N2 -n20, -N2 -n21, -n6 -c3, -n7 -c3, --mincpus=8
  EXPECT_EQ(opened_for({.cpus = 20, .fields = "NumNodes=2-2 NumTasks=20 TRES=cpu=20,node=2"}), "ac");
  EXPECT_EQ(opened_for({.cpus = 21, .fields = "NumNodes=2-2 NumTasks=21 TRES=cpu=21,node=2"}), "");
  EXPECT_EQ(opened_for({.cpus = 18, .fields = "NumTasks=6 CPUs/Task=3"}), "ac");
  EXPECT_EQ(opened_for({.cpus = 21, .fields = "NumTasks=7 CPUs/Task=3"}), "abc");
  EXPECT_EQ(opened_for({.fields = "MinCPUsNode=8"}), "c");
  // -n12 --ntasks-per-node=4
  EXPECT_EQ(opened_for({.cpus = 12, .fields = "NumTasks=12 NtasksPerN:B:S:C=4:0:*:*"}), "abc");
}

TEST_F(SlurmRequests, GresCountForTheNodeTheTaskOrTheJob) {
  node('a', "");
  node('b', "Gres=gpu:1g.5gb:2(S:0),scratch:200G");
  node('c', "Gres=gpu:a100:4,scratch:1T");
  EXPECT_EQ(opened_for({.fields = "NumTasks=1 TresPerJob=gres:gpu:6"}), "bc");
  EXPECT_EQ(opened_for({.fields = "TresPerJob=gres/gpu:0"}), "a");
  EXPECT_EQ(opened_for({.gres = "gres:gpu:0"}), "a");
  EXPECT_EQ(opened_for({.gres = "gres:gpu:1g.5gb"}), "b");
  EXPECT_EQ(opened_for({.gres = "gres:scratch:100g"}), "b");
  EXPECT_EQ(opened_for({.gres = "gres:scratch:1024G"}), "c");
  EXPECT_EQ(opened_for({.cpus = 2, .fields = "NumTasks=2 TresPerTask=gres:gpu:3"}), "");
  EXPECT_EQ(opened_for({.cpus = 3, .fields = "NumTasks=3 TresPerTask=gres:gpu:2"}), "bc");
  EXPECT_EQ(opened_for({.fields = "TresPerJob=gres:gpu:3 CpusPerTres=gres:gpu:2"}), "bc");
}

TEST_F(SlurmRequests, HardwareAndFeaturesChooseTheNodes) {
  node('a', "AvailableFeatures=rack1,old Sockets=4");
  node('b', "AvailableFeatures=rack2,old Sockets=1 CoresPerSocket=2 ThreadsPerCore=2");
  node('c', "AvailableFeatures=rack2,new TmpDisk=90000 Sockets=1 CoresPerSocket=4");
  const std::string two = "NumNodes=2-2 TRES=cpu=2,node=2";
  EXPECT_EQ(opened_for({.fields = "MinTmpDiskNode=50000M"}), "c");
  EXPECT_EQ(opened_for({.fields = "ReqB:S:C:T=0:0:*:2"}), "b");
  EXPECT_EQ(opened_for({.cpus = 2, .features = "[rack1|rack2]", .fields = two}), "bc");
  EXPECT_EQ(opened_for({.cpus = 2, .features = "rack1|rack2", .fields = two}), "ab");
  EXPECT_EQ(opened_for({.cpus = 2, .features = "old&[rack1|rack2]", .fields = two}), "");
  EXPECT_EQ(opened_for({.cpus = 2, .features = "[(old&rack2)*1&new*1]", .fields = two}), "bc");
  // -n4 --ntasks-per-core=1
  EXPECT_EQ(opened_for({.cpus = 4, .features = "rack2", .fields = "NumTasks=4 NtasksPerN:B:S:C=0:0:*:1"}),
            "c");
}

TEST_F(SlurmRequests, AJobRunsInOnePartitionThatAdmitsIt) {
  node('a', "Partitions=short");
  node('b', "Partitions=long");
  slurm::parse_partitions(
      "PartitionName=short MaxTime=00:10:00 DenyAccounts=guests\nPartitionName=long MaxTime=1-00:00:00",
      records);
  EXPECT_EQ(opened_for({.partitions = "short,long", .fields = "TimeLimit=00:05:00"}), "a");
  EXPECT_EQ(opened_for({.partitions = "short,long", .fields = "TimeLimit=01:00:00"}), "b");
  EXPECT_EQ(opened_for({.partitions = "short,long", .fields = "TimeLimit=01:00:00 TimeMin=00:09:00"}), "a");
  EXPECT_EQ(opened_for({.partitions = "short,long", .fields = "Account=guests"}), "b");
  EXPECT_EQ(opened_for(
                {.partitions = "short,long", .reason = "PartitionTimeLimit", .fields = "TimeLimit=01:00:00"}),
            "b");
  EXPECT_EQ(
      opened_for(
          {.partitions = "short,long", .reason = "PartitionTimeLimit", .fields = "TimeLimit=UNLIMITED"}),
      "");
  EXPECT_EQ(opened_for({.partitions = "short,long", .cpus = 8, .fields = "NumTasks=8"}), "");
}

TEST_F(SlurmRequests, AJobAvoidsNodesThatWillBeReservedBeforeItEnds) {
  node('a', "");
  node('b', "");
  records.now = 1000;
  slurm::parse_reservations("ReservationName=r StartTime=2000 EndTime=3000 Nodes=a", records);
  EXPECT_EQ(opened_for({.fields = "TimeLimit=00:10:00"}), "a");
  EXPECT_EQ(opened_for({.fields = "TimeLimit=01:00:00"}), "b");
}

TEST_F(SlurmRequests, ComponentsGetNodesOfTheirOwnOrNone) {
  node('a', "AvailableFeatures=big");
  node('b', "");
  const Job first{.id = "1+0", .head = "JobId=1 HetJobId=1 HetJobOffset=0"};
  Job second{.id = "1+1", .features = "big", .head = "JobId=2 HetJobId=1 HetJobOffset=1"};
  EXPECT_EQ(opened({first, second}), "ab");
  second.fields = "MinCPUsNode=5";
  EXPECT_EQ(opened({first, second}), "");
}

TEST_F(SlurmRequests, SurviveASnapshot) {
  node('a', "Gres=gpu:2");
  const Cluster cluster = lowered({{.id = "1_[1-5]",
                                    .features = "[a*1&b*1]",
                                    .gres = "gres:gpu:1",
                                    .fields = "OverSubscribe=NO NtasksPerN:B:S:C=2:0:*:* NumTasks=1"}});
  const JobRequest& job = cluster.profile_of(WorkloadId{0}).job;
  EXPECT_EQ(job.copies, 5);
  io::JsonParser parser;
  EXPECT_EQ(formats::read_job_request(parser.parse(io::compact(formats::job_request_json(job))), cluster),
            job);
}

}  // namespace
}  // namespace evenkeel::testing
