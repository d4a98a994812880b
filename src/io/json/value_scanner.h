#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

/// Lets the splitter cut a JSON stream into values at close to the speed of reading it.
namespace evenkeel::io {

/// Finds where one JSON value ends without parsing it. It does not validate: the parser does.
class ValueScanner {
 public:
  /// Returns the length of the value at which `text` starts. If the value runs past `text`, it returns
  /// nothing, and may be called again with more of the same text.
  [[nodiscard]] std::optional<std::size_t> length(std::string_view text);
  /// How many newlines the value holds, as far as it has been scanned.
  [[nodiscard]] std::size_t newlines() const { return newlines_; }

 private:
  /// Each returns true when the value has ended, with `at_` just behind it.
  bool scan_block(const char* block);
  bool scan_bytes(std::string_view text);

  std::size_t at_ = 0;
  std::size_t newlines_ = 0;
  std::int64_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

/// Appends the position of each quote that opens or closes a string of `json`.
void find_quotes(std::string_view json, std::vector<std::uint32_t>& quotes);

}  // namespace evenkeel::io
