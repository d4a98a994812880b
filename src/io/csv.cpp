#include "io/csv.h"

#include <csv.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace evenkeel::io {
namespace {

struct CsvTable {
  std::vector<CsvRow> rows;
  CsvRow next{.line = 1};
};

void take_cell(void* text, std::size_t size, void* table) {
  auto& cells = static_cast<CsvTable*>(table)->next.cells;
  cells.push_back(size == 0 ? std::string() : std::string(static_cast<const char*>(text), size));
}

void take_row(int /*ending*/, void* table) {
  auto& [rows, next] = *static_cast<CsvTable*>(table);
  if (!std::ranges::all_of(next.cells, &std::string::empty)) rows.push_back(next);
  next.cells.clear();
}

}  // namespace

std::vector<CsvRow> csv_rows(std::string_view text, char separator) {
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> freed(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  CsvTable table;
  // The library counts no lines, so it gets one at a time.
  while (!text.empty()) {
    std::size_t length = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
    if (text.substr(length - 1).starts_with("\r\n")) ++length;
    csv_parse(&parser, text.data(), length, take_cell, take_row, &table);
    text.remove_prefix(length);
    if (!text.empty()) ++table.next.line;
  }
  csv_fini(&parser, take_cell, take_row, &table);
  return std::move(table.rows);
}

}  // namespace evenkeel::io
