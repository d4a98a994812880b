#pragma once

#include <string>
#include <vector>

#include "cli/setting.h"
#include "formats/config.h"

namespace evenkeel::cli {

/// A command line, taken apart but not yet understood.
struct Line {
  std::vector<Topic> topics;
  std::vector<std::pair<const Setting*, SettingValue>> flags;
  std::vector<std::string> arguments;
};

/// Reads a file of any kind, and checks every key and value. Throws InputError or PolicyError.
[[nodiscard]] formats::Config load_config(const std::string& path);

/// The line's configuration file, if any, with its flags on top. Warnings go to standard error.
[[nodiscard]] Options options_of(const Line& line);

}  // namespace evenkeel::cli
