#include "cli/app.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "base/text.h"
#include "cli/commands.h"
#include "io/os/files.h"
#include "io/os/process.h"
#include "io/os/signals.h"
#include "report/document.h"
#include "service/checked_plan.h"

// This is the only file that compiles CLI11.
namespace evenkeel::cli {
namespace {

using Texts = std::vector<std::string>;

void declare(const config::Setting& setting, std::size_t position, CLI::App& command, config::Line& line) {
  const std::string spelling = join(setting.spellings(), ",");
  const std::string help(setting.help);
  const auto note = [&setting, position, &line](const Texts& texts) {
    line.flags.push_back({position, {"--" + setting.name(), texts}});
  };
  CLI::Option* option = nullptr;
  if (setting.shape == config::Shape::kToggle) {
    // `--flag=false` counts below zero.
    option = command.add_flag_function(
        spelling, [note](std::int64_t count) { note({count > 0 ? "true" : "false"}); }, help);
  } else {
    option = command.add_option_function<Texts>(spelling, note, help)
                 ->option_text(std::string(setting.takes))
                 ->allow_extra_args(false);
  }
  option->group(std::string(setting.heading()));
}

void declare(const Command& command, const config::Settings& settings, CLI::App& app,
             Invocation& invocation) {
  CLI::App& own = *app.add_subcommand(std::string(command.name), std::string(command.summary));
  own.footer("Examples:\n  " + join(words_in(command.examples, "\n"), "\n  "));
  for (const Argument& argument : command.arguments) {
    own.add_option_function<Texts>(
           words_in(argument.name, ".").front(),
           [&invocation](const Texts& texts) {
             std::ranges::copy(texts, std::back_inserter(invocation.arguments));
           },
           std::string(argument.help))
        ->expected(argument.name.ends_with("...") ? -1 : 1)
        ->allow_extra_args(argument.name.ends_with("..."))
        ->required(argument.required)
        ->type_name("");
  }
  for (const config::Setting* setting : settings_of(command, settings))
    declare(*setting, static_cast<std::size_t>(setting - settings.data()), own, invocation.line);
}

int fail(const std::string& message) {
  io::write_standard_error(fmt::format("evenkeel: {}\n", report::printable(message)));
  return 1;
}

}  // namespace

int run(int argc, const char* const* argv, const platform::Registry& registry) {
  io::survive_failed_writes();
  CLI::App app("Keeps a cluster's nodes evenly loaded, or as few as the work needs.", "evenkeel");
  app.set_version_flag("--version", "evenkeel " EVENKEEL_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Start with: evenkeel demo. Each command has examples in its --help.");
  app.get_formatter()->column_width(34);
  const std::vector<Command> all = commands();
  Invocation invocation{registry};
  const Options defaults(invocation);
  for (const auto& module : defaults.shared.modules) {
    for (const platform::Variable& variable : module->describe().variables) {
      if (variable.is_secret) io::hide_from_children(std::string(variable.name));
    }
  }
  for (const Command& command : all) declare(command, defaults.shared.catalogue.settings, app, invocation);
  try {
    app.parse(argc, argv);
    for (const Command& command : all) {
      if (!app.got_subcommand(std::string(command.name))) continue;
      invocation.line.topics = command.topics;
      invocation.line.file_topics = command.file_topics;
      return command.run(*options_of(invocation));
    }
    io::write_standard_error(app.help());
    return 1;
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    const auto chosen = app.get_subcommands();
    const std::string help =
        fmt::format("See evenkeel {}--help.", chosen.empty() ? "" : chosen.front()->get_name() + " ");
    if (dynamic_cast<const CLI::ExtrasError*>(&error) == nullptr || chosen.empty())
      return fail(fmt::format("{}. {}", error.what(), help));
    // What follows an unknown flag is not repeated, since it may be a secret.
    for (const std::string& extra : app.remaining(true)) {
      if (extra.starts_with('-'))
        return fail(fmt::format("{} was not expected. {}", extra.substr(0, extra.find('=')), help));
    }
    return fail(fmt::format("{}. Each input file follows -f. {}", error.what(), help));
  } catch (const service::Bug& bug) {
    return fail(
        fmt::format("this is a bug in evenkeel: {}. Please report it with your flags and the output of "
                    "evenkeel snapshot --anonymize.",
                    bug.what()));
  } catch (const Busy& busy) {
    return fail(fmt::format("{} If that is a daemon, give evenkeel pause first.", busy.what()));
  } catch (const std::bad_alloc&) {
    return fail("there is not enough memory for this input. Check that it is the right one, or allow more.");
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}

}  // namespace evenkeel::cli
