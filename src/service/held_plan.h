#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "model/outcome.h"
#include "state/state_store.h"

/// The plan that waits for approval, and what people have said to it. Both are in the cluster's state store,
/// so that they outlast a restart and every copy of the daemon sees them. Times are in Unix seconds.
namespace evenkeel::service {

struct ApprovalNotes {
  std::optional<HeldPlan> held;
  /// Until when each rejected action is not proposed, by rejection_key().
  std::map<std::string, std::int64_t> rejected;
};

/// A held plan that cannot be read counts as none, since the daemon then holds a new one.
[[nodiscard]] ApprovalNotes read_approval_notes(state::StateStore& store);
/// What a rejection of this step rules out: moving that workload, or doing that to that node.
[[nodiscard]] std::string rejection_key(const Step& step);

/// Whether the held plan can still get this verdict. An approval can be withdrawn only during a pause, since
/// the daemon may otherwise be starting the plan.
[[nodiscard]] bool is_open_to(state::StateStore& store, const HeldPlan& held, Verdict verdict);
/// Returns false, and stores nothing, unless the decision's plan is held and open to it.
[[nodiscard]] bool decide(state::StateStore& store, const Decision& decision);

/// Only the copy that holds the lock may call these. The first gives the plan its id.
void hold_plan(state::StateStore& store, HeldPlan& plan);
/// Drops the held plan, and makes `rejected` the rejections.
void release_plan(state::StateStore& store, const std::map<std::string, std::int64_t>& rejected);

}  // namespace evenkeel::service
