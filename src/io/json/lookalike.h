#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// The items of a long list are mostly replicas, which differ from the item before only in a few names and
/// times. Finding those differences takes a tenth of the time of parsing the item.
namespace evenkeel::io {

/// Compares JSON texts with one that is known to be valid.
class LookalikeFinder {
 public:
  struct Difference {
    /// Counts the strings before this one, keys included.
    std::size_t position = 0;
    std::string_view text;
  };

  void set_model(std::string_view valid_json);

  /// Returns whether `json` is the model but for the content of a few strings, which makes it valid too.
  /// Those strings are plain ASCII without escapes, and are empty in neither text.
  [[nodiscard]] bool matches(std::string_view json);
  /// Lists what the last successful matches() found, as views into its argument.
  [[nodiscard]] const std::vector<Difference>& differences() const { return differences_; }

 private:
  std::string model_;
  /// Holds where the model's strings open and close. It is filled when first needed.
  std::vector<std::uint32_t> quotes_;
  std::vector<Difference> differences_;
};

}  // namespace evenkeel::io
