#include <algorithm>
#include <tuple>
#include <vector>

#include "model/jobs/allocator.h"
#include "planner/sizing/sizing.h"

namespace evenkeel::planner {
namespace {

class JobBooking {
 public:
  JobBooking(const PlanningContext& context, Sizing& sizing) : cluster_(context.cluster()), sizing_(sizing) {
    NodeSet pooled(cluster_.nodes.size());
    std::vector<std::tuple<std::int64_t, std::size_t, std::size_t>> ranked;
    for (std::size_t group = 0; group < sizing.pools.size(); ++group) {
      const PoolSizing& pool = sizing.pools[group];
      places_.push_back(pool.room());
      for (std::size_t at = 0; at < pool.members.size(); ++at) {
        pooled[pool.members[at].node] = true;
        if (pool.members[at].tier != Tier::kOutOfPlay) ranked.emplace_back(pool.members[at].rank, group, at);
      }
    }
    std::ranges::sort(ranked);
    for (const auto& [rank, group, at] : ranked) {
      const Member& member = sizing.pools[group].members[at];
      hosts_.push_back({member.node, readiness_of(member), group, !member.exists});
      members_.push_back(at);
    }
    // No pool can close these, so work that they take lets a pool's nodes stay idle.
    for (const NodeId id : pooled.ids()) {
      if (!pooled[id] && !context.role(id).closed) hosts_.push_back({id, Allocator::Readiness::kInUse});
    }
  }

  void run(const std::vector<WorkloadId>& jobs) {
    Allocator allocator(cluster_, hosts_, places_);
    for (const WorkloadId id : jobs) {
      const JobRequest& job = cluster_.profile_of(id).job;
      bool awaits_a_node = false;
      std::int64_t booked = 0;
      Fate& fate = sizing_.job_fates.emplace_back(Fate{id});
      for (; booked < job.copies; ++booked) {
        const std::vector<Allocator::Grant> grants = allocator.allocate(job);
        if (grants.empty()) break;
        const std::size_t first = grants.front().host;
        const bool exists =
            first >= members_.size() || sizing_.pools[hosts_[first].group].members[members_[first]].exists;
        if (booked == 0 && exists) fate.node = hosts_[first].node;
        for (const Allocator::Grant& grant : grants) awaits_a_node = keep(grant, job) || awaits_a_node;
      }
      fate.reason = awaits_a_node ? "fits once its nodes are open" : "fits now";
      if (booked == 0) fate.reason = "no nodes have room for it, even if all were woken";
      if (booked == 0) sizing_.unmet.push_back(id);
      if (awaits_a_node) sizing_.provided_for.push_back(id);
    }
  }

 private:
  static Allocator::Readiness readiness_of(const Member& member) {
    using enum Allocator::Readiness;
    if (member.tier == Tier::kOpen) return member.residents > 0 ? kInUse : kIdle;
    if (member.tier == Tier::kClosed) return kClosed;
    if (member.tier == Tier::kBooting) return kComing;
    return member.tier == Tier::kOff ? kOff : kNew;
  }

  /// Returns whether the node has yet to open.
  bool keep(const Allocator::Grant& grant, const JobRequest& job) {
    if (grant.host >= members_.size()) return false;
    PoolSizing& pool = sizing_.pools[hosts_[grant.host].group];
    Member& member = pool.members[members_[grant.host]];
    member.cause = job.notice.empty() ? kBooked : "a job has not started on the nodes that were open for it";
    if (!member.wanted) pool.add(members_[grant.host], member.cause);
    ++member.bookings;
    for (const ResourceId resource : {kCpu, kMemory}) {
      member.load.at(index(resource)) += grant.amounts[resource];
      member.booked.at(index(resource)) += grant.amounts[resource];
    }
    return member.tier != Tier::kOpen;
  }

  const Cluster& cluster_;
  Sizing& sizing_;
  std::vector<Allocator::Host> hosts_;
  /// For the hosts that are in a pool, which come first, their positions among its members.
  std::vector<std::size_t> members_;
  std::vector<std::int64_t> places_;
};

}  // namespace

void book_jobs(const PlanningContext& context, const std::vector<WorkloadId>& jobs, Sizing& sizing) {
  if (!jobs.empty()) JobBooking(context, sizing).run(jobs);
}

}  // namespace evenkeel::planner
