#include "report/manual.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace evenkeel::report {
namespace {

/// Puts a backslash before each of `special`.
std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string safe;
  for (const char symbol : text) {
    if (special.find(symbol) != std::string_view::npos) safe += '\\';
    safe += symbol;
  }
  return safe;
}

}  // namespace

std::string manual_as_markdown(const std::vector<ManualSection>& sections) {
  std::string text = "# Reference\n\nPrinted by `evenkeel reference markdown`.\n";
  std::string_view title;
  for (const ManualSection& section : sections) {
    if (std::exchange(title, section.title) != section.title)
      text += fmt::format("\n{} {}\n", section.is_chapter ? "##" : "###", section.title);
    if (!section.text.empty()) text += fmt::format("\n{}\n", section.text);
    if (!section.examples.empty()) text += fmt::format("\n    {}\n", join(section.examples, "\n    "));
    if (!section.terms.empty()) text += "\n| Name | Meaning |\n|---|---|\n";
    for (const auto& [term, meaning] : section.terms)
      text += fmt::format("| `{}` | {} |\n", with_backslashes(term, "|"), with_backslashes(meaning, "|*<"));
  }
  return text;
}

std::string manual_as_roff(const std::vector<ManualSection>& sections, std::string_view version) {
  const auto line = [](std::string_view words) { return "\\&" + with_backslashes(words, "-\\") + "\n"; };
  std::string text =
      R"(.TH EVENKEEL 1 "" "evenkeel )" + std::string(version) +
      "\"\n.SH NAME\n"
      "evenkeel \\- keep a cluster's nodes evenly loaded, or as few as the work needs\n"
      ".SH SYNOPSIS\n\\fBevenkeel\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n.SH DESCRIPTION\n"
      "evenkeel shows a short, legal, explained plan for a Kubernetes, Proxmox VE or Slurm cluster,\n"
      "applies it, and stops and wakes nodes with demand. The manual is in share/doc/evenkeel.\n";
  std::string_view title;
  for (const ManualSection& section : sections) {
    std::string heading = section.title;
    if (section.is_chapter)
      std::ranges::transform(heading, heading.begin(), [](unsigned char c) { return std::toupper(c); });
    text += std::exchange(title, section.title) == section.title
                ? ".PP\n"
                : fmt::format(".S{} {}\n", section.is_chapter ? 'H' : 'S', heading);
    if (!section.text.empty()) text += line(section.text);
    if (!section.examples.empty()) text += ".IP\n.EX\n" + line(join(section.examples, "\n")) + ".EE\n";
    for (const auto& [term, meaning] : section.terms) text += ".TP\n.B\n" + line(term) + line(meaning);
  }
  return text;
}

}  // namespace evenkeel::report
