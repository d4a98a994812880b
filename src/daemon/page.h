#pragma once

#include <string_view>

/// The files in `page/`, which the build puts into the program.
namespace evenkeel::daemon {

[[nodiscard]] std::string_view page_html();
[[nodiscard]] std::string_view page_css();
[[nodiscard]] std::string_view page_js();

}  // namespace evenkeel::daemon
