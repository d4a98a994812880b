#pragma once

#include <string>

#include "cli/options.h"
#include "report/document.h"

namespace evenkeel::cli {

/// For any output but JSON.
[[nodiscard]] std::string render(const report::Document& document, Output output);
void print(const report::Document& document, Output output);

/// The one that `-o` asks for.
void print(const Options& options, const std::string& json, const report::Document& document);
/// For people, ahead of the result. Under `-o json` it goes to standard error.
void show(const Options& options, const report::Document& document);

/// Writes `--out`, unless that would destroy an input.
void save(const Options& options, std::string_view content);

/// Says it for people, or as `{"format": "evenkeel.done/1"}`, and gives the exit code.
[[nodiscard]] int done(const Options& options, const std::string& message);

}  // namespace evenkeel::cli
