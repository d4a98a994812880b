#pragma once

#include <memory>
#include <string>

#include "service/held_plan.h"
#include "service/proposal.h"

/// What `--mode approve` adds to a round: it keeps rejected actions out of the plan, holds the plan, and
/// hands out an approval once.
namespace evenkeel::daemon {

/// Lives for one round. A copy that does not hold the lock changes nothing, and only shows the held plan.
class Approvals {
 public:
  struct Review {
    /// Null unless the proposal's plan is now the held one.
    std::shared_ptr<const HeldPlan> held;
    bool is_new = false;
    /// The actions that wake nodes for waiting work, and need no approval.
    Plan unasked;
  };

  /// `now` is in Unix seconds.
  Approvals(state::StateStore& store, state::Journal& journal, bool has_lock, std::int64_t now);

  [[nodiscard]] const std::optional<HeldPlan>& held() const { return notes_.held; }
  /// If the held plan has been rejected, drops it and rules its actions out for so many seconds.
  void take_rejection(std::int64_t cooldown);
  /// These two keep the planner from what was rejected, and from a plan too long to be stored.
  void protect_rejected(Cluster& cluster) const;
  void restrict(const Cluster& cluster, Policy& policy) const;
  /// A sentence on what rejections hold back, or an empty text.
  [[nodiscard]] std::string rejections_in_words() const;

  /// Puts the held plan in place of the fresh one if it is still legal and useful, and otherwise holds that.
  [[nodiscard]] Review review(service::Proposal& proposal, bool balances);
  /// Records the approval and drops the held plan, so that no later round or process can run it again.
  void spend_approval();

 private:
  void release(const std::string& note);

  state::StateStore& store_;
  state::Journal& journal_;
  bool has_lock_;
  std::int64_t now_;
  service::ApprovalNotes notes_;
};

}  // namespace evenkeel::daemon
