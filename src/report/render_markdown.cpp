#include <fmt/core.h>

#include "report/document.h"

namespace evenkeel::report {
namespace {

std::string escaped(std::string_view text) {
  constexpr std::string_view kMarkup = "\\`*_[]|#~$@";
  std::string safe;
  const std::string plain = printable(text);
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const char symbol = plain[at];
    // Entities, unlike backslashes, keep tags out in every dialect.
    if (symbol == '<' || symbol == '>' || symbol == '&') {
      safe += fmt::format("&#{};", static_cast<int>(symbol));
      continue;
    }
    if (kMarkup.find(symbol) != std::string_view::npos || plain.compare(at, 3, "://") == 0) safe += '\\';
    safe += symbol;
  }
  return safe;
}

struct MarkdownWriter {
  std::string out;

  void operator()(const Heading& heading) { out += "\n## " + escaped(heading.text) + "\n"; }
  void operator()(const Paragraph& paragraph) { out += "\n" + escaped(paragraph.text) + "\n"; }
  void operator()(const Chart& /*chart*/) {}
  void operator()(const Plot& /*plot*/) {}

  void operator()(const Notes& notes) {
    out += '\n';
    for (const Note& note : notes.entries)
      out += "- **" + escaped(note.subject) + "**: " + escaped(note.text) + "\n";
  }

  void operator()(const Grid& grid) {
    if (grid.rows.empty()) return;
    std::string rule = "|";
    out += "\n|";
    for (std::size_t column = 0; column < grid.rows.front().size(); ++column) {
      out += " " + (column < grid.header.size() ? escaped(grid.header[column]) : "") + " |";
      rule += "---|";
    }
    out += "\n" + rule + "\n";
    for (const auto& row : grid.rows) {
      out += '|';
      for (const Cell& cell : row)
        out += " " + (cell.bar ? bar_text(*cell.bar) + " " : "") + escaped(cell.text) + " |";
      out += '\n';
    }
  }
};

}  // namespace

std::string as_markdown(const Document& document) {
  MarkdownWriter writer{"# " + escaped(document.title) + "\n"};
  for (const auto& block : document.blocks) std::visit(writer, block);
  return std::move(writer.out);
}

}  // namespace evenkeel::report
