#pragma once

#include <string>

/// Descriptions of the command line for other programs, all made from its tables.
namespace evenkeel::cli {

/// A JSON Schema of the configuration file.
[[nodiscard]] std::string config_schema();

}  // namespace evenkeel::cli
