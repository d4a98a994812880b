#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/weekly.h"
#include "io/yaml/yaml_tree.h"
#include "model/names.h"
#include "model/policy.h"

/// Parses the value of a flag or a key. One set of parsers serves both, so that they accept the same
/// spellings and give the same messages.
namespace evenkeel::config {

/// What the user gave for one setting. Each reader throws PolicyError naming the place and what it takes.
struct SettingValue {
  /// The flag, or the file, line and key.
  std::string place;
  /// There is one for each time that the flag was given, or for each element of a list.
  std::vector<std::string> texts;
  /// For a list in a file, the place of each text.
  std::vector<std::string> places;

  /// The last one given, which is what all readers of a single value read.
  [[nodiscard]] std::string text() const { return texts.empty() ? "" : texts.back(); }
  /// Text that is not empty.
  [[nodiscard]] std::string name() const;
  /// Whether it is this word, in any letter case.
  [[nodiscard]] bool is(std::string_view word) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number(double low, double high) const;
  [[nodiscard]] std::int64_t count(std::int64_t low, std::int64_t high) const;
  /// A percentage or a number of points, with or without `%`.
  [[nodiscard]] Share share(double low) const;
  /// A number of seconds, or a duration such as `500ms`.
  [[nodiscard]] double seconds() const;
  [[nodiscard]] double seconds_or_zero() const;
  /// Cores, such as `2`, `0.5` or `500m`.
  [[nodiscard]] Amount millicores() const;
  /// Such as `4Gi` or `4G`, which Proxmox VE's users write for the same. A bare number is MiB.
  [[nodiscard]] Amount bytes() const;
  /// A price above zero.
  [[nodiscard]] Money money() const;
  /// SHA-256, in lower-case hex.
  [[nodiscard]] std::vector<std::string> fingerprints() const;
  [[nodiscard]] io::Weekly weekly() const;
  [[nodiscard]] Selector selector() const;
  /// A list's elements as they are, or one text split at blanks outside quotes. No shell ever reads it.
  [[nodiscard]] std::vector<std::string> command() const;
  /// Its position among `choices`.
  [[nodiscard]] std::size_t choice(std::span<const std::string_view> choices) const;
  template <typename Enum>
  [[nodiscard]] Enum named(Enum first = Enum{}) const {
    const auto all = names(Enum{});
    return static_cast<Enum>(index(first) + choice(std::span(all).subspan(index(first))));
  }

  /// The words of all texts, which may be lists with commas.
  [[nodiscard]] std::vector<std::string> words(std::string_view separators = ", ") const;
  /// One value for each text, or for each word, which names its own line in an error.
  [[nodiscard]] std::vector<SettingValue> each() const;
  [[nodiscard]] std::vector<SettingValue> each_word() const;
  /// Another text at the same place, such as a part of this one.
  [[nodiscard]] SettingValue with(std::string part) const { return {place, {std::move(part)}}; }
  void drop_empty_texts();

  [[noreturn]] void fail(std::string_view remedy) const;
};

/// The texts of a list, or a single text. The second function leaves empty ones out.
[[nodiscard]] SettingValue exactly_given(const io::Yaml& value);
[[nodiscard]] SettingValue given(const io::Yaml& value);

/// A command in a file: the words of a list exactly, or one text split as by SettingValue::command(). An
/// empty value is no command. Throws PolicyError if the first word, which names the program, is empty.
[[nodiscard]] std::vector<std::string> command_in(const io::Yaml& value);

}  // namespace evenkeel::config
