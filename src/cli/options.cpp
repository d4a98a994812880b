#include "cli/options.h"

#include <utility>

#include "cli/terminal.h"
#include "daemon/flags.h"

namespace evenkeel::cli {

Options::Options(Invocation given) : invocation(std::move(given)), shared(invocation.registry) {
  shared.assemble({node_flags(size, roll, drain), daemon::flags_for(daemon),
                   config::source_settings(shared.source, shared.planning, shared.acting),
                   power_flags(power, history), simulation::flags_for(simulation),
                   config::planning_settings(shared.planning), config::house_settings(shared.planning),
                   config::question_settings(shared.planning), question_flags(fit, fleet),
                   config::acting_settings(shared.acting), output_flags(output, history)});
}

config::Config load_config(const std::string& path, const platform::Registry& registry) {
  const auto scratch = std::make_unique<Options>(Invocation{registry});
  return config::load_config(path, scratch->shared.catalogue);
}

std::unique_ptr<Options> options_of(const Invocation& invocation) {
  auto options = std::make_unique<Options>(invocation);
  config::Config file;
  for (const config::Line::Flag& flag : invocation.line.flags) {
    if (options->shared.catalogue.settings[flag.setting].topic == config::Topic::kConfig)
      file = load_config(flag.value.name(), invocation.registry);
  }
  warn(file.warnings);
  warn(options->shared.apply(file, invocation.line));
  return options;
}

}  // namespace evenkeel::cli
