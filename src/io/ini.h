#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

/// Reads INI files as Python's configparser writes them, through inih.
namespace evenkeel::io {

struct IniEntry {
  std::string section;
  std::string key;
  /// The lines that continue it follow after newlines.
  std::string value;
  std::string file;
  std::size_t line = 0;
};

/// The entries in order, including any that repeat a key. Throws InputError with the file and line.
[[nodiscard]] std::vector<IniEntry> parse_ini(const std::string& file, std::string_view text);

}  // namespace evenkeel::io
