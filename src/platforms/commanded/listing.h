#pragma once

#include <string_view>

#include "platforms/batch/state.h"

/// The JSON in which a site's own command lists the nodes and jobs of its batch system.
/// examples/batch.schema.json describes it.
namespace evenkeel::commanded {

inline constexpr std::string_view kListingFormat = "evenkeel.batch/1";

/// Throws InputError with the path of the value at fault. An unknown key is one, since a misspelt key could
/// make a node look idle.
[[nodiscard]] batch::BatchState parse_listing(std::string_view text);

}  // namespace evenkeel::commanded
