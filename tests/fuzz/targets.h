#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace evenkeel::testing {

/// Feeds one parser. A refusal is fine. Any other exception, or a crash, is a fault.
struct FuzzTarget {
  std::string_view name;
  void (*feed)(const std::string& input);
};

[[nodiscard]] std::vector<FuzzTarget> fuzz_targets();

/// Whether the parser took the input.
bool feed(const FuzzTarget& target, const std::string& input);

}  // namespace evenkeel::testing
