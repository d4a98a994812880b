#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/outcome.h"
#include "model/roll.h"
#include "service/execution.h"

/// Rolling maintenance: each node in turn is drained, given a command or a reboot, watched, and opened.
namespace evenkeel::service {

/// Each throws PolicyError: the first if the orders make no sense, the second if this cluster does not allow
/// them.
void require_sound(const RollOrders& orders, const Policy& policy);
void require_possible(const RollOrders& orders, Connection& connection);

/// Returns the nodes in order. The one that hosts evenkeel comes last.
[[nodiscard]] std::vector<std::string> nodes_to_roll(const PlanningContext& context,
                                                     const RollOrders& orders);

/// Plans the drain of each node on the cluster as it is. Each result names a node, and the work that would
/// stay on it.
[[nodiscard]] std::vector<Finding> obstacles_to_rolling(Connection& connection, Source& source,
                                                        const Policy& policy,
                                                        const std::vector<std::string>& nodes,
                                                        const Planner& planner);

/// Patches a cluster one node at a time. The journal holds how far each node has come, so that a
/// run with the same orders goes on from there.
class Roll {
 public:
  /// Throws PolicyError if an unfinished roll had other orders.
  Roll(Execution& execution, Policy policy, RollOrders orders, Planner planner);

  /// The nodes still to do, in order.
  [[nodiscard]] const std::vector<std::string>& queue() const { return queue_; }
  /// Blocks until the end. The approval covers each node's drain and opening, and the last rebalancing.
  [[nodiscard]] RollReport run(Approver approver);

 private:
  void roll(const std::string& node);
  void drain(const std::string& node);
  void require_empty(const std::string& node);
  void run_command(const std::string& node);
  void reboot(const std::string& node);
  [[nodiscard]] std::string why_not_now(const std::string& leaving);
  [[nodiscard]] std::string why_unhealthy(const std::string& node);
  /// Waits until `obstacle` has been empty for `steady` seconds.
  void await(const std::function<std::string()>& obstacle, double steady = 0);
  RunReport carry_out(const Policy& policy);
  [[nodiscard]] std::string note(std::string_view topic, const std::string& node);

  Execution& execution_;
  platform::Platform& platform_;
  state::Journal& journal_;
  const platform::Environment& environment_;
  Policy policy_;
  RollOrders orders_;
  Planner planner_;
  Approver approver_ = Approver::kCommandLine;
  std::string identity_;
  std::vector<std::string> queue_;
  std::string current_;
  RollReport report_;
};

}  // namespace evenkeel::service
