#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/names.h"
#include "report/views.h"

namespace evenkeel::report {
namespace {

Document ending(std::string_view verb, const std::string& cluster, const std::string& summary,
                const std::string& shortfall) {
  Document document{fmt::format("{} on {}: {}", shortfall.empty() ? verb : "Ended short", cluster, summary)};
  if (shortfall.empty()) return document;
  document.blocks.emplace_back(
      Paragraph{fmt::format("Cause: {}{}", shortfall, shortfall.ends_with('.') ? "" : ".")});
  return document;
}

}  // namespace

Document verdict_view(const Cluster& cluster, const Resolved& verdict) {
  if (verdict.problems.empty()) {
    return {fmt::format("The plan is legal on {}: {} in {}", cluster.name,
                        count_of(verdict.plan.moves(), "move"), count_of(verdict.plan.waves(), "wave"))};
  }
  Document document{fmt::format("The plan is not legal on {}: {}", cluster.name,
                                count_of(std::ssize(verdict.problems), "violation"))};
  Grid grid;
  for (const auto& [wave, message] : verdict.problems) {
    grid.rows.push_back({{wave == 0 ? "overall" : fmt::format("wave {}", wave)}, {message}});
  }
  document.blocks.emplace_back(std::move(grid));
  document.blocks.emplace_back(Paragraph{"Plan again on the cluster as it is now."});
  return document;
}

Document run_view(const RunReport& report) {
  if (report.entries.empty() && report.planned_moves == 0 && report.shortfall.empty())
    return {"Nothing to apply."};
  std::vector<std::string> parts{
      fmt::format("{} landed as planned", count_of(report.moves(Outcome::kDone), "move"))};
  for (const Outcome outcome : {Outcome::kMissed, Outcome::kFailed, Outcome::kInterrupted}) {
    if (const auto count = report.moves(outcome); count > 0)
      parts.push_back(fmt::format("{} {}", count, name_of(outcome)));
  }
  for (const auto& own : {std::pair{ActionKind::kPowerOn, "woken"},
                          {ActionKind::kPowerOff, "stopped"},
                          {ActionKind::kClose, "closed"},
                          {ActionKind::kOpen, "opened"}}) {
    const auto count = report.count(own.first, Outcome::kDone);
    if (count > 0) parts.push_back(fmt::format("{} {}", count_of(count, "node"), own.second));
  }
  if (const auto count = report.count(ActionKind::kEvict, Outcome::kDone); count > 0)
    parts.push_back(count_of(count, "eviction"));
  if (report.planned_moves == 0 && parts.size() > 1) parts.erase(parts.begin());
  if (report.replans > 0) parts.push_back(fmt::format("planned again {}", count_of(report.replans, "time")));
  return ending("Applied", report.cluster, join(parts, ", "), report.shortfall);
}

Document roll_view(const RollReport& report) {
  return ending("Rolled", report.cluster,
                count_of(std::ssize(report.done), "node") + " done, " + count_of(report.moves, "move"),
                report.shortfall);
}

Document dry_run_view(const std::vector<Entry>& entries) {
  Notes refusals;
  for (const Entry& entry : entries) {
    if (!entry.note.empty()) refusals.entries.push_back({describe(entry.step), entry.note});
  }
  Document document{fmt::format(
      "Dry run: the platform would take {} of {}, each asked alone. Nothing was changed.",
      grouped(std::ssize(entries) - std::ssize(refusals.entries)), count_of(std::ssize(entries), "action"))};
  if (!refusals.entries.empty()) document.blocks.emplace_back(std::move(refusals));
  return document;
}

Document recovery_view(const std::vector<std::string>& done) {
  if (done.empty()) return {"Nothing was left to recover."};
  Grid grid;
  for (const std::string& line : done) grid.rows.push_back({{line}});
  return {.title = "Recovered", .blocks = {std::move(grid)}};
}

Document history_view(const std::string& folder, const std::vector<Entry>& entries,
                      const std::vector<Decision>& decisions, std::string (*time_text)(std::int64_t)) {
  if (entries.empty() && decisions.empty())
    return {fmt::format("The journal in {} holds no actions.", folder)};
  Grid grid{{"begun", "cluster", "run", "action", "outcome", "reason"}};
  for (const Entry& entry : entries) {
    grid.rows.push_back({{time_text(entry.begun)},
                         {entry.cluster},
                         {std::to_string(entry.run)},
                         {describe(entry.step)},
                         {std::string(name_of(entry.outcome))},
                         {entry.step.reason + (entry.note.empty() ? "" : "; ") + entry.note}});
  }
  Document document{fmt::format("History: the last {}", count_of(std::ssize(entries), "action"))};
  if (!entries.empty()) document.blocks.emplace_back(std::move(grid));
  if (decisions.empty()) return document;
  Grid decided{{"time", "cluster", "plan", "decision", "by", "note"}};
  for (const Decision& own : decisions)
    decided.rows.push_back({{time_text(own.time)},
                            {own.cluster},
                            {own.plan},
                            {std::string(name_of(own.verdict))},
                            {own.by},
                            {own.note}});
  document.blocks.emplace_back(Heading{"Decisions"});
  document.blocks.emplace_back(std::move(decided));
  return document;
}

Document held_plan_view(const HeldPlan& held, std::string (*time_text)(std::int64_t)) {
  Document document{held.headline};
  document.blocks.emplace_back(
      Paragraph{fmt::format("Its id is {}, and it has waited since {}.", held.id, time_text(held.since))});
  Grid grid{{"wave", "action", "reason"}};
  for (const Step& step : held.steps)
    grid.rows.push_back({{std::to_string(step.wave)}, {describe(step)}, {step.reason}});
  document.blocks.emplace_back(std::move(grid));
  if (held.findings.empty()) return document;
  Notes notes;
  for (const Finding& finding : held.findings) notes.entries.push_back({finding.subject, finding.message});
  document.blocks.emplace_back(Heading{"Findings"});
  document.blocks.emplace_back(std::move(notes));
  return document;
}

Document doctor_view(const std::vector<Diagnosis>& diagnoses) {
  const auto count = [&](Health health) { return std::ranges::count(diagnoses, health, &Diagnosis::health); };
  Document document{fmt::format("Doctor: {} broken, {}", count(Health::kBroken),
                                count_of(count(Health::kWarning), "warning"))};
  Grid grid;
  Grid fixes;
  for (const Diagnosis& line : diagnoses) {
    grid.rows.push_back({{std::string(name_of(line.health))}, {line.check}, {line.found}});
    if (line.health == Health::kOk) continue;
    // Commands stay on lines of their own, unwrapped, to be copied.
    std::string subject = line.check;
    for (std::string& step : words_in(line.fix, "\n"))
      fixes.rows.push_back({{std::exchange(subject, "")}, {std::move(step)}});
  }
  document.blocks.emplace_back(std::move(grid));
  if (!fixes.rows.empty())
    document.blocks.insert(document.blocks.end(), {Heading{"Fixes"}, std::move(fixes)});
  return document;
}

}  // namespace evenkeel::report
