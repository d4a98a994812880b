#include "io/json/value_scanner.h"

#include <array>
#include <bit>
#include <utility>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace evenkeel::io {
namespace {

constexpr std::size_t kBlock = 64;

/// One bit for each byte of a block.
struct Marks {
  std::uint64_t quotes = 0;
  std::uint64_t backslashes = 0;
  std::uint64_t openers = 0;
  std::uint64_t closers = 0;
  std::uint64_t newlines = 0;
};

// Square and curly brackets differ in this one bit.
constexpr char kCurlyBit = 0x20;

[[gnu::always_inline]] inline Marks mark(const char* block) {
  Marks marks;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (std::size_t at = 0; at < kBlock; at += sizeof(__m128i)) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + at));
    const __m128i folded = _mm_or_si128(bytes, _mm_set1_epi8(kCurlyBit));
    const auto where = [at](__m128i in, char wanted) {
      return static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(in, _mm_set1_epi8(wanted)))) << at;
    };
#else
  for (std::size_t at = 0; at < kBlock; ++at) {
    const char bytes = block[at];
    const char folded = static_cast<char>(bytes | kCurlyBit);
    const auto where = [at](char in, char wanted) { return static_cast<std::uint64_t>(in == wanted) << at; };
#endif
    marks.quotes |= where(bytes, '"');
    marks.backslashes |= where(bytes, '\\');
    marks.newlines |= where(bytes, '\n');
    marks.openers |= where(folded, '{');
    marks.closers |= where(folded, '}');
  }
  return marks;
}

/// Sets each bit that has an odd number of set bits at or below it.
std::uint64_t running_parity(std::uint64_t bits) {
#pragma GCC unroll 6
  for (unsigned shift = 1; shift < kBlock; shift *= 2) bits ^= bits << shift;
  return bits;
}

/// `carry` says whether the block's first byte is escaped, and is set for the next block.
std::uint64_t unescaped_quotes(const Marks& marks, bool& carry) {
  std::uint64_t escaped = carry ? 1 : 0;
  carry = false;
  for (std::uint64_t rest = marks.backslashes & ~escaped; rest != 0; rest &= ~escaped) {
    const std::uint64_t lowest = rest & -rest;
    escaped |= lowest << 1;
    carry = (lowest << 1) == 0;
    rest ^= lowest;
  }
  return marks.quotes & ~escaped;
}

/// Counts in parallel within the word, since plain x86-64 has no instruction for it.
std::int64_t count_bits(std::uint64_t bits) {
  bits -= (bits >> 1) & 0x5555'5555'5555'5555;
  bits = (bits & 0x3333'3333'3333'3333) + ((bits >> 2) & 0x3333'3333'3333'3333);
  bits = (bits + (bits >> 4)) & 0x0f0f'0f0f'0f0f'0f0f;
  return static_cast<std::int64_t>((bits * 0x0101'0101'0101'0101) >> 56);
}

std::size_t count_sparse(std::uint64_t bits) {
  std::size_t count = 0;
  for (; bits != 0; bits &= bits - 1) ++count;
  return count;
}

}  // namespace

void find_quotes(std::string_view json, std::vector<std::uint32_t>& quotes) {
  std::array<char, kBlock> last{};
  bool carry = false;
  for (std::size_t at = 0; at < json.size(); at += kBlock) {
    const bool is_whole = at + kBlock <= json.size();
    if (!is_whole) json.copy(last.data(), kBlock, at);
    const Marks marks = mark(is_whole ? &json[at] : last.data());
    for (std::uint64_t rest = unescaped_quotes(marks, carry); rest != 0; rest &= rest - 1)
      quotes.push_back(static_cast<std::uint32_t>(at) + static_cast<std::uint32_t>(std::countr_zero(rest)));
  }
}

std::optional<std::size_t> ValueScanner::length(std::string_view text) {
  const char first = text.front();
  if (first != '{' && first != '[' && first != '"') {
    const std::size_t end = text.find_first_of(",]} \t\r\n");
    return end == std::string_view::npos ? std::nullopt : std::optional(end);
  }
  if (first != '"') {
    while (at_ + kBlock <= text.size()) {
      if (scan_block(text.data() + at_)) return at_;
    }
  }
  return scan_bytes(text) ? std::optional(at_) : std::nullopt;
}

bool ValueScanner::scan_block(const char* block) {
  const Marks marks = mark(block);
  const std::uint64_t quoted =
      running_parity(unescaped_quotes(marks, escaped_)) ^ (in_string_ ? ~std::uint64_t{0} : 0);
  in_string_ = (quoted >> (kBlock - 1)) != 0;

  // In most blocks too few brackets close for the value to end, and counting them is enough.
  std::uint64_t rest = (marks.openers | marks.closers) & ~quoted;
  if (const std::int64_t closers = count_bits(marks.closers & rest); closers < depth_)
    depth_ += count_bits(marks.openers & std::exchange(rest, 0)) - closers;
  for (; rest != 0; rest &= rest - 1) {
    const int position = std::countr_zero(rest);
    depth_ += 2 * static_cast<std::int64_t>((marks.openers >> position) & 1) - 1;
    if (depth_ == 0) {
      newlines_ += count_sparse(marks.newlines & ((std::uint64_t{1} << position) - 1));
      at_ += static_cast<std::size_t>(position) + 1;
      return true;
    }
  }
  newlines_ += count_sparse(marks.newlines);
  at_ += kBlock;
  return false;
}

bool ValueScanner::scan_bytes(std::string_view text) {
  while (at_ < text.size()) {
    const char byte = text[at_++];
    const bool was_escaped = escaped_;
    escaped_ = byte == '\\' && !was_escaped;
    if (byte == '\n') ++newlines_;
    if (byte == '"' && !was_escaped) in_string_ = !in_string_;
    if (in_string_) continue;
    if (byte == '{' || byte == '[') ++depth_;
    if (byte == '}' || byte == ']') --depth_;
    if (depth_ == 0) return true;
  }
  return false;
}

}  // namespace evenkeel::io
