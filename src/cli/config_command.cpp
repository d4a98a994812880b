#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/config_schema.h"
#include "cli/configuration.h"
#include "cli/terminal.h"
#include "io/os/files.h"

namespace evenkeel::cli {

int run_config(const Options& options) {
  const SettingValue action{"config", {options.arguments.front()}};
  static_cast<void>(action.choice(spelt("check", "import", "schema")));
  if (action.is("schema")) {
    io::write_standard_output(config_schema());
    return 0;
  }
  if (options.arguments.size() < 2)
    action.fail(fmt::format("give the file, as in: evenkeel config {} FILE", action.text()));
  const std::string& path = options.arguments.back();
  const formats::Config config = load_config(path);
  if (action.is("import") && config.kind == formats::kOwnKind)
    action.fail(path + " is in evenkeel's format already");
  for (const std::string& warning : config.warnings) say("evenkeel: warning: " + warning);
  io::write_standard_output(action.is("import")
                                ? formats::config_yaml(config)
                                : fmt::format("{} is valid as {}, with {}.\n", path, config.kind,
                                              count_of(std::ssize(config.warnings), "warning")));
  return 0;
}

}  // namespace evenkeel::cli
