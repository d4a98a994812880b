#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/history.h"

/// What the commands that touch a cluster have to tell: how a run ended, and what `doctor` found.
namespace evenkeel {

/// How one run of a plan ended.
struct RunReport {
  std::string cluster;
  std::int64_t planned_moves = 0;
  /// How often reality differed, so that the rest was planned again.
  std::int64_t replans = 0;
  std::vector<Entry> entries;
  /// Why the run ended short of its plan, or nothing if it did not.
  std::string shortfall;
  /// What was left of an earlier run and has been undone or finished.
  std::vector<std::string> recovered;

  [[nodiscard]] std::int64_t count(ActionKind kind, Outcome outcome) const {
    return std::ranges::count_if(
        entries, [&](const Entry& entry) { return entry.step.kind == kind && entry.outcome == outcome; });
  }
  [[nodiscard]] std::int64_t moves(Outcome outcome) const { return count(ActionKind::kMove, outcome); }
  /// Counts the moves and the evictions together.
  [[nodiscard]] std::int64_t disruptions(Outcome outcome) const {
    return moves(outcome) + count(ActionKind::kEvict, outcome);
  }
};

/// A plan that waits for someone to approve it.
struct HeldPlan {
  /// No two held plans share one, even if they take the same steps.
  std::string id;
  std::string cluster;
  /// In Unix seconds.
  std::int64_t since = 0;
  std::string headline;
  std::vector<Step> steps;
  std::vector<Finding> findings;
  bool cut_short = false;
  /// It was made while the daemon was evening out loads.
  bool balances = false;
  /// This is set from when someone has decided until the daemon takes that up.
  std::optional<Decision> decision;
};

enum class Health : std::uint8_t { kOk, kWarning, kBroken };

/// One line of `doctor`.
struct Diagnosis {
  std::string check;
  Health health = Health::kOk;
  std::string found;
  std::string fix;
};

}  // namespace evenkeel
