#include "io/json/json_lines.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>

#include "io/json/value_scanner.h"

namespace evenkeel::io {
namespace {

std::size_t newlines_before(std::string_view text, std::size_t offset) {
  return static_cast<std::size_t>(std::ranges::count(text.substr(0, offset), '\n'));
}

}  // namespace

std::optional<std::size_t> lines_before_syntax_error(std::string_view text) {
  std::istringstream stream{std::string(text)};
  if (nlohmann::json::accept(stream) || stream.eof()) return std::nullopt;
  // The last byte that was read is at fault, and may be the newline that ends its line.
  return newlines_before(text, static_cast<std::size_t>(stream.tellg()) - 1);
}

std::size_t lines_before_value(std::string_view text, const std::vector<std::size_t>& route) {
  const auto next_token = [&](std::size_t from) { return text.find_first_not_of(" \t\r\n,:", from); };
  const auto after = [&](std::size_t at) {
    return next_token(at + ValueScanner().length(text.substr(at)).value_or(0));
  };
  std::size_t place = 0;
  std::size_t value = text.find_first_of("{[");
  for (const std::size_t position : route) {
    const bool keyed = text[value] == '{';
    place = next_token(value + 1);
    for (std::size_t skipped = 0; skipped < position; ++skipped) place = after(keyed ? after(place) : place);
    value = keyed ? after(place) : place;
  }
  return newlines_before(text, place);
}

}  // namespace evenkeel::io
