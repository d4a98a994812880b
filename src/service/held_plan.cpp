#include "service/held_plan.h"

#include <fmt/core.h>

#include <random>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "formats/json_output.h"
#include "formats/plan_file.h"
#include "model/names.h"

namespace evenkeel::service {
namespace {

constexpr std::string_view kRejectedPrefix = "rejected ";

std::int64_t time_in(const std::string& note) { return parse_number<std::int64_t>(note).value_or(0); }

std::optional<HeldPlan> held_plan_in(state::Notes& notes) {
  if (notes["id"].empty()) return std::nullopt;
  formats::SavedPlan saved;
  try {
    io::ByteSource text = io::ByteSource::of_text("the held plan", notes["plan"]);
    saved = formats::read_plan(text, {});
  } catch (const InputError&) {
    return std::nullopt;
  }
  HeldPlan held{notes["id"],       notes["cluster"],          time_in(notes["since"]),
                notes["headline"], std::move(saved.steps),    std::move(saved.findings),
                saved.cut_short,   !notes["balances"].empty()};
  // A decision may have been stored just as its plan was replaced.
  if (const auto verdict = named<Verdict>(notes["verdict"]); verdict && notes["decided"] == held.id)
    held.decision = Decision{held.id, *verdict, notes["by"], time_in(notes["at"])};
  return held;
}

}  // namespace

ApprovalNotes read_approval_notes(state::StateStore& store) {
  state::Notes notes = store.read(state::kApprovalTopic);
  ApprovalNotes read{held_plan_in(notes)};
  for (const auto& [subject, text] : notes) {
    if (subject.starts_with(kRejectedPrefix))
      read.rejected[subject.substr(kRejectedPrefix.size())] = time_in(text);
  }
  return read;
}

std::string rejection_key(const Step& step) {
  return takes_a_workload(step.kind) ? "move " + step.workload
                                     : fmt::format("{} {}", name_of(step.kind), step.node);
}

bool is_open_to(state::StateStore& store, const HeldPlan& held, Verdict verdict) {
  return !held.decision || (held.decision->verdict == Verdict::kApproved && verdict == Verdict::kRejected &&
                            !store.read_one(state::kPauseTopic, state::kPauseTopic).empty());
}

bool decide(state::StateStore& store, const Decision& decision) {
  const std::optional<HeldPlan> held = read_approval_notes(store).held;
  if (!held || held->id != decision.plan || !is_open_to(store, *held, decision.verdict)) return false;
  store.post(state::kApprovalTopic, {{"decided", decision.plan},
                                     {"verdict", std::string(name_of(decision.verdict))},
                                     {"by", decision.by},
                                     {"at", std::to_string(decision.time)}});
  return true;
}

void hold_plan(state::StateStore& store, HeldPlan& plan) {
  std::random_device random;
  plan.id = fmt::format("{:08x}{:08x}", random(), random());
  store.post(state::kApprovalTopic, {{"id", plan.id},
                                     {"cluster", plan.cluster},
                                     {"since", std::to_string(plan.since)},
                                     {"headline", plan.headline},
                                     {"plan", formats::steps_json(plan.steps, plan.findings, plan.cut_short)},
                                     {"balances", plan.balances ? "yes" : ""}});
}

void release_plan(state::StateStore& store, const std::map<std::string, std::int64_t>& rejected) {
  state::Notes changes = store.read(state::kApprovalTopic);
  for (auto& note : changes) note.second.clear();
  for (const auto& [key, until] : rejected)
    changes[std::string(kRejectedPrefix) + key] = std::to_string(until);
  store.post(state::kApprovalTopic, changes);
}

}  // namespace evenkeel::service
