#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "config/schema.h"
#include "io/os/files.h"

namespace evenkeel::cli {

int run_config(Options& options) {
  const config::SettingValue action{"config", {options.arguments().front()}};
  static_cast<void>(action.choice(spelt("check", "import", "schema")));
  if (action.is("schema")) {
    io::write_standard_output(config::schema_of(options.shared.catalogue));
    return 0;
  }
  if (options.arguments().size() < 2)
    action.fail(fmt::format("give the file, as in: evenkeel config {} FILE", action.text()));
  const std::string& path = options.arguments().back();
  config::Config file = load_config(path, options.invocation.registry);
  std::ranges::move(config::empty_keys_in(file, options.shared.catalogue), std::back_inserter(file.warnings));
  if (action.is("import") && file.kind == config::kOwnKind)
    action.fail(path + " is in evenkeel's format already");
  warn(file.warnings);
  io::write_standard_output(action.is("import")
                                ? config::config_yaml(file)
                                : fmt::format("{} is valid as {}, with {}.\n", path, file.kind,
                                              count_of(std::ssize(file.warnings), "warning")));
  return 0;
}

}  // namespace evenkeel::cli
