#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Reads a configuration file whole, into a tree in which every value can name its place in a message.
namespace evenkeel::io {

/// One value of a small YAML or JSON file that people write. An absent key and a null read as empty, so
/// lookups chain. A wrong shape throws InputError. Lookups fill a cache, so threads must not share a tree.
struct Yaml {
  enum class Shape : std::uint8_t { kNull, kText, kList, kMap };

  Shape shape = Shape::kNull;
  std::string file;
  std::size_t line = 1;
  /// Its key in a map, and the keys that lead to it.
  std::string key;
  std::string path;
  std::string scalar;
  /// The text has no quotes, so other readers may take it for a number or a flag.
  bool bare = false;
  /// For a text in a `|` block, the line of the file on which it begins. Otherwise zero.
  std::size_t block_line = 0;
  std::vector<Yaml> children;
  /// Keeps alive what operator[] has returned for absent keys.
  mutable std::forward_list<Yaml> absent_members;

  [[nodiscard]] bool present() const { return shape != Shape::kNull; }
  /// An absent key gives a null that has the line of the map which lacks it.
  [[nodiscard]] const Yaml& operator[](std::string_view wanted) const;
  [[nodiscard]] const std::string& text() const;
  /// A list's texts, or a single text as a list of one. Empty ones are left out.
  [[nodiscard]] std::vector<std::string> texts() const;
  /// As texts(), and split at commas: without its brackets, `a, b` is one text that matches nothing.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] const std::vector<Yaml>& elements() const;
  [[nodiscard]] const std::vector<Yaml>& members() const;
  /// Accepts any of YAML 1.1's spellings, or 1 and 0.
  [[nodiscard]] bool flag(bool fallback = false) const;
  [[nodiscard]] double number(double fallback = 0) const;

  /// Compares keys and values, and ignores places.
  bool operator==(const Yaml& other) const;

  /// "file:line: path".
  [[nodiscard]] std::string place() const;
  [[noreturn]] void fail(std::string_view problem) const;
};

/// The documents that are not empty. Throws InputError, also for a key that appears twice.
[[nodiscard]] std::vector<Yaml> parse_yaml(const std::string& file, std::string_view text);
/// The same for YAML that is the text of another file's value. Its places are those of that file.
[[nodiscard]] std::vector<Yaml> parse_embedded_yaml(const Yaml& holder);

/// Reads true, yes, on or 1, and their opposites, in any case.
[[nodiscard]] std::optional<bool> parse_flag(std::string_view text);

}  // namespace evenkeel::io
