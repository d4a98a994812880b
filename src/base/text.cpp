#include "base/text.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace evenkeel {

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::vector<std::string> words_in(std::string_view text, std::string_view separators) {
  std::vector<std::string> words;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(separators));
    if (!word.empty()) words.emplace_back(word);
    text.remove_prefix(std::min(text.size(), word.size() + 1));
  }
  return words;
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string own = lower_case(word.substr(0, 100));
  const auto edits_to = [&](const std::string& candidate) {
    std::vector<std::size_t> row(own.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : lower_case(candidate)) {
      std::size_t diagonal = row[0]++;
      for (std::size_t at = 1; at < row.size(); ++at) {
        diagonal = std::exchange(
            row[at], std::min({row[at] + 1, row[at - 1] + 1, diagonal + (own[at - 1] == letter ? 0 : 1)}));
      }
    }
    return row.back();
  };
  return candidates.empty() ? "" : *std::ranges::min_element(candidates, {}, edits_to);
}

bool is_host(std::string_view node, std::string_view host) {
  const std::string first = lower_case(node) + ".";
  const std::string second = lower_case(host) + ".";
  return first.starts_with(second) || second.starts_with(first);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& symbol : lower) {
    if (symbol >= 'A' && symbol <= 'Z') symbol = static_cast<char>(symbol - 'A' + 'a');
  }
  return lower;
}

std::string some_of(const std::vector<std::string>& names, std::size_t limit) {
  if (names.size() <= 1) return names.empty() ? "none" : names.front();
  const bool all = names.size() <= limit + 1;
  const auto shown = static_cast<std::ptrdiff_t>(all ? names.size() - 1 : limit);
  const std::string last = all ? names.back() : grouped(std::ssize(names) - shown) + " more";
  return join({names.begin(), names.begin() + shown}, ", ") + " and " + last;
}

std::string trimmed(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string grouped(std::int64_t number) {
  std::string text = std::to_string(number);
  const std::ptrdiff_t sign = number < 0 ? 1 : 0;
  for (auto at = std::ssize(text) - 3; at > sign; at -= 3) text.insert(static_cast<std::size_t>(at), ",");
  return text;
}

std::string count_of(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string duration_text(double seconds) {
  if (seconds < 120) return trimmed(seconds, 1) + " s";
  return seconds < 7200 ? trimmed(seconds / 60, 1) + " min" : trimmed(seconds / 3600, 1) + " h";
}

}  // namespace evenkeel
