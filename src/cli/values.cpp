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
Number read_within(std::string_view flag, std::string_view text, Number low, Number high,
                   std::string_view what) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && end == text.end() && value >= low && value <= high) return value;
  throw PolicyError(fmt::format("{}: give {} from {} to {}, not \"{}\".", flag, what, low, high, text));
}

}  // namespace

double read_number(std::string_view flag, std::string_view text, double low, double high) {
  return read_within(flag, text, low, high, "a number");
}

std::int64_t read_count(std::string_view flag, std::string_view text, std::int64_t low, std::int64_t high) {
  return read_within(flag, text, low, high, "a whole number");
}

Share read_share(std::string_view flag, std::string_view text, double low) {
  if (text.ends_with('%')) text.remove_suffix(1);
  return std::llround(read_number(flag, text, low, 100) * kPoint);
}

double read_seconds(std::string_view flag, std::string_view text) {
  constexpr double kWeek = 7 * 24 * 3600;
  auto seconds = io::parse_duration(text);
  if (!seconds) seconds = io::parse_duration(std::string(text) + "s");
  if (seconds && *seconds > 0 && *seconds <= kWeek) return *seconds;
  throw PolicyError(fmt::format("{}: give a time such as 10, 500ms or 2m, not \"{}\".", flag, text));
}

std::size_t read_choice(std::string_view flag, std::string_view text,
                        std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, text);
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  throw PolicyError(fmt::format("{}: \"{}\" is unknown. Choose from {}.", flag, text,
                                join({choices.begin(), choices.end()}, ", ")));
}

std::vector<std::string> split_lists(const std::vector<std::string>& lists) {
  std::vector<std::string> words;
  for (std::string_view rest : lists) {
    while (!rest.empty()) {
      const std::string_view word = rest.substr(0, rest.find_first_of(", "));
      if (!word.empty()) words.emplace_back(word);
      rest.remove_prefix(std::min(rest.size(), word.size() + 1));
    }
  }
  return words;
}

}  // namespace evenkeel::cli
