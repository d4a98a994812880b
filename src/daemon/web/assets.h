#pragma once

#include <optional>
#include <string_view>

/// The files in `page/`, and the chart library with its licence, which the build puts into the program.
namespace evenkeel::daemon {

/// Returns the content of the file with this name.
[[nodiscard]] std::optional<std::string_view> asset(std::string_view name);

}  // namespace evenkeel::daemon
