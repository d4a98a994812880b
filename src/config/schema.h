#pragma once

#include <string>

#include "config/catalogue.h"

/// Describes the configuration file to editors, which then complete and check its keys.
namespace evenkeel::config {

/// A JSON Schema with one line for each key, so that a change to it is easy to review.
[[nodiscard]] std::string schema_of(const Catalogue& catalogue);

}  // namespace evenkeel::config
