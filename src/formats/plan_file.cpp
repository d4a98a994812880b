#include "formats/plan_file.h"

#include <algorithm>
#include <limits>

#include "formats/fields.h"
#include "formats/json_output.h"
#include "io/documents.h"
#include "io/error.h"

namespace evenkeel::formats {
namespace {

constexpr std::string_view kRemedy = "Give a file that evenkeel plan --out wrote.";

/// Only the settings that decide whether a plan is legal.
void read_policy(io::Json saved, Policy& policy) {
  if (!saved.present()) return;
  if (saved["goal"].present()) policy.goal = read_enum<Goal>(saved["goal"]);
  if (saved["usage"].present()) policy.usage = read_enum<Figure>(saved["usage"]);
  policy.drain = read_strings(saved["drain"]);
  policy.open = read_strings(saved["open"]);
  policy.selector = saved["selector"].string();
  policy.group_by = saved["group_by"].string();
  policy.allow = read_list(saved["allow"], read_enum<Guard>);
}

void read_action(io::Json json, const Cluster& cluster, SavedPlan& saved) {
  Action action{.wave = static_cast<std::int32_t>(
                    json.required("wave").integer_within(1, std::numeric_limits<std::int32_t>::max())),
                .kind = read_enum<ActionKind>(json.required("kind")),
                .reason = json["reason"].string()};
  const std::size_t strangers = saved.strangers.size();
  const auto known = [&](auto id, std::string_view what, std::string_view key) {
    if (!id)
      saved.strangers.emplace_back(action.wave, fmt::format("there is no {} {}", what, json[key].text()));
    return id.value_or(typename decltype(id)::value_type{});
  };
  const auto node = [&](std::string_view key) {
    return known(cluster.find_node(json.required(key).text()), "node", key);
  };
  if (action.kind == ActionKind::kMove) {
    action.workload =
        known(cluster.find_workload(json.required("workload").text()), cluster.noun, "workload");
    action.from = node("from");
  }
  action.node = node(action.kind == ActionKind::kMove ? "to" : "node");
  if (saved.strangers.size() == strangers) saved.plan.actions.push_back(std::move(action));
}

}  // namespace

SavedPlan read_plan(io::ByteSource& source, const Cluster& cluster, Policy& policy) {
  SavedPlan saved;
  io::JsonParser parser;
  int documents = 0;
  io::read_pieces(source, [&](const io::Piece& piece) {
    io::at_place(source.name(), piece.line, kRemedy, [&] {
      const io::Json json = parser.parse_padded(piece.text);
      const std::string_view format = json.is_object() ? json["format"].text() : "";
      if (piece.role != io::Piece::Role::kDocument || !format.starts_with("evenkeel.plan/")) {
        throw io::InputError("this is not a plan");
      }
      if (format != kPlanFormat) {
        throw io::InputError(fmt::format("this plan is {}, which needs a newer evenkeel", format));
      }
      if (++documents > 1) throw io::InputError("a second plan starts here");
      read_policy(json["policy"], policy);
      for (const io::Json action : json.required("actions").elements()) read_action(action, cluster, saved);
    });
  });
  if (documents == 0) throw io::InputError(fmt::format("{}: it holds no plan. {}", source.name(), kRemedy));
  // A hand-written plan says what it drains and opens by its actions alone.
  for (const Action& action : saved.plan.actions) {
    if (action.kind == ActionKind::kMove) continue;
    auto& names = action.kind == ActionKind::kClose ? policy.drain : policy.open;
    const std::string& name = cluster.nodes[action.node].name;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return saved;
}

}  // namespace evenkeel::formats
