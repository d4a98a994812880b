#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "io/os/files.h"
#include "io/os/new_file.h"
#include "service/first_configuration.h"

namespace evenkeel::cli {

int run_init(Options& options) {
  const std::string path = options.arguments().empty() ? "evenkeel.yaml" : options.arguments().front();
  if (path == "-" && options.output.format == Format::kJson)
    throw PolicyError("init: a configuration is YAML, so -o json needs a file to write it to.");
  const std::string text = service::first_configuration(options.shared, options.invocation.line,
                                                        terminal_host(), planner_for(options));
  if (path == "-") {
    io::write_standard_output(text);
    return 0;
  }
  if (!io::create_file(path, text)) {
    throw PolicyError(fmt::format(
        "init: {} exists, and was left as it is. Give another name, or - to print the configuration.", path));
  }
  return done(options, fmt::format("Wrote {0}. Read it, then try: evenkeel plan -c {0}", path));
}

}  // namespace evenkeel::cli
