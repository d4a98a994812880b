#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/options.h"
#include "execution/executor.h"
#include "io/os/signals.h"
#include "model/outcome.h"

namespace evenkeel::cli {

[[nodiscard]] platform::Pace pace_for(const Options& options, const platform::Pace& usual);

/// All that a command needs in order to act, with the sole right to do so.
class Stage {
 public:
  /// Opens the journal, takes the turn, and recovers from any run that was killed. Throws InputError.
  Stage(platform::Platform& platform, const Options& options);

  [[nodiscard]] const std::vector<std::string>& recovered() const { return recovered_; }
  [[nodiscard]] const execution::ExecutionContext& execution() const { return execution_; }

  /// To the end, or until interrupted. Only with `may_replan` does it plan again when reality differs.
  [[nodiscard]] RunReport carry_out(const PlanningContext& context, const Plan& plan, bool may_replan);

 private:
  const Options* options_;
  io::Interruption interruption_;
  std::unique_ptr<io::Clock> clock_;
  state::Journal journal_;
  std::unique_ptr<platform::Actuator> actuator_;
  execution::ExecutionContext execution_;
  std::vector<std::string> recovered_;
};

}  // namespace evenkeel::cli
