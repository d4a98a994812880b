#pragma once

#include <map>
#include <string>

#include "model/energy.h"
#include "model/insight.h"
#include "model/outcome.h"
#include "model/plan.h"
#include "model/planning_context.h"
#include "model/replay.h"
#include "model/roll.h"

/// The documents that `-o json` prints, each as text that ends in a newline. Fields may be added, and none is
/// ever renamed or removed.
namespace evenkeel::formats {

inline constexpr std::string_view kPlanFormat = "evenkeel.plan/1";

/// The plan with its policy, which is also the file that read_plan() reads. `more` becomes its last members.
[[nodiscard]] std::string plan_json(const PlanningContext& context, const Plan& plan,
                                    const std::map<std::string, std::string>& more = {});
/// The shortest text from which read_plan() gets these back, on one line.
[[nodiscard]] std::string steps_json(const std::vector<Step>& steps, const std::vector<Finding>& findings,
                                     bool cut_short);
[[nodiscard]] std::string status_json(const PlanningContext& context, const Status& status);
[[nodiscard]] std::string explanation_json(const Cluster& cluster, const Explanation& explanation);
/// The answer of `check`. A plan is legal if there are no problems.
[[nodiscard]] std::string verdict_json(const Problems& problems);

/// The answer of `place`, whose node is the first of the possible ones.
[[nodiscard]] std::string placement_json(const Cluster& cluster, const FitResult& nodes);

/// The answer of a command that has only a sentence to report.
[[nodiscard]] std::string done_json(const std::string& message);
[[nodiscard]] std::string power_json(const std::vector<PowerStatus>& lines);
/// `price` is that of a kilowatt-hour. Without it, the money saved is null.
[[nodiscard]] std::string energy_json(const std::vector<NodeEnergy>& accounts, std::optional<double> price);
[[nodiscard]] std::string usage_replay_json(const UsageReplay& replay);
[[nodiscard]] std::string job_replay_json(const JobReplay& replay);
[[nodiscard]] std::string roll_json(const RollReport& report);
[[nodiscard]] std::string run_json(const RunReport& report);
/// An entry with an empty note counts as accepted.
[[nodiscard]] std::string dry_run_json(const std::vector<Entry>& entries);
[[nodiscard]] std::string recovery_json(const std::vector<std::string>& done);
[[nodiscard]] std::string history_json(const std::vector<Entry>& entries,
                                       const std::vector<Decision>& decisions);
[[nodiscard]] std::string held_plan_json(const HeldPlan& held);
/// The answer of `doctor`, which is healthy unless a check is broken.
[[nodiscard]] std::string diagnoses_json(const std::vector<Diagnosis>& diagnoses);

}  // namespace evenkeel::formats
