#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "execution/executor.h"
#include "model/outcome.h"
#include "service/sources/observation.h"
#include "state/move_log.h"

/// A Run takes an approved plan to its end, and plans again within the approval when reality differs. Only
/// Execution builds one.
namespace evenkeel::service {

/// How many moves a run may make beyond the `approved` ones, when reality makes it plan again.
[[nodiscard]] std::int64_t spare_moves(std::int64_t approved);

/// Says which drains are incomplete as the cluster stands. Empty if none is.
[[nodiscard]] std::string drain_left(const PlanningContext& context);

/// Carries out an approved plan, and plans again when reality differs. Like the executor, it never waits.
class Run {
 public:
  /// With no planner it stops where it would have planned again.
  Run(const execution::ExecutionContext& execution, const PlanningContext& context, const Plan& plan,
      Planner planner);

  void stop(const std::string& why);
  /// Seconds until the next call, or nothing at the end.
  [[nodiscard]] std::optional<double> advance();
  [[nodiscard]] RunReport report() const;
  /// Adds the moves and the failures so far to the log.
  void record(state::MoveLog& log) const;

 private:
  void adopt(const PlanningContext& context, const Plan& plan);
  /// Sets the shortfall if the run may not go on.
  void count_setbacks();
  void plan_again();
  [[nodiscard]] std::string what_is_left();
  [[nodiscard]] bool drains(const Step& step) const;

  execution::ExecutionContext execution_;
  execution::Executor executor_;
  Policy policy_;
  Planner planner_;
  RunReport report_;
  std::vector<std::string> drained_;
  std::int64_t most_moves_ = 0;
  std::size_t approved_findings_ = 0;
  bool approved_cut_short_ = false;
  /// Why the present plan reaches less than the approved one.
  std::string lesser_plan_;
  std::size_t counted_ = 0;
  std::int64_t missed_waves_ = 0;
  std::int64_t idle_replans_ = 0;
  bool ended_ = false;
};

/// Follows to its end whatever a killed run left under way, removes its marks, and says what it did.
/// Throws InputError if something is left.
[[nodiscard]] std::vector<std::string> recover(const execution::ExecutionContext& execution,
                                               const std::function<bool()>& interrupted);

/// Advances a Run or an Executor to its end. Once `interrupted` says so, it winds up.
template <typename Machine>
void drive(Machine& machine, io::Clock& clock, const std::function<bool()>& interrupted) {
  // Short naps, since a signal may come just before one.
  constexpr double kLongestNap = 0.25;
  bool stopping = false;
  for (std::optional<double> wait = 0; wait; wait = machine.advance()) {
    const double due = clock.now() + *wait;
    while (clock.now() < due && (stopping || !interrupted())) clock.sleep(std::min(kLongestNap, *wait));
    if (!stopping && interrupted()) {
      stopping = true;
      machine.stop("it was interrupted");
    }
  }
}

}  // namespace evenkeel::service
