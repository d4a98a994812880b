#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/policy.h"

/// A report is built once as a Document and rendered for a terminal, as Markdown or as HTML. All its
/// strings are plain text: escaping is the renderers' job alone.
namespace evenkeel::report {

struct Heading {
  std::string text;
};

struct Paragraph {
  std::string text;
};

struct Cell {
  std::string text;
  /// If this is set, a bar of this length is drawn in front of the text.
  std::optional<Share> bar;
};

/// A table.
struct Grid {
  /// This is empty for a table without a header.
  std::vector<std::string> header;
  std::vector<std::vector<Cell>> rows;
};

struct Note {
  std::string subject;
  std::string text;
};

struct Notes {
  std::vector<Note> entries;
};

/// A bar chart with one column for each node. Only HTML shows it.
struct Chart {
  struct Column {
    std::string name;
    Share before = 0;
    std::optional<Share> after;
  };

  std::string title;
  std::vector<Column> columns;
};

/// A line chart. Only HTML shows it.
struct Plot {
  struct Point {
    double x = 0;
    double y = 0;
    std::string label;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
};

struct Document {
  std::string title;
  /// Bars above this are drawn as too high.
  Share limit = kFull;
  std::vector<std::variant<Heading, Paragraph, Grid, Notes, Chart, Plot>> blocks;
};

[[nodiscard]] std::string as_text(const Document& document, bool colour);
[[nodiscard]] std::string as_markdown(const Document& document);
[[nodiscard]] std::string as_html(const Document& document);

/// Returns `text` with every character that could steer a terminal, or reorder what it shows, spelt out in
/// hex.
[[nodiscard]] std::string printable(std::string_view text);
[[nodiscard]] std::string html_escaped(std::string_view text);
[[nodiscard]] std::string plot_html(const Plot& plot);
/// Draws a share as a bar that is ten characters wide.
[[nodiscard]] std::string bar_text(Share share);

}  // namespace evenkeel::report
