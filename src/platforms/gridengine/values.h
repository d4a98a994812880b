#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "platforms/gridengine/records.h"

/// Reads and compares the values of resources, as sge_types(5) and complex(5) describe them.
namespace evenkeel::gridengine {

/// A count, bytes, seconds, or 1 and 0 for a flag. It may be infinite. Returns nothing for any other text.
[[nodiscard]] std::optional<double> quantity_in(std::string_view text);

/// Whether the text meets an expression such as `lx-*&!(*arm*|*ppc*)`.
[[nodiscard]] bool meets_expression(std::string_view expression, const std::string& text);

/// Whether what is offered of a resource meets a request for it.
[[nodiscard]] bool satisfies(const Complex& complex, const std::string& request, const std::string& offered);

}  // namespace evenkeel::gridengine
