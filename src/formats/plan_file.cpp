#include "formats/plan_file.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "formats/fields.h"
#include "formats/house_rules_json.h"
#include "formats/json_output.h"
#include "io/documents.h"
#include "model/failures.h"

namespace evenkeel::formats {
namespace {

constexpr std::string_view kRemedy = "Give a file that evenkeel plan --out wrote.";

/// Reads `scale` times a number from `low` to `high`. An absent number leaves `target` as it is.
void read_scaled(io::Json value, double low, double high, std::int64_t scale, std::int64_t& target) {
  if (!value.present()) return;
  if (value.number() < low || value.number() > high)
    value.fail(fmt::format("must be from {} to {}", low, high));
  target = std::llround(value.number() * static_cast<double>(scale));
}

Policy read_policy(io::Json saved) {
  Policy policy{.drain = read_strings(saved["drain"]),
                .open = read_strings(saved["open"]),
                .relieve = saved["relieve"].string(),
                .selector = saved["selector"].string(),
                .group_by = saved["group_by"].string(),
                .allow = read_list(saved["allow"], read_enum<ProtectionKind>),
                .surge = saved["surge"].flag(),
                .house = read_house_rules(saved["house"]),
                .seed = static_cast<std::uint64_t>(saved["seed"].integer(1))};
  if (saved["goal"].present()) policy.goal = read_enum<Goal>(saved["goal"]);
  if (saved["usage"].present()) policy.usage = read_enum<Figure>(saved["usage"]);
  if (saved["mend"].present()) policy.mend = read_list(saved["mend"], read_enum<Mend>);
  if (saved["survive"].present() && !parse_survive(saved["survive"].text(), policy))
    saved["survive"].fail("must be none, node, a count or a label");
  if (!saved["resources"].elements().empty()) policy.resources = read_strings(saved["resources"]);
  read_scaled(saved["threshold"], 0, 100, kPoint, policy.threshold);
  read_scaled(saved["min_load"], 0, 100, kPoint, policy.min_load);
  read_scaled(saved["max_load"], 1, 100, kPoint, policy.max_load);
  read_scaled(saved["max_moves"], 0, 1e9, 1, policy.max_moves);
  read_scaled(saved["cooldown"], 0, 1e9, 1, policy.cooldown);
  read_scaled(saved["effort"], 0.01, 1000, 100, policy.effort);
  return policy;
}

Step read_step(io::Json json) {
  Step step{.wave = static_cast<std::int32_t>(
                json.required("wave").integer_within(1, std::numeric_limits<std::int32_t>::max())),
            .kind = read_enum<ActionKind>(json.required("kind")),
            .reason = json["reason"].string()};
  if (takes_a_workload(step.kind)) {
    step.workload = json.required("workload").string();
    step.from = json.required("from").string();
  }
  const bool grows = step.kind == ActionKind::kGrow;
  if (grows) step.count = json.required("count").integer_within(1, 1'000'000);
  step.spare = (step.kind == ActionKind::kClose || step.kind == ActionKind::kOpen) && json["spare"].flag();
  step.passes_max_load = step.kind == ActionKind::kMove && json["passes_max_load"].flag();
  const char* place = grows ? "pool" : "node";
  if (takes_a_workload(step.kind)) place = step.kind == ActionKind::kMove ? "to" : "from";
  step.node = json.required(place).string();
  return step;
}

/// A plan that was saved before moves had `passes_max_load` says the same in a finding, whose subject lists
/// the destinations: "a and b", or "a, b, c and 2 more".
void mark_overloads_from_findings(SavedPlan& saved) {
  if (std::ranges::any_of(saved.steps, &Step::passes_max_load)) return;
  for (const Finding& finding : saved.findings) {
    if (finding.message.find(" there passes --max-load ") == std::string::npos) continue;
    const std::vector<std::string> nodes = words_in(finding.subject, ", ");
    for (Step& step : saved.steps) {
      const bool listed = finding.subject.ends_with(" more") || std::ranges::count(nodes, step.node) > 0;
      if (step.kind == ActionKind::kMove && listed) step.passes_max_load = true;
    }
  }
}

SavedPlan read_document(io::Json json) {
  SavedPlan saved{
      .cluster = json["cluster"].string(),
      .identity = json["cluster_identity"].string(),
      .has_policy = json["policy"].present(),
      .policy = read_policy(json["policy"]),
      .assumes = read_strings(json["assumes"]),
      .steps = read_list(json.required("actions"), read_step),
      .findings = read_list(
          json["findings"],
          [](io::Json finding) { return Finding{finding["subject"].string(), finding["message"].string()}; }),
      .cut_short = json["summary"]["cut_short"].flag()};
  // A hand-written plan says what it drains and opens by its actions alone.
  for (const Step& step : saved.steps) {
    if (step.spare || (step.kind != ActionKind::kClose && step.kind != ActionKind::kOpen)) continue;
    auto& names = step.kind == ActionKind::kClose ? saved.policy.drain : saved.policy.open;
    if (std::ranges::count(names, step.node) == 0) names.push_back(step.node);
  }
  mark_overloads_from_findings(saved);
  return saved;
}

}  // namespace

SavedPlan read_plan(io::ByteSource& source, const io::Chatter& chatter) {
  std::optional<SavedPlan> saved;
  io::JsonParser parser;
  io::read_pieces(source, chatter, [&](const io::Piece& piece) {
    io::at_place(source.name(), piece.line, kRemedy, [&] {
      const io::Json json = parser.parse_padded(piece.text);
      const std::string_view format = json.is_object() ? json["format"].text() : "";
      if (piece.role != io::Piece::Role::kDocument || !format.starts_with("evenkeel.plan/")) {
        throw InputError("this is not a plan");
      }
      if (format != kPlanFormat) {
        throw InputError(fmt::format("this plan is {}, which needs a newer evenkeel", format));
      }
      if (saved) throw InputError("a second plan starts here");
      saved = read_document(json);
    });
  });
  if (!saved) throw InputError(fmt::format("{}: it holds no plan. {}", source.name(), kRemedy));
  return std::move(*saved);
}

}  // namespace evenkeel::formats
