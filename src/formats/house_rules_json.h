#pragma once

#include "io/json/json.h"
#include "io/json/json_writer_fwd.h"
#include "model/house_rules.h"

/// A saved plan carries the rules under which it was made, so that they hold when it is applied.
namespace evenkeel::formats {

[[nodiscard]] io::OrderedJson house_json(const HouseRules& house);
/// Reads what house_json() wrote. An absent value gives no rules. Throws InputError.
[[nodiscard]] HouseRules read_house_rules(io::Json json);

}  // namespace evenkeel::formats
