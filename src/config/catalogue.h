#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/config.h"
#include "config/setting.h"

/// Everything that a configuration file or a command line may hold, gathered from the parts of the program
/// and from the platforms' modules.
namespace evenkeel::config {

/// A key of the configuration file that holds a tree, and so has no flag.
struct Section {
  std::string_view key;
  /// For the schema.
  std::string_view description;
  /// The keys of the section, or of each of its entries.
  std::vector<std::string> keys;
  /// The section is a list of entries that each have a `name`. Otherwise it is one map.
  bool is_list = false;
  /// Parses the tree into its owner's options, and may add warnings. Throws InputError or PolicyError.
  std::function<void(const io::Yaml&, std::vector<std::string>& warnings)> store;
  /// As in Setting.
  Traits traits;
  std::string_view platform;
};

/// Reads the configuration of another tool.
struct Importer {
  /// The kind of file, with its article: "a proxlb.yaml".
  std::string_view kind;
  /// Returns nothing if the documents are not of that kind. Throws InputError if they are, but are wrong.
  std::function<std::optional<Config>(const std::vector<io::Yaml>& documents)> import;
  /// The same in its place, for a kind of file that is not YAML.
  std::function<std::optional<Config>(const std::string& file, std::string_view text)> import_text;
};

struct Catalogue {
  Settings settings;
  std::vector<Section> sections;
  std::vector<Importer> importers;
};

}  // namespace evenkeel::config
