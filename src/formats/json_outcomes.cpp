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

std::string recovery_json(const std::vector<std::string>& done) {
  return text_of({{"format", "evenkeel.recover/1"}, {"recovered", done}});
}

std::string history_json(const std::vector<Entry>& entries) {
  return text_of({{"format", "evenkeel.history/1"}, {"actions", list_of(entries, entry_json)}});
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
