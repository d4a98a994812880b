#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

/// Splits CSV into rows and cells.
namespace evenkeel::io {

struct CsvRow {
  /// The line on which the row ends.
  std::size_t line = 0;
  /// Blanks around a cell are dropped.
  std::vector<std::string> cells;
};

/// Returns the rows that have any text. It accepts stray quotes, as spreadsheets do.
[[nodiscard]] std::vector<CsvRow> csv_rows(std::string_view text, char separator);

}  // namespace evenkeel::io
