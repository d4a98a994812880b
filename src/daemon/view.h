#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "model/energy.h"
#include "model/history.h"
#include "service/proposal.h"

/// What the loop publishes after each round, for the page, its API and the metrics.
namespace evenkeel::daemon {

enum class Role : std::uint8_t { kStarting, kObserving, kActing, kStandingBy, kPaused, kWaiting };

[[nodiscard]] constexpr std::string_view word_for(Role role) {
  return std::array{"starting", "observing", "acting", "standing-by", "paused", "waiting"}.at(index(role));
}

using Planned = service::Proposal;

/// What the daemon shows to the outside.
struct View {
  Role role = Role::kStarting;
  /// Why it has that role, why balance waits, and why the last round failed.
  std::string why;
  std::string held;
  std::string error;
  /// Null before the first round.
  std::shared_ptr<const Planned> planned;
  std::int64_t planned_at = 0;
  double round_seconds = 0;
  std::int64_t rounds = 0;
  std::int64_t failed_rounds = 0;
  /// The next two count what the scheduler has done.
  std::int64_t placed = 0;
  std::int64_t unschedulable = 0;
  std::map<std::pair<ActionKind, Outcome>, std::int64_t> actions;
  std::vector<Entry> history;
  std::vector<NodeEnergy> energy;
};

/// Passes the view from the loop's thread to the server's.
class SharedStatus {
 public:
  void put(const View& view) {
    const std::scoped_lock lock(mutex_);
    view_ = view;
  }
  /// While a cause is set, it stands as the view's error, since the round that would report it cannot go on.
  void set_stall(const std::string& cause) {
    const std::scoped_lock lock(mutex_);
    stall_ = cause;
  }
  [[nodiscard]] View get() const {
    const std::scoped_lock lock(mutex_);
    View view = view_;
    if (!stall_.empty()) view.error = stall_;
    return view;
  }

 private:
  mutable std::mutex mutex_;
  View view_;
  std::string stall_;
};

/// In Prometheus' text format.
[[nodiscard]] std::string metrics_text(const View& view);

}  // namespace evenkeel::daemon
