#pragma once

#include <string>

#include "cli/options.h"
#include "report/document.h"

/// Prints a command's result in the format that was asked for.
namespace evenkeel::cli {

/// The format must not be JSON.
[[nodiscard]] std::string render(const report::Document& document, Format format);

/// Prints the one that `-o` asks for.
void print(const Options& options, const std::string& json, const report::Document& document);
/// Prints a document for people ahead of the result. Under `-o json` it goes to standard error.
void show(const Options& options, const report::Document& document);

/// Writes `--out`, unless that would destroy an input.
void save(const Options& options, std::string_view content);

/// Says it for people, or as `{"format": "evenkeel.done/1"}`, and gives the exit code.
[[nodiscard]] int done(const Options& options, const std::string& message);

}  // namespace evenkeel::cli
