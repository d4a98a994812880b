#include <fmt/core.h>

#include <algorithm>

#include "report/document.h"

namespace evenkeel::report {
namespace {

constexpr std::size_t kLineWidth = 100;
constexpr Share kBarCells = 10;
constexpr std::string_view kBold = "1";
constexpr std::string_view kDim = "2";
constexpr std::string_view kRed = "31";
constexpr std::string_view kYellow = "33";
constexpr std::string_view kCyan = "36";

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

/// Returns the length in bytes of the control character or direction override that `text` starts with, or
/// zero.
std::size_t hidden_sequence(std::string_view text) {
  const auto byte = [&](std::size_t at) {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
  };
  if (byte(0) < 0x20 || byte(0) == 0x7F) return 1;
  if (byte(0) == 0xC2 && byte(1) >= 0x80 && byte(1) <= 0x9F) return 2;
  const bool overrides = byte(1) == 0x80 && byte(2) >= 0xA8 && byte(2) <= 0xAE;
  const bool isolates = byte(1) == 0x81 && byte(2) >= 0xA6 && byte(2) <= 0xA9;
  return byte(0) == 0xE2 && (overrides || isolates) ? 3 : 0;
}

class TextWriter {
 public:
  TextWriter(const Document& document, bool colour) : limit_(document.limit), colour_(colour) {
    out_ = painted(printable(document.title), kBold) + "\n";
  }

  void operator()(const Heading& heading) {
    out_ += "\n" + painted(printable(heading.text), kBold) + "\n";
    indent_ = "  ";
  }

  void operator()(const Paragraph& paragraph) { wrap(paragraph.text, indent_); }

  void operator()(const Notes& notes) {
    for (const Note& note : notes.entries) {
      out_ += indent_ + painted(printable(note.subject), kYellow) + "\n";
      wrap(note.text, indent_ + "  ");
    }
  }

  void operator()(const Grid& grid) {
    std::vector<std::size_t> widths;
    const auto widen = [&](std::size_t column, std::size_t width) {
      widths.resize(std::max(widths.size(), column + 1));
      widths[column] = std::max(widths[column], width);
    };
    for (std::size_t column = 0; column < grid.header.size(); ++column) {
      widen(column, width_of(printable(grid.header[column])));
    }
    for (const auto& row : grid.rows) {
      for (std::size_t column = 0; column < row.size(); ++column) widen(column, width_of(plain(row[column])));
    }
    std::vector<Cell> header;
    for (const std::string& title : grid.header) header.push_back({title});
    if (!header.empty()) write_row(header, widths, kDim);
    for (const auto& row : grid.rows) write_row(row, widths, "");
  }

  void operator()(const Chart& /*chart*/) {}
  void operator()(const Plot& /*plot*/) {}

  std::string take() { return std::move(out_); }

 private:
  [[nodiscard]] std::string painted(const std::string& text, std::string_view style) const {
    return colour_ && !style.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : text;
  }

  static std::string plain(const Cell& cell) {
    return cell.bar ? fmt::format("{} {:>4}", bar_text(*cell.bar), printable(cell.text))
                    : printable(cell.text);
  }

  void write_row(const std::vector<Cell>& row, const std::vector<std::size_t>& widths,
                 std::string_view style) {
    std::string gap = indent_;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const Cell& cell = row[column];
      const std::string text = plain(cell);
      if (cell.bar) style = *cell.bar > limit_ ? kRed : kCyan;
      if (!text.empty()) out_ += std::exchange(gap, "") + painted(text, style);
      if (cell.bar) style = "";
      gap.append(widths[column] - width_of(text) + 2, ' ');
    }
    out_ += '\n';
  }

  void wrap(std::string_view raw, const std::string& indent) {
    const std::string text = printable(raw);
    std::string_view rest = text;
    while (!rest.empty()) {
      std::size_t end = rest.size();
      if (indent.size() + end > kLineWidth) {
        end = rest.rfind(' ', kLineWidth - indent.size());
        if (end == std::string_view::npos) end = std::min(rest.find(' '), rest.size());
      }
      out_.append(indent).append(rest.substr(0, end)).append("\n");
      rest.remove_prefix(std::min(rest.size(), end + 1));
    }
  }

  Share limit_;
  bool colour_;
  std::string indent_;
  std::string out_;
};

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::size_t hidden = hidden_sequence(text);
    if (hidden == 0) safe += text.front();
    for (const char byte : text.substr(0, hidden))
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    text.remove_prefix(std::max<std::size_t>(1, hidden));
  }
  return safe;
}

std::string bar_text(Share share) {
  const Share filled = (share * kBarCells + kFull / 2) / kFull;
  std::string bar;
  for (Share cell = 0; cell < kBarCells; ++cell) bar += cell < filled ? "█" : "░";
  return bar;
}

std::string as_text(const Document& document, bool colour) {
  TextWriter writer(document, colour);
  for (const auto& block : document.blocks) std::visit(writer, block);
  return writer.take();
}

}  // namespace evenkeel::report
