#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "model/replay.h"

/// The logs that batch systems keep of ended jobs: the output of Slurm's sacct, and Grid Engine's accounting
/// file.
namespace evenkeel::formats {

/// Takes one line, and returns its job if that has run and ended. `submitted` is in Unix seconds. Throws
/// InputError without a place, which the caller adds.
using AccountingReader = std::function<std::optional<LoggedJob>(std::string_view line)>;

/// Returns the reader for a file whose first line that is no comment is this, or null if it is of neither
/// kind. That line goes to the reader too. Throws InputError if sacct's header lacks a column that is needed.
[[nodiscard]] AccountingReader accounting_reader(std::string_view first_line);

}  // namespace evenkeel::formats
