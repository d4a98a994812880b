#include "planner/explain/failover.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "planner/problem/survival.h"

namespace evenkeel::planner {
namespace {

class FailoverReporter {
 public:
  FailoverReporter(const ProblemMapping& mapping, search::Placement& placement)
      : mapping_(mapping),
        context_(mapping.context()),
        cluster_(mapping.cluster()),
        placement_(placement),
        survival_(mapping, Survival::room_for(context_)),
        positions_(mapping.positions(placement.bins())),
        is_listed_(cluster_.workloads.size()) {}

  FailoverReport run() {
    add_lost_quorums();
    search::Work work = 0;
    for (const auto& [at, item] : survival_.losses(placement_, work).list) {
      const Failure& failure = survival_.failures()[at];
      irreplaceable_.insert(failure.begin(), failure.end());
      for (const WorkloadId id : mapping_.members(item)) {
        if (!is_listed_[id] && positions_[id] && needs_failover_room(cluster_.profile_of(id)))
          add(id, failure, cause_of(item, failure));
      }
    }
    FailoverReport report{{irreplaceable_.begin(), irreplaceable_.end()}};
    for (const WorkloadId id : positions_.ids()) {
      const Profile& profile = cluster_.profile_of(id);
      const Boxed<Failover>& failover = profile.failover;
      const std::optional<NodeId> node = positions_[id];
      if (!failover || !node || !profile.occupies() || !context_.role(*node).pool) continue;
      if (failover->needs_room && !failover->examined) ++report.unexamined;
      if (!is_listed_[id] && !failover->unmanaged.empty()) add(id, {}, failover->unmanaged);
    }
    for (auto& [key, workloads] : groups_) {
      std::ranges::sort(workloads);
      report.casualties.push_back({key.second, key.first, std::move(workloads)});
    }
    // What goes wrong by surprise comes before what nobody has asked to be restarted.
    std::ranges::stable_partition(report.casualties,
                                  [](const Casualties& own) { return !own.failure.empty(); });
    return report;
  }

 private:
  void add(WorkloadId id, const Failure& failure, const std::string& cause) {
    is_listed_[id] = true;
    groups_[{failure, cause}].push_back(id);
  }

  void add_lost_quorums() {
    const std::optional<std::int64_t> spare = cluster_.failover_votes;
    if (!spare) return;
    Table<NodeId, std::vector<WorkloadId>> managed(cluster_.nodes.size());
    for (const WorkloadId id : positions_.ids()) {
      const Profile& profile = cluster_.profile_of(id);
      const std::optional<NodeId> node = positions_[id];
      if (node && profile.occupies() && profile.failover && profile.failover->unmanaged.empty())
        managed[*node].push_back(id);
    }
    for (const Failure& failure : survival_.failures()) {
      std::int64_t votes = 0;
      for (const NodeId node : failure) votes += cluster_.nodes[node].votes;
      if (votes <= *spare) continue;
      // Without quorum the remaining nodes reset themselves, so their work stops too.
      for (auto& workloads : managed) {
        for (const WorkloadId id : std::exchange(workloads, {})) add(id, failure, "the cluster loses quorum");
      }
      if (!groups_.empty()) irreplaceable_.insert(failure.begin(), failure.end());
    }
  }

  /// Names the filter that rules out the last open node, if the filters leave none.
  [[nodiscard]] std::string cause_of(Item item, const Failure& failure) const {
    std::vector<NodeId> left = context_.pools()[context_.role(failure.front()).pool.value_or(0)].open;
    std::erase_if(left, [&](NodeId id) { return std::ranges::binary_search(failure, id); });
    if (left.empty()) return "no open node is left";
    for (const FilterId id : survival_.filters_after(failure, item)) {
      const Filter& filter = cluster_.filters[id];
      std::erase_if(left, [&](NodeId node) { return !filter.allowed[node]; });
      if (left.empty()) return "no node is left that suits its " + filter.words;
    }
    return "no node that is left has room under its rules";
  }

  const ProblemMapping& mapping_;
  const PlanningContext& context_;
  const Cluster& cluster_;
  search::Placement& placement_;
  Survival survival_;
  Positions positions_;
  Table<WorkloadId, bool> is_listed_;
  std::set<NodeId> irreplaceable_;
  std::map<std::pair<Failure, std::string>, std::vector<WorkloadId>> groups_;
};

}  // namespace

FailoverReport report_failover(const ProblemMapping& mapping, search::Placement& placement) {
  return FailoverReporter(mapping, placement).run();
}

}  // namespace evenkeel::planner
