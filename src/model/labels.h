#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// Labels of nodes and workloads, and the selectors that choose by them.
namespace evenkeel {

/// Key and value pairs, sorted by key.
using Labels = std::vector<std::pair<std::string, std::string>>;

/// The value under `key`, or null.
[[nodiscard]] const std::string* find_label(const Labels& labels, std::string_view key);

enum class Match : std::uint8_t { kIn, kNotIn, kExists, kAbsent, kAbove, kBelow, kNever };

struct Requirement {
  std::string key;
  Match match = Match::kIn;
  std::vector<std::string> values;

  auto operator<=>(const Requirement&) const = default;
};

/// A selector holds when all its requirements do, so an empty one selects everything.
using Selector = std::vector<Requirement>;

/// Whether a label's value meets the requirement. `value` is null where the label is absent.
[[nodiscard]] bool holds(const Requirement& requirement, const std::string* value);
[[nodiscard]] bool selects(const Selector& selector, const Labels& labels);

/// Reads `a=b,c!=d,e in (x,y),f,!g`. Throws PolicyError on anything else.
[[nodiscard]] Selector parse_selector(std::string_view text);
/// The selector as it would be typed, or "everything" for an empty one.
[[nodiscard]] std::string describe(const Selector& selector);

}  // namespace evenkeel
