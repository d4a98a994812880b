#include "io/json/json_text.h"

#include <nlohmann/json.hpp>

namespace evenkeel::io {

JsonText::JsonText(std::string_view text)
    : text_(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {}

JsonText object(const JsonText::Members& members) {
  JsonText whole = nullptr;
  whole.text_ = "{";
  for (const auto& [key, value] : members) {
    whole.text_ += (whole.text_.size() > 1 ? "," : "") + JsonText(key).text_ + ":" + value.text_;
  }
  whole.text_ += "}";
  return whole;
}

JsonText list(const std::vector<JsonText>& elements) {
  JsonText whole = nullptr;
  whole.text_ = "[";
  for (const JsonText& element : elements) whole.text_ += (whole.text_.size() > 1 ? "," : "") + element.text_;
  whole.text_ += "]";
  return whole;
}

}  // namespace evenkeel::io
