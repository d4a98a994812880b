#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Lists, numbers and durations as every message writes them, and small operations on ASCII text.
namespace evenkeel {

/// The parts in order, with `separator` between them.
[[nodiscard]] std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// The parts of `text` between any of `separators`, empty ones left out.
[[nodiscard]] std::vector<std::string> words_in(std::string_view text, std::string_view separators);
/// The candidate that the fewest edits turn `word` into.
[[nodiscard]] std::string nearest(std::string_view word, const std::vector<std::string>& candidates);
/// Whether a node and a host are one, though only one of the names may have a domain.
[[nodiscard]] bool is_host(std::string_view node, std::string_view host);
/// Changes ASCII letters only, whatever the locale.
[[nodiscard]] std::string lower_case(std::string_view text);
/// The names as a phrase: "a, b and c", or "a, b, c and 7 more" beyond `limit`.
[[nodiscard]] std::string some_of(const std::vector<std::string>& names, std::size_t limit = 3);
/// The value with at most `decimals` places and no trailing zeros: "12.5" or "10".
[[nodiscard]] std::string trimmed(double value, int decimals);
/// The number with commas between its thousands: "12,000".
[[nodiscard]] std::string grouped(std::int64_t number);
/// The number with its noun in the right form: "1 move" or "12,000 moves".
[[nodiscard]] std::string count_of(std::int64_t number, std::string_view noun);
/// The duration in the unit that suits it: "45 s", "10 min" or "1.5 h".
[[nodiscard]] std::string duration_text(double seconds);

/// The number that the whole of `text` spells, or nothing. Blanks and a plus sign are not accepted.
template <typename Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace evenkeel
