#include "daemon/failure_brake.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace evenkeel::daemon {
namespace {

constexpr std::int64_t kMostHarmfulRuns = 3;
constexpr std::int64_t kMostFailedRuns = 5;
constexpr std::int64_t kRestAfterFailures = 3600;

/// A move that has failed does no harm if its workload runs where it was, and has not had to restart.
bool has_done_harm(const Entry& entry, const Cluster& cluster) {
  const auto id = cluster.find_workload(entry.step.workload);
  if (!id || entry.outcome == Outcome::kMissed) return true;
  const Profile& profile = cluster.profile_of(*id);
  return cluster.workloads[*id].node != cluster.find_node(entry.step.from) || profile.dormant ||
         std::ranges::count(profile.protections, ProtectionKind::kDowntime, &Protection::kind) > 0;
}

}  // namespace

void FailureBrake::count(const RunReport& report, const state::MoveLog& before) {
  for (const Entry& entry : report.entries) {
    const bool is_astray = entry.outcome == Outcome::kFailed || entry.outcome == Outcome::kMissed;
    if (takes_a_workload(entry.step.kind) && is_astray && !before.has_failed(entry.step.workload))
      astray_.push_back(entry);
  }
  if (astray_.empty() && report.disruptions(Outcome::kDone) > 0) failed_runs_ = harmful_runs_ = 0;
}

std::optional<FailureBrake::Pause> FailureBrake::judge(const Cluster& cluster) {
  const std::vector<Entry> astray = std::exchange(astray_, {});
  if (astray.empty()) return std::nullopt;
  ++failed_runs_;
  if (std::ranges::any_of(astray, [&](const Entry& entry) { return has_done_harm(entry, cluster); }))
    ++harmful_runs_;
  const bool harmful = harmful_runs_ >= kMostHarmfulRuns;
  if (!harmful && failed_runs_ < kMostFailedRuns) return std::nullopt;
  Pause pause{fmt::format("evenkeel has paused itself{}, after moves went wrong in {} runs in a row: {}: {}.",
                          harmful ? "" : " for " + duration_text(kRestAfterFailures), failed_runs_,
                          describe(astray.back().step), astray.back().note)};
  if (!harmful) pause.seconds = kRestAfterFailures;
  failed_runs_ = harmful_runs_ = 0;
  return pause;
}

}  // namespace evenkeel::daemon
