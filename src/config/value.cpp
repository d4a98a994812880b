#include "config/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "io/time.h"

namespace evenkeel::config {
namespace {

template <typename Number>
Number read_within(const SettingValue& given, Number low, Number high, std::string_view what) {
  const std::string text = given.text();
  if (const auto value = parse_number<Number>(text); value && *value >= low && *value <= high) return *value;
  given.fail(fmt::format("give {} from {} to {}, not \"{}\"", what, low, high, text));
}

std::vector<std::string> with_program(const SettingValue& given, std::vector<std::string> words) {
  if (!words.empty() && words.front().empty()) given.fail("the first word is empty. Name the program there");
  return words;
}

}  // namespace

SettingValue exactly_given(const io::Yaml& value) {
  if (value.shape != io::Yaml::Shape::kList) return {value.place(), {value.text()}};
  SettingValue all{value.place()};
  for (const io::Yaml& element : value.children) {
    all.texts.push_back(element.text());
    all.places.push_back(element.place());
  }
  return all;
}

SettingValue given(const io::Yaml& value) {
  SettingValue all = exactly_given(value);
  all.drop_empty_texts();
  return all;
}

std::vector<std::string> command_in(const io::Yaml& value) {
  if (value.texts().empty()) return {};
  return value.shape == io::Yaml::Shape::kList ? with_program(given(value), exactly_given(value).texts)
                                               : given(value).command();
}

void SettingValue::fail(std::string_view remedy) const {
  throw PolicyError(fmt::format("{}: {}.", place, remedy));
}

std::string SettingValue::name() const {
  if (text().empty()) fail("it may not be empty");
  return text();
}

bool SettingValue::is(std::string_view word) const { return lower_case(text()) == word; }

bool SettingValue::flag() const {
  if (const auto flag = io::parse_flag(text())) return *flag;
  fail(fmt::format("give true or false, not \"{}\"", text()));
}

double SettingValue::number(double low, double high) const {
  return read_within(*this, low, high, "a number");
}

std::int64_t SettingValue::count(std::int64_t low, std::int64_t high) const {
  return read_within(*this, low, high, "a whole number");
}

Share SettingValue::share(double low) const {
  std::string digits = text();
  if (digits.ends_with('%')) digits.erase(digits.find_last_not_of("% ") + 1);
  return std::llround(SettingValue{place, {digits}}.number(low, 100) * kPoint);
}

double SettingValue::seconds_or_zero() const {
  constexpr double kYear = 366 * 24 * 3600;
  auto seconds = io::parse_duration(lower_case(text()));
  if (!seconds) seconds = io::parse_duration(text() + "s");
  if (seconds && *seconds <= kYear) return *seconds;
  fail(fmt::format("give a time such as 10, 500ms or 2m, not \"{}\"", text()));
}

double SettingValue::seconds() const {
  const double seconds = seconds_or_zero();
  if (seconds <= 0) fail("give a time above zero, such as 10, 500ms or 2m");
  return seconds;
}

Amount SettingValue::millicores() const {
  std::string digits = text();
  const bool thousandths = digits.ends_with('m');
  if (thousandths) digits.pop_back();
  return std::llround(SettingValue{place, {digits}}.number(0, 1e9) * (thousandths ? 1 : 1000));
}

Amount SettingValue::bytes() const {
  const std::string whole = lower_case(text());
  const std::size_t end = std::min(whole.find_first_not_of("0123456789."), whole.size());
  const std::string unit = end == whole.size() ? "m" : join(words_in(whole.substr(end), " "), "");
  const std::size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit.front()) + 1;
  if (end == 0 || power == 0 || std::ranges::count(spelt("", "i", "b", "ib"), unit.substr(1)) == 0) {
    fail(fmt::format("give a size such as 512Mi or 4Gi, not \"{}\"", text()));
  }
  const double bytes =
      std::ldexp(SettingValue{place, {whole.substr(0, end)}}.number(0, 1e12), 10 * static_cast<int>(power));
  if (bytes > static_cast<double>(kLargestAmount))
    fail(fmt::format("{} is too large. A bare number is MiB", text()));
  return std::llround(bytes);
}

Money SettingValue::money() const {
  const std::optional<double> price = parse_number<double>(text());
  if (!price || std::isnan(*price) || *price < 1e-6 || *price > 1e6)
    fail(fmt::format("give the price of an hour as a number above zero, not \"{}\"", text()));
  return std::llround(*price * kOneUnit);
}

std::vector<std::string> SettingValue::fingerprints() const {
  std::vector<std::string> all;
  for (const SettingValue& word : each_word()) {
    std::string& digits = all.emplace_back(lower_case(word.text()));
    std::erase(digits, ':');
    if (digits.size() != 64 || digits.find_first_not_of("0123456789abcdef") != std::string::npos)
      word.fail("give the 32 bytes of a SHA-256 fingerprint, in hex");
  }
  return all;
}

io::Weekly SettingValue::weekly() const {
  if (auto weekly = io::Weekly::parse(text())) return std::move(*weekly);
  fail(fmt::format("\"{}\" is no time of the week, or its zone is unknown (its capitals count): {}", text(),
                   io::Weekly::kForms));
}

std::vector<std::string> SettingValue::command() const {
  if (texts.size() != 1) return with_program(*this, texts);
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char symbol : texts.front()) {
    if (quote == 0 && (symbol == ' ' || symbol == '\t' || symbol == '\n')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (symbol == quote || (quote == 0 && (symbol == '"' || symbol == '\''))) {
      quote = quote == 0 ? symbol : '\0';
    } else {
      words.back() += symbol;
    }
  }
  if (quote != 0 || words.empty()) fail("give a command, with every quote closed");
  return with_program(*this, words);
}

std::size_t SettingValue::choice(std::span<const std::string_view> choices) const {
  const auto found = std::ranges::find(choices, lower_case(text()));
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  fail(
      fmt::format("\"{}\" is unknown. Choose from {}", text(), join({choices.begin(), choices.end()}, ", ")));
}

std::vector<std::string> SettingValue::words(std::string_view separators) const {
  return words_in(join(texts, ","), separators);
}

std::vector<SettingValue> SettingValue::each() const {
  std::vector<SettingValue> all;
  all.reserve(texts.size());
  for (std::size_t at = 0; at < texts.size(); ++at)
    all.push_back({at < places.size() ? places[at] : place, {texts[at]}});
  return all;
}

std::vector<SettingValue> SettingValue::each_word() const {
  std::vector<SettingValue> all;
  for (const SettingValue& element : each()) {
    for (std::string& word : element.words()) all.push_back(element.with(std::move(word)));
  }
  return all;
}

void SettingValue::drop_empty_texts() {
  const std::vector<SettingValue> all = each();
  texts.clear();
  places.clear();
  for (const SettingValue& element : all) {
    if (element.text().empty()) continue;
    texts.push_back(element.text());
    places.push_back(element.place);
  }
}

Selector SettingValue::selector() const {
  try {
    return parse_selector(text());
  } catch (const PolicyError& error) {
    throw PolicyError(fmt::format("{}: {}", place, error.what()));
  }
}

}  // namespace evenkeel::config
