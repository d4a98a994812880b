#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "config/value.h"
#include "io/yaml/yaml_tree.h"
#include "model/house_rules.h"

/// A configuration file of any kind in evenkeel's own terms, before its values have been parsed. Importers
/// build one from another tool's file, and config_yaml() prints it in evenkeel's format.
namespace evenkeel::config {

inline constexpr std::string_view kConfigFormat = "evenkeel.config/1";
inline constexpr std::string_view kOwnKind = "evenkeel's configuration";

struct Config {
  struct Entry {
    /// The name of a Setting.
    std::string key;
    /// It has no texts for a key without a value.
    SettingValue value;
    bool is_list = false;
    /// A secret is never printed.
    bool secret = false;
  };

  /// What kind of file it was, in words.
  std::string kind;
  std::vector<Entry> settings;
  std::vector<HouseRule> rules;
  /// The tree of each Section, under that section's key.
  std::vector<io::Yaml> sections;
  std::vector<std::string> warnings;

  void set(std::string key, std::string text, const io::Yaml& from);
  void set_list(std::string key, std::vector<std::string> texts, const io::Yaml& from);
  void warn(const io::Yaml& about, std::string_view text);
};

/// Reads a document that has the key `format`. Throws InputError.
[[nodiscard]] Config read_own_config(const io::Yaml& document, const std::vector<std::string>& section_keys);
/// The configuration in evenkeel's format, without its secrets.
[[nodiscard]] std::string config_yaml(const Config& config);

/// Throws InputError for a key of `map` that is not `known`, and names the nearest that is.
void require_known_keys(const io::Yaml& map, const std::vector<std::string>& known);
/// The message for such a key.
[[nodiscard]] std::string unknown_key(std::string_view key, const std::vector<std::string>& known);

/// Adds a warning for each of these keys that is_left_empty(), and which therefore restricts nothing.
void warn_of_empty_keys(const io::Yaml& map, std::initializer_list<std::string_view> keys,
                        std::vector<std::string>& warnings);

/// Whether the map has the key, but nothing under it: no value, an empty text, or a list without a name.
[[nodiscard]] bool is_left_empty(const io::Yaml& map, std::string_view key);

}  // namespace evenkeel::config
