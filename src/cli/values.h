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

namespace evenkeel::cli {

/// What the user gave for one setting. Each reader throws PolicyError naming the place and what it takes.
struct SettingValue {
  /// The flag, or the file, line and key.
  std::string place;
  /// One for each time it was given, or for each element of a list.
  std::vector<std::string> texts;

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
  [[nodiscard]] std::vector<SettingValue> each_word() const;

  [[noreturn]] void fail(std::string_view remedy) const;
};

[[nodiscard]] inline SettingValue given(const io::Yaml& value) { return {value.place(), value.texts()}; }

}  // namespace evenkeel::cli
