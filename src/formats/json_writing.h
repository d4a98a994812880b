#pragma once

#include <optional>
#include <string>

#include "io/json/json_writer.h"
#include "model/cluster.h"
#include "model/names.h"
#include "model/step.h"

/// The pieces that the writers of `-o json` and of snapshots share.
namespace evenkeel::formats {

using io::OrderedJson;

/// A whole document, as a command prints it.
[[nodiscard]] inline std::string text_of(const OrderedJson& json) { return io::indented(json); }

template <typename Value>
[[nodiscard]] OrderedJson or_null(const std::optional<Value>& value) {
  return value ? OrderedJson(*value) : OrderedJson();
}

template <typename Values, typename Write>
[[nodiscard]] OrderedJson list_of(const Values& values, Write write) {
  OrderedJson list = OrderedJson::array();
  for (const auto& value : values) list.push_back(write(value));
  return list;
}

/// An action as plans, reports and the history spell it. The page's script reads these fields too.
[[nodiscard]] inline OrderedJson step_json(const Step& step) {
  OrderedJson json{{"wave", step.wave}, {"kind", name_of(step.kind)}};
  if (takes_a_workload(step.kind)) {
    json["workload"] = step.workload;
    json["from"] = step.from;
    if (step.kind == ActionKind::kMove) json["to"] = step.node;
  } else if (step.kind == ActionKind::kGrow) {
    json["pool"] = step.node;
    json["count"] = step.count;
  } else {
    json["node"] = step.node;
  }
  if (step.spare) json["spare"] = true;
  json["reason"] = step.reason;
  return json;
}

[[nodiscard]] inline OrderedJson move_cost_json(const MoveCost& cost) {
  return {{"memory_bytes", cost.memory},
          {"disk_bytes", cost.disk},
          {"seconds", cost.seconds},
          {"downtime_seconds", cost.downtime},
          {"is_guess", cost.is_guess}};
}

}  // namespace evenkeel::formats
