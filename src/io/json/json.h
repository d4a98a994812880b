#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

/// Reads JSON through simdjson, whose large header only one source file compiles. Dumps in YAML are turned
/// into JSON text first, so one decoder serves both.
namespace evenkeel::io {

class JsonParser;

/// A fault at a known line of the parsed text. at_place() turns that into the line of the file.
class JsonError : public InputError {
 public:
  JsonError(const std::string& problem, std::size_t lines) : InputError(problem), lines_down(lines) {}

  /// How many lines below the text's first one the fault is.
  std::size_t lines_down;
};

/// A view of one parsed value, valid until its parser parses again.
///
/// An absent key and a null read as empty, so lookups chain. A value of the wrong type throws
/// JsonError with its path. Numbers may be quoted, and text may be a bare number.
class Json {
 public:
  class Iterator;
  class Range;

  Json() = default;

  [[nodiscard]] bool present() const { return parser_ != nullptr; }
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] Json operator[](std::string_view key) const;
  /// The value under `key`, which must be there and not be empty text.
  [[nodiscard]] Json required(std::string_view key) const;

  [[nodiscard]] std::string_view text() const;
  /// Whether text() is empty. A JsonMemo does not count this as reading the text.
  [[nodiscard]] bool is_blank() const;
  [[nodiscard]] std::string string() const { return std::string(text()); }
  [[nodiscard]] std::int64_t integer(std::int64_t fallback = 0) const;
  [[nodiscard]] std::int64_t integer_within(std::int64_t low, std::int64_t high) const;
  [[nodiscard]] std::int32_t int32(std::int32_t fallback = 0) const;
  [[nodiscard]] double number() const;
  [[nodiscard]] bool flag() const;

  [[nodiscard]] Range elements() const;
  /// An object's values, each of which knows its key().
  [[nodiscard]] Range members() const;
  [[nodiscard]] std::string_view key() const { return key_; }

  /// Throws JsonError with this value's path in front of `problem`.
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  friend class JsonMemo;
  friend class JsonParser;
  friend struct JsonAccess;
  // The library's own handles, hidden here so that only one file compiles its header.
  using Handle = std::array<std::uintptr_t, 2>;

  const JsonParser* parser_ = nullptr;
  Handle handle_{};
  std::string_view key_;
};

class Json::Iterator {
 public:
  [[nodiscard]] Json operator*() const;
  Iterator& operator++();
  bool operator==(const Iterator& other) const { return handle_ == other.handle_; }

 private:
  friend struct JsonAccess;

  const JsonParser* parser_ = nullptr;
  Handle handle_{};
  bool keyed_ = false;
};

class Json::Range {
 public:
  Range() = default;
  Range(Iterator first, Iterator last) : first_(first), last_(last) {}

  [[nodiscard]] Iterator begin() const { return first_; }
  [[nodiscard]] Iterator end() const { return last_; }
  [[nodiscard]] bool empty() const { return first_ == last_; }

 private:
  Iterator first_;
  Iterator last_;
};

/// Spares decoding the same thing again from a text that differs from an earlier one only in strings which
/// the decoder did not read.
class JsonMemo {
 public:
  /// Calls `decode`, unless it would read just what it read the last time that it returned. It must read
  /// nothing but `root` and the values within that.
  void run(Json root, const std::function<void()>& decode);

 private:
  /// Spells out those of the strings in `read_` that are not as the parser first saw them.
  [[nodiscard]] std::string changes_in(Json root) const;

  std::uint64_t parse_ = 0;
  Json::Handle root_{};
  std::vector<const char*> read_;
  std::string changes_;
};

/// Holds one parsed text at a time, and reuses its buffers for the next. A text that differs from the last
/// only in a few strings is not parsed at all: those strings are laid over the last one's.
class JsonParser {
 public:
  /// How many readable bytes must follow the text given to parse_padded().
  static constexpr std::size_t kPadding = 64;

  JsonParser();
  ~JsonParser();
  JsonParser(const JsonParser&) = delete;
  JsonParser& operator=(const JsonParser&) = delete;

  /// Throws JsonError if the text is not one JSON value.
  Json parse(std::string_view text);
  /// Spares the copy that parse() makes, so `text` must stay valid for as long as its values are read.
  Json parse_padded(std::string_view text);

 private:
  friend struct JsonAccess;
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace evenkeel::io
