#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/yaml/yaml_tree.h"
#include "model/house_rules.h"

namespace evenkeel::formats {

inline constexpr std::string_view kConfigFormat = "evenkeel.config/1";

inline constexpr std::string_view kOwnKind = "evenkeel's configuration";

/// A configuration file of any kind, in our own terms. What its settings mean is the caller's business.
struct Config {
  struct Setting {
    /// A flag's name.
    std::string key;
    std::vector<std::string> texts;
    /// Where the file says so.
    std::string place;
    bool is_list = false;
    /// Never printed.
    bool secret = false;
  };

  /// What kind of file it was, in words.
  std::string kind;
  std::vector<Setting> settings;
  std::vector<HouseRule> rules;
  /// These two are trees in our own format.
  io::Yaml pools;
  io::Yaml descheduling;
  std::vector<std::string> warnings;

  void set(std::string key, std::string text, const io::Yaml& from);
  void set_list(std::string key, std::vector<std::string> texts, const io::Yaml& from);
  void warn(const io::Yaml& about, std::string_view text);
};

/// Recognises the kind by content. Throws InputError.
[[nodiscard]] Config read_config(const std::string& file, std::string_view text);
/// In our own format, without its secrets.
[[nodiscard]] std::string config_yaml(const Config& config);

[[nodiscard]] bool is_proxlb(const io::Yaml& document);
[[nodiscard]] Config import_proxlb(const io::Yaml& document);

[[nodiscard]] Config import_descheduler(const io::Yaml& policy);

/// Throws InputError for a key of `map` that is not `known`, with the nearest that is.
void require_known_keys(const io::Yaml& map, const std::vector<std::string>& known);
[[nodiscard]] std::string unknown_key(std::string_view key, const std::vector<std::string>& known);

}  // namespace evenkeel::formats
