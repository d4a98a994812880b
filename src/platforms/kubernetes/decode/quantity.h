#pragma once

#include <optional>
#include <string_view>

#include "io/json/json.h"
#include "model/cluster.h"

/// Parses Kubernetes quantities such as 500m or 4Gi exactly, so that sums of requests agree with the
/// scheduler's.
namespace evenkeel::kubernetes {

/// Billionths of a unit, the finest that the API keeps. Quantities are summed in these and rounded once.
__extension__ using Nanos = __int128;

/// Returns nothing if `text` is not a Kubernetes quantity. Huge values saturate.
[[nodiscard]] std::optional<Nanos> parse_quantity(std::string_view text);
/// Returns zero if the value is absent. Throws InputError if it is malformed or negative.
[[nodiscard]] Nanos read_quantity(io::Json value);
/// Rounds up, as the scheduler does: CPU to millicores, the rest to whole units.
[[nodiscard]] Amount to_amount(std::string_view resource, Nanos quantity);

}  // namespace evenkeel::kubernetes
