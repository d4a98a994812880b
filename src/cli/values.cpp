#include "cli/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/time.h"
#include "model/words.h"

namespace evenkeel::cli {
namespace {

template <typename Number>
Number read_within(const Given& given, Number low, Number high, std::string_view what) {
  const std::string text = given.text();
  const std::string_view view = text;
  Number value = 0;
  const auto [end, error] = std::from_chars(view.begin(), view.end(), value);
  if (error == std::errc{} && end == view.end() && value >= low && value <= high) return value;
  given.fail(fmt::format("give {} from {} to {}, not \"{}\"", what, low, high, text));
}

}  // namespace

void Given::fail(std::string_view remedy) const { throw PolicyError(fmt::format("{}: {}.", place, remedy)); }

std::string Given::name() const {
  if (text().empty()) fail("it may not be empty");
  return text();
}

bool Given::is(std::string_view word) const { return lower_case(text()) == word; }

bool Given::flag() const {
  if (is("true") || is("yes") || is("on") || is("1")) return true;
  if (is("false") || is("no") || is("off") || is("0")) return false;
  fail(fmt::format("give true or false, not \"{}\"", text()));
}

double Given::number(double low, double high) const { return read_within(*this, low, high, "a number"); }

std::int64_t Given::count(std::int64_t low, std::int64_t high) const {
  return read_within(*this, low, high, "a whole number");
}

Share Given::share(double low) const {
  std::string digits = text();
  if (digits.ends_with('%')) digits.pop_back();
  return std::llround(Given{place, {digits}}.number(low, 100) * kPoint);
}

double Given::seconds_or_zero() const {
  constexpr double kYear = 366 * 24 * 3600;
  auto seconds = io::parse_duration(lower_case(text()));
  if (!seconds) seconds = io::parse_duration(text() + "s");
  if (seconds && *seconds <= kYear) return *seconds;
  fail(fmt::format("give a time such as 10, 500ms or 2m, not \"{}\"", text()));
}

double Given::seconds() const {
  const double seconds = seconds_or_zero();
  if (seconds <= 0) fail("give a time above zero, such as 10, 500ms or 2m");
  return seconds;
}

std::size_t Given::choice(std::span<const std::string_view> choices) const {
  const auto found = std::ranges::find(choices, lower_case(text()));
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  fail(
      fmt::format("\"{}\" is unknown. Choose from {}", text(), join({choices.begin(), choices.end()}, ", ")));
}

std::vector<std::string> Given::words() const { return words_in(join(texts, ","), ", "); }

std::vector<Given> Given::each_word() const {
  std::vector<Given> each;
  for (std::string& word : words()) each.push_back({place, {std::move(word)}});
  return each;
}

}  // namespace evenkeel::cli
