#pragma once

#include <string>

#include "cli/options.h"
#include "report/document.h"

namespace evenkeel::cli {

/// For any output but JSON.
[[nodiscard]] std::string render(const report::Document& document, Output output);
void print(const report::Document& document, Output output);

/// Writes `--out`, unless that would destroy an input.
void save(const Options& options, std::string_view content);

}  // namespace evenkeel::cli
