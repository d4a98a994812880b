#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "daemon/settings.h"
#include "model/history.h"
#include "model/planning_context.h"

/// Keeps the daemon from chasing noise. It smooths readings, waits out short imbalances, and limits the moves
/// in an hour.
namespace evenkeel::daemon {

/// Remembers enough from round to round to tell a lasting imbalance from noise. It reads no clock.
class Stabilizer {
 public:
  /// Comes before each fresh observation, however often that is then smoothed.
  void next_round();
  /// Replaces each reading by its moving average.
  void smooth(const Damping& damping, Cluster& cluster);

  /// Returns the context's policy, cut down to what may be done now. `held` gets the reason if balance must
  /// wait.
  [[nodiscard]] Policy restrain(const Damping& damping, const PlanningContext& context, double now,
                                std::string& held);
  /// When the imbalance that the last round has seen will have lasted long enough, if balance waits for that.
  [[nodiscard]] std::optional<double> patience_ends() const { return patience_ends_; }
  void count_moves(std::int64_t moves, double now);
  /// Counts what others have moved: an earlier process, or another copy.
  void recall_moves(const History& history, double now);
  /// The last plan did all that could be done, so balancing starts again only from the higher level.
  void rest() { balancing_ = false; }
  [[nodiscard]] bool is_balancing() const { return balancing_; }
  /// An earlier process, or another copy, has already waited out the present imbalance.
  void resume_balancing() { balancing_ = true; }

 private:
  struct Average {
    std::array<double, 2> value{};
    double readings = 0;
  };
  /// By name. What a round does not see is forgotten.
  using Averages = std::map<std::string, Average>;

  Averages before_;
  Averages now_;
  std::optional<double> uneven_since_;
  std::optional<double> patience_ends_;
  bool balancing_ = false;
  /// When each move of the last hour was made.
  std::deque<double> moves_;
};

}  // namespace evenkeel::daemon
