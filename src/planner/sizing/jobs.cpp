#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "model/jobs/allocator.h"
#include "model/words.h"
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
      if (booked == 0) fate.reason = why_unmet(cluster_.profile_of(id));
      if (booked == 0) sizing_.unmet.push_back(id);
      if (awaits_a_node) sizing_.provided_for.push_back(id);
    }
  }

 private:
  /// Says which nodes are not on offer to any job, and why. The text is empty if all are.
  [[nodiscard]] std::string withheld_nodes() const {
    std::vector<std::string> causes;
    std::vector<NodeId> unusable;
    for (const PoolSizing& pool : sizing_.pools) {
      std::int64_t usable = 0;
      for (const Member& member : pool.members) {
        usable += member.tier == Tier::kOutOfPlay ? 0 : 1;
        if (member.tier == Tier::kOutOfPlay) unusable.push_back(member.node);
      }
      if (pool.most < usable)
        causes.push_back(
            fmt::format("pool {} may have only {} open", pool.pool->name, count_of(pool.most, "node")));
    }
    if (!unusable.empty())
      causes.push_back(some_of(names_of(cluster_, unusable)) + " cannot be brought in now");
    return join(causes, ", and ");
  }

  [[nodiscard]] std::string why_unmet(const Profile& profile) {
    if (why_unmet_.empty()) {
      const std::string withheld = withheld_nodes();
      why_unmet_ = withheld.empty() ? "no nodes have room for it, even if all were woken"
                                    : "the nodes that may be woken have no room for it; " + withheld;
      for (const ResourceId id : cluster_.resources.ids())
        exists_.add(id <= kMemory || std::ranges::any_of(cluster_.nodes, [&](const Node& node) {
                      return node.capacity[id] > 0;
                    }));
    }
    for (const Request& request : profile.requests) {
      if (!exists_[request.resource]) return "no node has any " + cluster_.resources[request.resource].name;
    }
    return why_unmet_;
  }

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
  /// These are filled for the first job that is unmet. The second says whether any node has each resource.
  std::string why_unmet_;
  Table<ResourceId, bool> exists_;
};

}  // namespace

void book_jobs(const PlanningContext& context, const std::vector<WorkloadId>& jobs, Sizing& sizing) {
  if (!jobs.empty()) JobBooking(context, sizing).run(jobs);
}

}  // namespace evenkeel::planner
