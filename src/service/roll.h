#pragma once

#include <functional>
#include <string>
#include <vector>

#include "execution/executor.h"
#include "model/outcome.h"
#include "model/roll.h"
#include "service/observation.h"

namespace evenkeel::service {

/// In order: the one that hosts evenkeel comes last.
[[nodiscard]] std::vector<std::string> nodes_to_roll(const PlanningContext& context,
                                                     const RollOrders& orders);

/// Patches a cluster one node at a time. The journal holds how far each node has come, so that a
/// run with the same orders goes on from there.
class Roll {
 public:
  /// Throws PolicyError if an unfinished roll had other orders.
  Roll(const execution::ExecutionContext& execution, Policy policy, RollOrders orders, Planner planner,
       std::function<bool()> interrupted);

  /// The nodes still to do, in order.
  [[nodiscard]] const std::vector<std::string>& queue() const { return queue_; }
  /// Blocks until the end.
  [[nodiscard]] RollReport run();

 private:
  void roll(const std::string& node);
  void drain(const std::string& node);
  void require_empty(const std::string& node);
  void run_command(const std::string& node);
  void reboot(const std::string& node);
  [[nodiscard]] std::string why_not_now(const std::string& leaving);
  [[nodiscard]] std::string why_unhealthy(const std::string& node);
  /// Until `obstacle` has been empty for `steady` seconds.
  void await(const std::function<std::string()>& obstacle, double steady = 0);
  RunReport carry_out(const Policy& policy);
  [[nodiscard]] std::string note(std::string_view topic, const std::string& node);

  execution::ExecutionContext execution_;
  Policy policy_;
  RollOrders orders_;
  Planner planner_;
  std::function<bool()> interrupted_;
  std::string identity_;
  std::vector<std::string> queue_;
  std::string current_;
  RollReport report_;
};

}  // namespace evenkeel::service
