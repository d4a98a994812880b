#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "model/names.h"
#include "model/step.h"

/// What the writers of `-o json` share.
namespace evenkeel::formats {

using OrderedJson = nlohmann::ordered_json;

/// File names need not be UTF-8.
[[nodiscard]] inline std::string text_of(const OrderedJson& json) {
  return json.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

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

}  // namespace evenkeel::formats
