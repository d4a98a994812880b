#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "service/sources/connection.h"
#include "service/sources/observation.h"

/// A Source is one look at a cluster under its house rules, whether that is live, simulated or in dumps.
namespace evenkeel::service {

class Source {
 public:
  /// Reads the cluster that the options name. Without `whole`, dumps may lack nodes or workloads.
  Source(const Configuration& configuration, const platform::Request& request, const platform::Host& host,
         bool whole = true);
  /// Observes through a connection, which must outlive the source. `amend` has the last word on the cluster.
  Source(Connection& connection, const Policy& policy, std::function<void(Cluster&)> amend = {});

  /// fetch_details() and plan() may change it.
  [[nodiscard]] const Cluster& cluster() const { return observer_ ? observer_->cluster() : dump_; }
  /// Whether the platform leaves details out until it is asked for them.
  [[nodiscard]] bool lacks_details() const { return observer_ && observer_->lacks_details(); }
  /// Edits the cluster, now and whenever details arrive. Throws PolicyError for an unknown name.
  void assume(const Scenario& scenario, const Prices& prices);
  /// Has the platform fetch what it left out about these steps' workloads. Returns whether there was any.
  bool fetch_details(const std::vector<Step>& steps);
  /// Returns a plan for cluster(), none of whose moves rests on details that were not fetched.
  [[nodiscard]] Plan plan(const Policy& policy, const Planner& planner);
  /// Gives up the cluster, which saves copying a large one.
  [[nodiscard]] Cluster take() && { return observer_ ? std::move(*observer_).take() : std::move(dump_); }

 private:
  std::unique_ptr<Connection> own_connection_;
  std::optional<Observer> observer_;
  Cluster dump_;
};

/// The cluster for a snapshot: without house rules, which a later plan brings itself, but with the details
/// that the present plan needs.
[[nodiscard]] Cluster bare_cluster(const Configuration& configuration, const platform::Host& host,
                                   const Planner& planner);

}  // namespace evenkeel::service
