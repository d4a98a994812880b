#include <algorithm>

#include "formats/json_output.h"
#include "formats/json_writing.h"
#include "io/time.h"

namespace evenkeel::formats {
namespace {

OrderedJson entry_json(const Entry& entry) {
  OrderedJson json = step_json(entry.step);
  json.update({{"outcome", name_of(entry.outcome)},
               {"note", entry.note},
               {"cluster", entry.cluster},
               {"run", entry.run},
               {"begun", io::utc_time(entry.begun)},
               {"ended", entry.ended == 0 ? OrderedJson() : OrderedJson(io::utc_time(entry.ended))}});
  return json;
}

}  // namespace

std::string run_json(const RunReport& report) {
  return text_of({{"format", "evenkeel.apply/1"},
                  {"cluster", report.cluster},
                  {"complete", report.shortfall.empty()},
                  {"shortfall", report.shortfall},
                  {"summary",
                   {{"planned", report.planned_moves},
                    {"landed", report.moves(Outcome::kDone)},
                    {"missed", report.moves(Outcome::kMissed)},
                    {"failed", report.moves(Outcome::kFailed)},
                    {"evicted", report.count(ActionKind::kEvict, Outcome::kDone)},
                    {"replans", report.replans}}},
                  {"recovered", report.recovered},
                  {"actions", list_of(report.entries, entry_json)}});
}

std::string roll_json(const RollReport& report) {
  return text_of({{"format", "evenkeel.roll/1"},
                  {"cluster", report.cluster},
                  {"complete", report.shortfall.empty()},
                  {"shortfall", report.shortfall},
                  {"done", report.done},
                  {"skipped", report.skipped},
                  {"moves", report.moves}});
}

std::string dry_run_json(const std::vector<Entry>& entries) {
  return text_of({{"format", "evenkeel.dry-run/1"}, {"actions", list_of(entries, [](const Entry& entry) {
                                                       OrderedJson json = step_json(entry.step);
                                                       json.update({{"accepted", entry.note.empty()},
                                                                    {"note", entry.note}});
                                                       return json;
                                                     })}});
}

std::string steps_json(const std::vector<Step>& steps, const std::vector<Finding>& findings, bool cut_short) {
  const auto action_json = [](const Step& step) {
    OrderedJson json = step_json(step);
    if (step.passes_max_load) json["passes_max_load"] = true;
    return json;
  };
  const auto finding_json = [](const Finding& own) {
    return OrderedJson{{"subject", own.subject}, {"message", own.message}};
  };
  return io::compact({{"format", kPlanFormat},
                      {"summary", {{"cut_short", cut_short}}},
                      {"actions", list_of(steps, action_json)},
                      {"findings", list_of(findings, finding_json)}});
}

std::string held_plan_json(const HeldPlan& held) {
  return text_of({{"format", "evenkeel.held-plan/1"},
                  {"id", held.id},
                  {"cluster", held.cluster},
                  {"since", io::utc_time(held.since)},
                  {"headline", held.headline},
                  {"decision", held.decision ? OrderedJson(name_of(held.decision->verdict)) : OrderedJson()},
                  {"actions", list_of(held.steps, step_json)}});
}

std::string recovery_json(const std::vector<std::string>& done) {
  return text_of({{"format", "evenkeel.recover/1"}, {"recovered", done}});
}

std::string history_json(const std::vector<Entry>& entries, const std::vector<Decision>& decisions) {
  const auto decision_json = [](const Decision& own) {
    return OrderedJson{{"plan", own.plan},       {"decision", name_of(own.verdict)},
                       {"by", own.by},           {"time", io::utc_time(own.time)},
                       {"cluster", own.cluster}, {"note", own.note}};
  };
  return text_of({{"format", "evenkeel.history/1"},
                  {"actions", list_of(entries, entry_json)},
                  {"decisions", list_of(decisions, decision_json)}});
}

std::string diagnoses_json(const std::vector<Diagnosis>& diagnoses) {
  const auto check = [](const Diagnosis& line) {
    return OrderedJson{
        {"check", line.check}, {"health", name_of(line.health)}, {"found", line.found}, {"fix", line.fix}};
  };
  return text_of({{"format", "evenkeel.doctor/1"},
                  {"healthy", std::ranges::count(diagnoses, Health::kBroken, &Diagnosis::health) == 0},
                  {"checks", list_of(diagnoses, check)}});
}

}  // namespace evenkeel::formats
