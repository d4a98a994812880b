#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "daemon/setup.h"
#include "model/energy.h"
#include "model/outcome.h"
#include "service/proposal.h"

/// What the loop publishes after each round, for the page, its API and the metrics.
namespace evenkeel::daemon {

enum class Role : std::uint8_t {
  kStarting,
  kObserving,
  kActing,
  kStandingBy,
  kPaused,
  kWaiting,
  kAwaitingApproval
};

[[nodiscard]] constexpr std::string_view word_for(Role role) {
  return std::array{"starting", "observing", "acting",           "standing-by",
                    "paused",   "waiting",   "awaiting-approval"}
      .at(index(role));
}

using Planned = service::Proposal;

/// What the daemon shows to the outside.
struct View {
  Origin origin = Origin::kLive;
  Mode mode = Mode::kObserve;
  /// The demo takes approvals although nobody has asked for that mode.
  bool is_trial = false;
  double interval = 0;
  /// It is never kAwaitingApproval, which only shown_role() gives.
  Role role = Role::kStarting;
  /// Why it has that role, why balance waits, and why the last round failed.
  std::string why;
  std::string held;
  std::string error;
  /// Null before the first round.
  std::shared_ptr<const Planned> planned;
  std::int64_t planned_at = 0;
  /// These count the changes of `planned`, and those of `history` and `decisions`.
  std::int64_t plan_version = 0;
  std::int64_t history_version = 0;
  /// Null unless `planned` is a plan that is held for approval.
  std::shared_ptr<const HeldPlan> held_plan;
  /// While `planned` is being carried out, this has how far each of its first actions has come.
  std::optional<std::vector<std::optional<Outcome>>> progress;
  double round_seconds = 0;
  std::int64_t rounds = 0;
  std::int64_t failed_rounds = 0;
  /// The next two count what the scheduler has done.
  std::int64_t placed = 0;
  std::int64_t unschedulable = 0;
  std::map<std::pair<ActionKind, Outcome>, std::int64_t> actions;
  std::vector<Entry> history;
  std::vector<Decision> decisions;
  std::vector<NodeEnergy> energy;

  [[nodiscard]] bool awaits_approval() const { return held_plan && !held_plan->decision; }
  [[nodiscard]] Role shown_role() const {
    if (role != Role::kActing || progress) return role;
    if (is_trial) return Role::kObserving;
    return awaits_approval() ? Role::kAwaitingApproval : role;
  }
};

/// The page lists no more of a plan's actions.
inline constexpr std::size_t kMostShownActions = 300;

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
