#pragma once

#include <string>

namespace evenkeel::cli {

/// A JSON Schema of the configuration file, made from the tables of settings.
[[nodiscard]] std::string config_schema();

}  // namespace evenkeel::cli
