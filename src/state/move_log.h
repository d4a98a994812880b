#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/history.h"
#include "state/state_store.h"

/// Remembers each workload's recent moves and failures, so that the daemon neither fights another controller
/// over a workload nor keeps trying one that cannot move. It lives in the platform's StateStore, and so
/// outlasts a restart and passes to the copy that takes over. Times are in Unix seconds.
namespace evenkeel::state {

class MoveLog {
 public:
  /// Reads the store, which must outlive the log.
  MoveLog(StateStore& store, std::int64_t now);

  /// `successor` is the workload's name from here on, if the move has changed that.
  void add_move(const Step& step, const std::string& successor, bool for_drain, std::int64_t time);
  void add_failure(const std::string& workload, std::int64_t time);
  /// Stops counting moves against the drain of each node for which `has_ended` is true.
  void end_drains(const std::function<bool(const std::string&)>& has_ended);
  void forget_all() { records_.clear(); }
  /// Writes what has changed, if anything.
  void save();

  /// Whether the workload's last move has failed.
  [[nodiscard]] bool has_failed(const std::string& workload) const;
  /// Brings the history up to date with moves that only this log knows of.
  void add_to(History& history) const;
  /// Protects each workload that has reached a limit.
  void hold(Cluster& cluster) const;

 private:
  struct Departure {
    std::int64_t time = 0;
    /// It counts against a drain that is still in force.
    bool for_drain = false;
    std::string node;
  };
  struct Record {
    /// The failures since the last move that went through, and the time of the latest.
    std::int64_t failures = 0;
    std::int64_t failed_at = 0;
    std::vector<Departure> departures;
  };

  [[nodiscard]] Record parse(const std::string& text) const;
  [[nodiscard]] bool is_within(std::int64_t time, std::int64_t seconds) const;
  [[nodiscard]] std::optional<Protection> limit_on(const Record& record, const std::string& node) const;

  StateStore* store_;
  std::int64_t now_;
  Notes stored_;
  std::map<std::string, Record> records_;
};

}  // namespace evenkeel::state
