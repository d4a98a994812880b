#include "io/ini.h"

#include <fmt/core.h>
#include <ini.h>

#include <algorithm>
#include <mutex>

#include "base/error.h"

namespace evenkeel::io {
namespace {

constexpr int kLongestIniLine = 1 << 16;

/// inih does not tell its handler the line, so the reader counts them.
struct IniReading {
  const std::string* file = nullptr;
  std::string_view rest;
  std::size_t line = 0;
  bool is_indented = false;
  bool is_too_long = false;
  std::vector<IniEntry> entries;
};

char* next_ini_line(char* buffer, int size, void* stream) {
  IniReading& reading = *static_cast<IniReading*>(stream);
  if (reading.rest.empty()) return nullptr;
  const std::string_view line = reading.rest.substr(0, reading.rest.find('\n'));
  ++reading.line;
  reading.is_too_long = std::ssize(line) >= size - 1;
  if (reading.is_too_long) return nullptr;
  reading.rest.remove_prefix(std::min(reading.rest.size(), line.size() + 1));
  reading.is_indented = line.starts_with(' ') || line.starts_with('\t');
  *std::ranges::copy(line, buffer).out = '\0';
  return buffer;
}

int take_ini_entry(void* stream, const char* section, const char* key, const char* value) {
  IniReading& reading = *static_cast<IniReading*>(stream);
  std::vector<IniEntry>& entries = reading.entries;
  if (reading.is_indented && !entries.empty() && entries.back().section == section &&
      entries.back().key == key) {
    entries.back().value += fmt::format("\n{}", value);
  } else {
    entries.push_back({section, key, value, *reading.file, reading.line});
  }
  return 1;
}

}  // namespace

std::vector<IniEntry> parse_ini(const std::string& file, std::string_view text) {
  static std::once_flag once;
  std::call_once(once, [] {
    ini_max_line = kLongestIniLine;
    ini_allow_inline_comments = false;
  });
  IniReading reading{&file, text};
  if (const int line = ini_parse_stream(next_ini_line, &reading, take_ini_entry, &reading); line != 0)
    throw InputError(
        fmt::format("{}:{}: write each line as [section], KEY=value or a # comment.", file, line));
  if (reading.is_too_long)
    throw InputError(fmt::format("{}:{}: the line is longer than 64 KiB. Shorten it.", file, reading.line));
  return std::move(reading.entries);
}

}  // namespace evenkeel::io
