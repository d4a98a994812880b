#include "service/sources/source.h"

#include <fmt/core.h>

#include <utility>

#include "io/os/machine.h"
#include "service/sources/dumps.h"

namespace evenkeel::service {

Source::Source(const Configuration& configuration, const platform::Request& request,
               const platform::Host& host, bool whole) {
  if (configuration.chosen != nullptr) {
    own_connection_ = std::make_unique<Connection>(connect(configuration, request, host));
    observer_.emplace(*own_connection_->platform, request.policy, own_connection_->environment.clock->now());
    return;
  }
  dump_ = read_dumps(configuration, request, whole, host.say);
  io::release_free_memory();
  impose(request.policy.house, dump_);
  if (request.policy.cooldown > 0) dump_.gaps.emplace_back("recent moves (--cooldown holds nothing back)");
}

Source::Source(Connection& connection, const Policy& policy, std::function<void(Cluster&)> amend)
    : observer_(std::in_place, *connection.platform, policy, connection.environment.clock->now(),
                std::move(amend)) {}

void Source::assume(const Scenario& scenario, const Prices& prices) {
  if (scenario.flags().empty()) return;
  if (!observer_) {
    evenkeel::assume(scenario, prices, dump_);
    return;
  }
  // Whether work outlives its node rests on its details.
  const NodeSet lost = lost_nodes(cluster(), scenario);
  std::vector<Step> steps;
  for (const Workload& workload : cluster().workloads) {
    if (workload.node && lost[*workload.node]) steps.push_back({.workload = workload.name});
  }
  observer_->fetch_details(steps);
  observer_->keep_editing([scenario, prices](Cluster& own) { evenkeel::assume(scenario, prices, own); });
}

bool Source::fetch_details(const std::vector<Step>& steps) {
  return observer_ && observer_->fetch_details(steps);
}

Plan Source::plan(const Policy& policy, const Planner& planner) {
  return observer_ ? observer_->plan(policy, planner) : planner(PlanningContext(dump_, policy));
}

Cluster bare_cluster(const Configuration& configuration, const platform::Host& host, const Planner& planner) {
  platform::Request request = configuration.request();
  request.with_sections = false;
  Policy unruled = request.policy;
  unruled.house = {};
  if (configuration.chosen == nullptr) {
    request.policy = unruled;
    return Source(configuration, request, host).take();
  }
  Connection connection = connect(configuration, request, host);
  if (connection.platform->details() == nullptr) return Source(connection, unruled).take();
  static_cast<void>(Source(connection, request.policy).plan(request.policy, planner));
  Cluster cluster = Source(connection, unruled).take();
  cluster.gaps.push_back(fmt::format("the details of {}s that its plan had no reason to move", cluster.noun));
  return cluster;
}

}  // namespace evenkeel::service
