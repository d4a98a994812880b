#include "platforms/gridengine/values.h"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace evenkeel::gridengine {
namespace {

/// Reads an expression from the front, in which `&` binds more tightly than `|`.
class Expression {
 public:
  Expression(std::string_view expression, const std::string& text) : rest_(expression), text_(&text) {}

  bool any(int depth) {
    bool result = all(depth);
    while (take('|')) result = all(depth) || result;
    return result;
  }

 private:
  static constexpr int kDeepest = 32;

  bool take(char symbol) {
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool all(int depth) {
    bool result = one(depth);
    while (take('&')) result = one(depth) && result;
    return result;
  }

  bool one(int depth) {
    if (depth < kDeepest && take('!')) return !one(depth + 1);
    if (depth < kDeepest && take('(')) {
      const bool result = any(depth + 1);
      take(')');
      return result;
    }
    const std::string pattern(rest_.substr(0, rest_.find_first_of("&|)")));
    rest_.remove_prefix(pattern.size());
    return fnmatch(pattern.c_str(), text_->c_str(), 0) == 0;
  }

  std::string_view rest_;
  const std::string* text_;
};

/// `1:30:00`, where any part may be empty, and days may come first.
double seconds_in(std::string_view text) {
  double seconds = 0;
  for (const double unit : {1, 60, 3600, 86400}) {
    const std::size_t colon = text.rfind(':');
    seconds += unit * static_cast<double>(parse_number<std::uint32_t>(text.substr(colon + 1)).value_or(0));
    if (colon == std::string_view::npos) break;
    text = text.substr(0, colon);
  }
  return seconds;
}

}  // namespace

std::optional<double> quantity_in(std::string_view text) {
  if (const std::string word = lower_case(text); word == "true" || word == "false")
    return word == "true" ? 1 : 0;
  if (text.find(':') != std::string_view::npos) return seconds_in(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || std::isnan(number)) return std::nullopt;
  if (end == text.end()) return number;
  // A small letter is a power of 1000, and a capital one of 1024.
  const std::size_t suffix = std::string_view("kKmMgGtT").find(*end);
  if (suffix == std::string_view::npos) return std::nullopt;
  const std::size_t power = suffix / 2 + 1;
  return number * std::pow(suffix % 2 == 0 ? 1000 : 1024, power);
}

bool meets_expression(std::string_view expression, const std::string& text) {
  return Expression(expression, text).any(0);
}

bool satisfies(const Complex& complex, const std::string& request, const std::string& offered) {
  const std::string& relation = complex.relation;
  if (complex.type.ends_with("STRING") || complex.type == "HOST") {
    const bool ignores_case = complex.type == "CSTRING" || complex.type == "HOST";
    const bool matches = ignores_case ? meets_expression(lower_case(request), lower_case(offered))
                                      : meets_expression(request, offered);
    return (matches || (complex.type == "HOST" && is_host(offered, request))) != (relation == "!=");
  }
  const auto asked = quantity_in(request);
  const auto there = quantity_in(offered);
  if (!asked || !there) return false;
  if (*asked == *there) return relation == "==" || relation == "<=" || relation == ">=";
  return relation == "!=" || relation.starts_with(*asked < *there ? '<' : '>');
}

}  // namespace evenkeel::gridengine
