#pragma once

#include "io/byte_source.h"
#include "model/questions/prices.h"

/// Reads a catalogue of machine types from CSV, as people type it and as spreadsheets save it.
namespace evenkeel::config {

/// The header is the first row with the cells `name` and `price`, which also tells the separator. Throws
/// InputError or PolicyError naming the line.
[[nodiscard]] Catalog read_catalog(io::ByteSource source);

}  // namespace evenkeel::config
