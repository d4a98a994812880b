#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace evenkeel::io {

/// A small JSON value, already written out. It spares request bodies the JSON library's header.
class JsonText {
 public:
  using Members = std::vector<std::pair<std::string, JsonText>>;

  // Implicit, so that a body reads like the JSON that it makes.
  JsonText(std::string_view text);
  JsonText(const std::string& text) : JsonText(std::string_view(text)) {}
  JsonText(const char* text) : JsonText(std::string_view(text)) {}
  JsonText(std::int64_t number) : text_(std::to_string(number)) {}
  template <std::same_as<bool> Flag>
  JsonText(Flag flag) : text_(flag ? "true" : "false") {}
  JsonText(std::nullptr_t) : text_("null") {}

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  friend JsonText object(const Members& members);
  friend JsonText list(const std::vector<JsonText>& elements);

  std::string text_;
};

[[nodiscard]] JsonText object(const JsonText::Members& members);
[[nodiscard]] JsonText list(const std::vector<JsonText>& elements);

}  // namespace evenkeel::io
