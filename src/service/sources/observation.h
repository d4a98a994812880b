#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "model/planning_context.h"
#include "platform/platform.h"

/// Observes a live platform for planning, and fetches the details that a plan turns out to need.
namespace evenkeel::service {

/// Returns a plan that has passed the checker.
using Planner = std::function<Plan(const PlanningContext&)>;

/// What makes a platform fetch the details that it takes to judge failures.
[[nodiscard]] std::vector<Step> steps_for_failover(const Cluster& cluster);

/// Looks at a platform as a plan must see it: under the house rules, and with recent movers held.
class Observer {
 public:
  /// `now` is in Unix seconds. `amend` has the last word on each cluster.
  Observer(platform::Platform& platform, Policy policy, double now, std::function<void(Cluster&)> amend = {});

  [[nodiscard]] const Cluster& cluster() const { return cluster_; }
  [[nodiscard]] bool lacks_details() const { return platform_->details() != nullptr; }
  /// Edits the present cluster, and each later one in place of `amend`.
  void keep_editing(std::function<void(Cluster&)> edit) {
    amend_ = std::move(edit);
    amend_(cluster_);
  }
  /// Has the platform fetch what it left out about these steps. Returns whether that changed the cluster.
  bool fetch_details(const std::vector<Step>& steps);
  /// Returns a plan for cluster(), none of whose moves rests on details that were not fetched.
  [[nodiscard]] Plan plan(const Policy& policy, const Planner& planner);
  /// Gives up the cluster, which saves copying a large one.
  [[nodiscard]] Cluster take() && { return std::move(cluster_); }

 private:
  void adopt(Cluster cluster);

  platform::Platform* platform_;
  Policy policy_;
  double now_;
  std::function<void(Cluster&)> amend_;
  History history_;
  Cluster cluster_;
};

}  // namespace evenkeel::service
