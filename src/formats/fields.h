#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "io/json/json.h"
#include "model/names.h"
#include "model/words.h"

/// Readers for the kinds of field that several of our files share.
namespace evenkeel::formats {

template <typename Enum>
[[nodiscard]] Enum read_enum(io::Json value) {
  if (const auto known = named<Enum>(value.text())) return *known;
  const auto all = names(Enum{});
  value.fail(fmt::format("\"{}\" is not one of {}", value.text(), join({all.begin(), all.end()}, ", ")));
}

template <typename Read>
[[nodiscard]] auto read_list(io::Json list, Read read) {
  std::vector<decltype(read(list))> values;
  for (const io::Json element : list.elements()) values.push_back(read(element));
  return values;
}

[[nodiscard]] inline std::vector<std::string> read_strings(io::Json list) {
  return read_list(list, [](io::Json element) { return element.string(); });
}

}  // namespace evenkeel::formats
