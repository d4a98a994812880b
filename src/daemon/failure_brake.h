#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/outcome.h"
#include "state/move_log.h"

/// Decides when the daemon pauses itself. A workload that keeps failing is only set aside, so what counts
/// here is a fault that spreads: runs in a row in which moves go wrong for workloads that had not failed
/// before.
namespace evenkeel::daemon {

class FailureBrake {
 public:
  struct Pause {
    std::string note;
    /// Its length in seconds. It is unset where work has been disturbed, which a person must look into.
    std::optional<std::int64_t> seconds;
  };

  /// `before` is the log as it was before the run.
  void count(const RunReport& report, const state::MoveLog& before);
  /// Takes the first observation after a run, which shows what its failures have done to the work.
  [[nodiscard]] std::optional<Pause> judge(const Cluster& cluster);

 private:
  /// The steps of the last run that went wrong and have yet to be judged.
  std::vector<Entry> astray_;
  std::int64_t failed_runs_ = 0;
  std::int64_t harmful_runs_ = 0;
};

}  // namespace evenkeel::daemon
