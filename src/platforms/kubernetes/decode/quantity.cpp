#include "platforms/kubernetes/decode/quantity.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace evenkeel::kubernetes {
namespace {

constexpr Nanos kBillion = 1'000'000'000;
constexpr Nanos kSaturated = Nanos{kLargestAmount} * kBillion;

struct Scale {
  int tens = 0;
  int kibis = 0;
};

std::optional<Scale> read_suffix(std::string_view suffix) {
  if (suffix.empty()) return Scale{};
  if (suffix.size() == 1) {
    const std::size_t step = std::string_view("num kMGTPE").find(suffix);
    if (step == std::string_view::npos || suffix == " ") return std::nullopt;
    return Scale{.tens = 3 * static_cast<int>(step) - 9};
  }
  if (suffix.size() == 2 && suffix.back() == 'i') {
    const std::size_t step = std::string_view("KMGTPE").find(suffix.front());
    if (step == std::string_view::npos) return std::nullopt;
    return Scale{.kibis = static_cast<int>(step) + 1};
  }
  if (suffix.front() != 'e' && suffix.front() != 'E') return std::nullopt;
  suffix.remove_prefix(suffix[1] == '+' ? 2 : 1);
  const auto exponent = parse_number<std::int16_t>(suffix);
  if (!exponent) return std::nullopt;
  return Scale{.tens = *exponent};
}

Nanos scaled(Nanos value, Scale scale) {
  for (int i = 0; i < scale.kibis; ++i) value *= 1024;
  for (int i = 0; i < scale.tens && value < kSaturated; ++i) value *= 10;
  for (int i = 0; i > scale.tens && value > 1; --i) value = (value + 9) / 10;
  return std::min(value, kSaturated);
}

}  // namespace

std::optional<Nanos> parse_quantity(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);

  Nanos mantissa = 0;
  int tens = 9;
  bool digits = false;
  bool fraction = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char symbol = text.front();
    if (symbol == '.' && !fraction) {
      fraction = true;
      continue;
    }
    if (symbol < '0' || symbol > '9') break;
    digits = true;
    // Beyond 19 digits only the magnitude matters, and a binary suffix could overflow.
    const bool kept = mantissa < kBillion * kBillion;
    if (kept) mantissa = mantissa * 10 + (symbol - '0');
    tens += (kept ? 0 : 1) - (fraction ? 1 : 0);
  }
  const auto scale = read_suffix(text);
  if (!digits || !scale) return std::nullopt;
  const Nanos value = scaled(mantissa, {scale->tens + tens, scale->kibis});
  return negative ? -value : value;
}

Nanos read_quantity(io::Json value) {
  if (!value.present()) return 0;
  const auto quantity = parse_quantity(value.text());
  if (!quantity || *quantity < 0) {
    value.fail(fmt::format("\"{}\" is not a quantity such as 2, 500m or 4Gi", value.text()));
  }
  return *quantity;
}

Amount to_amount(std::string_view resource, Nanos quantity) {
  const Nanos unit = resource == "cpu" ? kBillion / 1000 : kBillion;
  return static_cast<Amount>(std::min<Nanos>((quantity + unit - 1) / unit, kLargestAmount));
}

}  // namespace evenkeel::kubernetes
