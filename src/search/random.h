#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

/// Random choices that depend only on the seed. The standard fixes its engines' output but not its
/// distributions', and a plan must be the same with every standard library.
namespace evenkeel::search {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  [[nodiscard]] std::uint64_t next() { return engine_(); }
  /// Returns a number below `bound`, which must be from 1 to 2^32.
  [[nodiscard]] std::uint32_t below(std::size_t bound) {
    return static_cast<std::uint32_t>(((engine_() >> 32) * bound) >> 32);
  }
  [[nodiscard]] bool one_in(std::size_t count) { return below(count) == 0; }

  template <typename Value>
  [[nodiscard]] Value pick(const std::vector<Value>& values) {
    return values[below(values.size())];
  }

  /// Keeps at most `count` of the values, in random order.
  template <typename Value>
  void sample(std::vector<Value>& values, std::size_t count) {
    if (count > values.size()) count = values.size();
    for (std::size_t i = 0; i < count; ++i) std::swap(values[i], values[i + below(values.size() - i)]);
    values.resize(count);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace evenkeel::search
