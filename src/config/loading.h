#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "config/catalogue.h"

/// Reads a configuration file, and stores it and a command's flags through a Catalogue. A flag beats its key,
/// and a flag that names a cluster beats every key that names another.
namespace evenkeel::config {

/// A command line, taken apart but not yet parsed.
struct Line {
  struct Flag {
    /// Its position in Catalogue::settings.
    std::size_t setting = 0;
    SettingValue value;
  };

  /// The topics of the command.
  std::vector<Topic> topics;
  /// Topics for which it has no flags, but obeys the file.
  std::vector<Topic> file_topics;
  std::vector<Flag> flags;
};

/// A setting or section that the user has set to something other than false or nothing.
struct Use {
  /// The flag, or the file, line and key.
  std::string place;
  /// Unset for a section.
  std::optional<Topic> topic;
  Traits traits;
  std::string_view platform;
  bool is_flag = false;
  /// It stands in a file that was written for another cluster than the one that a flag names.
  bool for_other_source = false;
};

struct Applied {
  std::vector<Use> uses;
  /// For each key that was left empty although its absence lifts a restriction, a message and its topic.
  std::vector<std::pair<std::string, Topic>> left_empty;
  /// The files and folders that the line or the file names as inputs, whether or not the command uses them.
  std::vector<std::string> paths;
};

/// Recognises the kind of file by its content. Throws InputError.
[[nodiscard]] Config read_config(const std::string& file, std::string_view text, const Catalogue& catalogue);

/// Reads a file, and checks every key and value by storing it through `scratch`, whose options the caller
/// should then discard. Throws InputError or PolicyError.
[[nodiscard]] Config load_config(const std::string& path, const Catalogue& scratch);

/// Returns a warning for each key of the file that Applied::left_empty would list for some command.
[[nodiscard]] std::vector<std::string> empty_keys_in(const Config& config, const Catalogue& catalogue);

/// Stores the keys that the command takes, and then its flags. Throws PolicyError.
[[nodiscard]] Applied apply(const Config& config, const Line& line, const Catalogue& catalogue);

}  // namespace evenkeel::config
