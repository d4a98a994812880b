#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// The limits on what input may hold. Each is far above what any platform supports, and docs/limits.md
/// repeats them.
namespace evenkeel::io {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20;

inline constexpr std::size_t kLargestInput = 16'384 * kMebibyte;
inline constexpr std::size_t kLargestValue = 64 * kMebibyte;
/// Dumps pack by up to about 100 to 1, and gzip by 1,030 at most. It applies beyond kLargestValue.
inline constexpr std::size_t kMostExpansion = 400;
inline constexpr int kDeepestNesting = 200;

inline constexpr std::size_t kMostObjects = 5'000'000;
inline constexpr std::size_t kMostNodes = 100'000;
inline constexpr std::size_t kMostWorkloads = 2'000'000;
inline constexpr std::size_t kMostResources = 1'000;
/// Pairs of a rule with a node or a kind of workload. They grow with the square of the input.
inline constexpr std::size_t kMostPairs = 200'000'000;

/// Throws InputError if `count` is above `limit`.
void require_at_most(std::size_t count, std::size_t limit, std::string_view what);
/// Throws the InputError for a value that starts at this place and is longer than kLargestValue.
[[noreturn]] void refuse_long_value(const std::string& file, std::size_t line);

}  // namespace evenkeel::io
