#include "service/sources/observation.h"

#include <cmath>
#include <set>

namespace evenkeel::service {
namespace {

/// Each round that finds a move ruled out brings new candidates, and those may be ruled out in turn.
constexpr int kMostLooks = 12;

}  // namespace

std::vector<Step> steps_for_failover(const Cluster& cluster) {
  std::vector<Step> steps;
  for (const Workload& workload : cluster.workloads) {
    const Boxed<Failover>& failover = cluster.profiles[workload.profile].failover;
    if (failover && failover->needs_room && !failover->examined) steps.push_back({.workload = workload.name});
  }
  return steps;
}

Observer::Observer(platform::Platform& platform, Policy policy, double now,
                   std::function<void(Cluster&)> amend)
    : platform_(&platform), policy_(std::move(policy)), now_(now), amend_(std::move(amend)) {
  Cluster cluster = platform.observe();
  if (policy_.cooldown > 0) history_ = platform::history_of(platform);
  adopt(std::move(cluster));
}

void Observer::adopt(Cluster cluster) {
  cluster_ = std::move(cluster);
  impose(policy_.house, cluster_);
  if (policy_.cooldown > 0) cool_down(cluster_, history_, std::llround(now_), policy_.cooldown);
  if (amend_) amend_(cluster_);
}

bool Observer::fetch_details(const std::vector<Step>& steps) {
  auto closer = platform::with_details(*platform_, steps);
  if (closer) adopt(std::move(*closer));
  return closer.has_value();
}

Plan Observer::plan(const Policy& policy, const Planner& planner) {
  std::set<std::string> examined;
  if (policy.survive != Survive::kNone && lacks_details()) {
    const std::vector<Step> steps = steps_for_failover(cluster_);
    fetch_details(steps);
    for (const Step& step : steps) examined.insert(step.workload);
  }
  for (int looks = 0;; ++looks) {
    if (looks == kMostLooks) {
      std::vector<std::string> unexamined;
      for (const Workload& workload : cluster_.workloads) {
        if (!examined.contains(workload.name)) unexamined.push_back(workload.name);
      }
      protect(cluster_, unexamined,
              {ProtectionKind::kNever, "not examined, since too many others could not move; plan again"});
    }
    Plan plan = planner(PlanningContext(cluster_, policy));
    std::vector<Step> steps;
    for (const Action& action : plan.actions)
      examined.insert(steps.emplace_back(step_of(cluster_, action)).workload);
    if (looks == kMostLooks || !fetch_details(steps)) return plan;
  }
}

}  // namespace evenkeel::service
