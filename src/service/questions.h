#pragma once

#include <functional>
#include <string>

#include "model/new_workload.h"
#include "model/questions/answers.h"
#include "planner/planner.h"
#include "service/sources/source.h"

/// The commands `fit` and `size`, which ask about a cluster and change nothing.
namespace evenkeel::service {

/// What `fit` counts. Exactly one of the three ways to say so must be used.
struct FitSubject {
  /// An owner or a workload of the cluster.
  std::string like;
  std::string manifest;
  NewWorkload size;
};

template <typename Answer>
struct Answered {
  Cluster cluster;
  Policy policy;
  Answer answer;

  /// It points into this object.
  [[nodiscard]] PlanningContext context() const { return {cluster, policy}; }
};

/// Returns the cheapest fleet that it finds.
using Sizer = std::function<FleetAnswer(const PlanningContext&, const FleetWishes&)>;

/// These throw PolicyError for a question that makes no sense. The first edits the cluster that it is given,
/// to which its answer then refers.
[[nodiscard]] Headroom count_fitting(Cluster& cluster, const Policy& policy, const FitSubject& subject,
                                     const Planner& planner);
[[nodiscard]] Answered<Headroom> ask_fit(const Configuration& configuration, const FitSubject& subject,
                                         const platform::Host& host, const Planner& planner);
/// The fleet has passed the checker.
[[nodiscard]] Answered<FleetAnswer> ask_size(const Configuration& configuration, FleetWishes wishes,
                                             const platform::Host& host, const Sizer& sizer);

}  // namespace evenkeel::service
