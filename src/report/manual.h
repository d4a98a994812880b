#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// Renders the reference of commands and flags, as Markdown or as a manual page.
namespace evenkeel::report {

/// A heading with a paragraph, lines to type, and terms with their meanings.
struct ManualSection {
  std::string title;
  std::string text;
  std::vector<std::string> examples;
  std::vector<std::pair<std::string, std::string>> terms;
  bool is_chapter = false;
};

/// In both, neighbouring sections with one title share a heading.
[[nodiscard]] std::string manual_as_markdown(const std::vector<ManualSection>& sections);
[[nodiscard]] std::string manual_as_roff(const std::vector<ManualSection>& sections,
                                         std::string_view version);

}  // namespace evenkeel::report
