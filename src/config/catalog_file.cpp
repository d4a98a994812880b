#include "config/catalog_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "config/value.h"
#include "io/csv.h"
#include "io/limits.h"

namespace evenkeel::config {
namespace {

constexpr std::size_t kLargestCatalog = 16 * io::kMebibyte;
constexpr std::size_t kMostTypes = 20'000;

struct CatalogTable {
  char separator = ',';
  /// The cells are in lower case.
  io::CsvRow header;
  std::vector<io::CsvRow> rows;
};

CatalogTable find_table(const std::string& file, std::string_view text) {
  for (const char separator : {',', ';', '\t', '|'}) {
    std::vector<io::CsvRow> rows = io::csv_rows(text, separator);
    for (auto row = rows.begin(); row != rows.end(); ++row) {
      io::CsvRow header = *row;
      for (std::string& cell : header.cells) {
        cell = lower_case(cell);
        if (cell == "arch" || cell == "architecture") cell = kArchitectureLabel;
      }
      if (std::ranges::count(header.cells, "name") > 0 && std::ranges::count(header.cells, "price") > 0)
        return {separator,
                std::move(header),
                {std::make_move_iterator(row + 1), std::make_move_iterator(rows.end())}};
    }
  }
  throw InputError(
      fmt::format("{}: no row has the columns name and price. Save the catalogue as CSV, with a header such "
                  "as name,cpu,memory,price.",
                  file));
}

void require_sound_header(const std::string& place, const std::vector<std::string>& columns) {
  for (const char* needed : {"cpu", "memory"}) {
    if (std::ranges::count(columns, needed) == 0)
      throw InputError(fmt::format("{}: the header has no column {}. Add it, or rename {}.", place, needed,
                                   nearest(needed, columns)));
  }
  for (const std::string& column : columns) {
    if (!column.empty() && std::ranges::count(columns, column) > 1)
      throw InputError(fmt::format("{}: the header has the column {} twice. Remove one.", place, column));
  }
}

/// Turns a decimal comma into a point. In a file with commas between its cells, `1,234` could be either.
SettingValue with_decimal_point(const SettingValue& cell, char separator) {
  std::string text = cell.text();
  const std::size_t comma = text.find(',');
  if (comma == std::string::npos) return cell;
  const std::size_t decimals =
      std::min(text.find_first_not_of("0123456789", comma + 1), text.size()) - comma - 1;
  const bool may_group = separator == ',' && decimals == 3 && !text.starts_with("0,");
  if (may_group || text.find('.') != std::string::npos || text.rfind(',') != comma)
    cell.fail(fmt::format(
        "the comma in \"{}\" may separate thousands. Write the number with a decimal point alone", text));
  text[comma] = '.';
  return cell.with(text);
}

Money price_in(const SettingValue& cell, char separator) {
  std::string text = cell.text();
  for (const std::string_view sign : {"$", "€", "£", "\u00a0", " "}) {
    if (const std::size_t at = text.find(sign); at != std::string::npos) text.erase(at, sign.size());
  }
  return with_decimal_point(cell.with(text), separator).money();
}

std::optional<Amount> amount_in(const SettingValue& cell, std::string_view column, char separator) {
  const std::string text = cell.text();
  if (column == "cpu") return with_decimal_point(cell, separator).millicores();
  if (column == "memory") {
    if (text.find_first_not_of("0123456789.,") == std::string::npos)
      cell.fail(fmt::format("\"{}\" has no unit. Write it like 16Gi or 3114Mi", text));
    return with_decimal_point(cell, separator).bytes();
  }
  if (text.empty()) return 0;
  const std::size_t point = text.find_first_of(".,");
  // A spreadsheet may show 58 as 58.0. Three zeros could be thousands.
  const bool is_whole =
      point != std::string::npos && (text.substr(point + 1) == "0" || text.substr(point + 1) == "00");
  if (const auto count = parse_number<Amount>(is_whole ? text.substr(0, point) : text); count && *count >= 0)
    return std::min(*count, kLargestAmount);
  const bool is_size =
      text.size() > 2 && text.ends_with('i') && text.find_first_not_of("0123456789.,") == text.size() - 2;
  return is_size ? std::optional(with_decimal_point(cell, separator).bytes()) : std::nullopt;
}

/// Clouds and `uname` spell the two common architectures otherwise than Kubernetes does.
std::string architecture_in(const SettingValue& cell) {
  const std::string text = lower_case(cell.text());
  if (text == "x86_64" || text == "x86-64" || text == "x64") return "amd64";
  return text == "aarch64" ? "arm64" : text;
}

MachineType read_type(const std::string& file, const CatalogTable& table, const io::CsvRow& row) {
  const std::vector<std::string>& columns = table.header.cells;
  MachineType type{.place = fmt::format("{}:{}", file, row.line)};
  if (!std::ranges::all_of(row.cells | std::views::drop(columns.size()), &std::string::empty)) {
    throw InputError(
        fmt::format("{}: this row has more cells than the header. Put a number with a decimal comma in "
                    "quotes, or use a point.",
                    type.place));
  }
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const std::string& column = columns[at];
    const SettingValue cell{fmt::format("{}: {}", type.place, column),
                            {at < row.cells.size() ? row.cells[at] : ""}};
    if (column == "name") {
      type.name = cell.name();
    } else if (column == "price") {
      type.price = price_in(cell, table.separator);
    } else if (column == kArchitectureLabel) {
      type.cells.push_back({column, architecture_in(cell)});
    } else if (!column.empty()) {
      type.cells.push_back({column, cell.text(), amount_in(cell, column, table.separator)});
    }
  }
  return type;
}

}  // namespace

Catalog read_catalog(io::ByteSource source) {
  const std::string_view text = source.peek(kLargestCatalog + 1);
  if (text.size() > kLargestCatalog)
    throw InputError(fmt::format(
        "{}: a catalogue may have 16 MiB at most. Check that this is the right file.", source.name()));
  const CatalogTable table = find_table(source.name(), text);
  const std::string place = fmt::format("{}:{}", source.name(), table.header.line);
  require_sound_header(place, table.header.cells);
  if (table.rows.empty()) throw InputError(place + ": no type follows the header. Add a row for each.");
  if (table.rows.size() > kMostTypes)
    throw InputError(fmt::format("{}: it has over {} types. Keep those that you would buy.", source.name(),
                                 grouped(kMostTypes)));
  Catalog catalog;
  std::map<std::string, std::size_t> lines;
  for (const io::CsvRow& row : table.rows) {
    const MachineType& type = catalog.emplace_back(read_type(source.name(), table, row));
    if (const auto [first, fresh] = lines.try_emplace(lower_case(type.name), row.line); !fresh)
      throw InputError(fmt::format("{}: {} is already on line {}. Keep one of them.", type.place, type.name,
                                   first->second));
  }
  // The order of the rows must not reach an answer.
  std::ranges::sort(catalog, {}, &MachineType::name);
  return catalog;
}

}  // namespace evenkeel::config
