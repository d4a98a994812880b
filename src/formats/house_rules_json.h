#pragma once

#include "io/json/json.h"
#include "io/json/json_text.h"
#include "model/house_rules.h"

/// A saved plan carries the rules under which it was made, so that they hold when it is applied.
namespace evenkeel::formats {

[[nodiscard]] io::JsonText house_rules_json(const HouseRules& house);
[[nodiscard]] HouseRules read_house_rules(io::Json json);

}  // namespace evenkeel::formats
