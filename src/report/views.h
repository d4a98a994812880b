#pragma once

#include "model/energy.h"
#include "model/insight.h"
#include "model/outcome.h"
#include "model/plan.h"
#include "model/planning_context.h"
#include "model/questions/answers.h"
#include "model/replay.h"
#include "model/roll.h"
#include "report/document.h"

/// Lays out each command's result as a Document. A view decides what is said and in which order, and the
/// renderers decide how it looks.
namespace evenkeel::report {

[[nodiscard]] Document plan_view(const PlanningContext& context, const Plan& plan);
[[nodiscard]] Document status_view(const PlanningContext& context, const Status& status);
[[nodiscard]] Document explanation_view(const Cluster& cluster, const Explanation& explanation);
[[nodiscard]] Document fit_view(const PlanningContext& context, const Headroom& headroom);
[[nodiscard]] Document size_view(const PlanningContext& context, const FleetAnswer& fleet);

[[nodiscard]] Document verdict_view(const Cluster& cluster, const Resolved& verdict);
[[nodiscard]] Document power_view(const std::string& cluster, const std::vector<PowerStatus>& lines);
[[nodiscard]] Document energy_view(const std::vector<NodeEnergy>& accounts, std::optional<double> price);
[[nodiscard]] Document job_replay_view(const JobReplay& replay);
[[nodiscard]] Document usage_replay_view(const UsageReplay& replay);
[[nodiscard]] Document roll_view(const RollReport& report);
[[nodiscard]] Document run_view(const RunReport& report);
/// Shows a dry run. Each entry's note must hold the platform's objection, if it has one.
[[nodiscard]] Document dry_run_view(const std::vector<Entry>& entries);
[[nodiscard]] Document recovery_view(const std::vector<std::string>& done);
[[nodiscard]] Document history_view(const std::string& folder, const std::vector<Entry>& entries,
                                    const std::vector<Decision>& decisions,
                                    std::string (*time_text)(std::int64_t));
[[nodiscard]] Document held_plan_view(const HeldPlan& held, std::string (*time_text)(std::int64_t));
[[nodiscard]] Document doctor_view(const std::vector<Diagnosis>& diagnoses);

/// Puts what a scenario assumes in front of the title, and lists the work that it has lost.
void add_assumptions(const Cluster& cluster, Document& document);
/// Adds a line for each owner's waiting workloads that share a fate.
void add_fates(const Cluster& cluster, const std::vector<Fate>& fates, std::string heading,
               Document& document);
void add_actions(const Cluster& cluster, const std::vector<Action>& actions, std::string heading,
                 Document& document);
/// Adds the price of the nodes in use, now and at `end`, if any node has one.
void add_bill(const PlanningContext& context, const Positions& end, Document& document);
/// Adds what the figures rest on: the platform, the source of usage, and what the input lacked.
void add_provenance(const PlanningContext& context, Document& document);
/// Adds each node's load, or on a large cluster each pool's and the extremes. `states` holds either the
/// present loads, or those before and after a plan.
void add_loads(const PlanningContext& context, const std::vector<BalancedLoads>& states, Document& document);
/// Returns the widest spread of any pool in the balanced metric at position `metric`.
[[nodiscard]] Share widest_spread(const PlanningContext& context, const BalancedLoads& load,
                                  std::size_t metric);

}  // namespace evenkeel::report
