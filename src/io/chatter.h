#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/byte_source.h"

/// A dump that was saved with `2>&1` or copied from a terminal holds more than its documents. This steps over
/// such lines. Each platform says what its own tools print.
namespace evenkeel::io {

/// What a tool prints beside a document, known by how a line starts. In those starts `#` is any digit.
struct Chatter {
  /// A run of arbitrary lines between two markers.
  struct Block {
    /// The start of the block's first line.
    std::string opening;
    /// Text that its last line holds anywhere, since the line before may lack its newline.
    std::string closing;
    /// What the block is, with its article, for the message about one that never ends.
    std::string name;
  };

  /// Lines that do no harm.
  std::vector<std::string> warnings;
  /// Error messages, which mean that something is missing from the dump.
  std::vector<std::string> failures;
  /// The headings of tables, which the tool prints when it is not asked for JSON or YAML.
  std::vector<std::string> tables;
  std::vector<Block> blocks;
};

/// What any of several tools prints, for input whose platform is not known yet.
[[nodiscard]] Chatter merged(const std::vector<Chatter>& parts);

/// Steps over blank lines, warnings and blocks, and advances `line` past them. Returns the first byte of what
/// follows that is not blank, or nothing at the end. Throws NotData for a table or a failure.
[[nodiscard]] std::optional<char> skip_chatter(ByteSource& source, const Chatter& chatter, std::size_t& line);

}  // namespace evenkeel::io
