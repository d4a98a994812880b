#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "cli/commands.h"
#include "io/os/files.h"

namespace evenkeel::cli {
namespace {

using config::choices_in;
using config::Setting;
using config::Shape;

/// For between single quotes, in any of the three shells.
std::string quotable(std::string_view help) {
  std::string text(help.substr(0, help.find(" [")));
  std::erase_if(text,
                [](char symbol) { return std::string_view("'[]\\").find(symbol) != std::string_view::npos; });
  return text;
}

std::string first_choices(const Command& command) {
  return command.arguments.empty() ? "" : join(choices_in(command.arguments.front().help), " ");
}

std::string for_bash(const config::Settings& all) {
  std::string text =
      "_evenkeel() {\n  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} flags= "
      "words=\n"
      "  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n  [[ $word == = ]] && word=\n"
      "  case ${COMP_WORDS[1]} in\n";
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    names.emplace_back(command.name);
    std::vector<std::string> flags{"--help"};
    std::string values;
    for (const Setting* setting : settings_of(command, all)) {
      flags.push_back("--" + setting->name());
      if (const auto choices = choices_in(setting->takes); !choices.empty())
        values +=
            fmt::format("        {}) words='{}' ;;\n", join(setting->spellings(), "|"), join(choices, " "));
    }
    text += fmt::format(
        "    {0})\n      flags='{1}'\n      case $before in\n        {0}) words='{2}' ;;\n{3}      esac ;;\n",
        command.name, join(flags, " "), first_choices(command), values);
  }
  return text + fmt::format(
                    "  esac\n  [[ $word == -* ]] && words=$flags\n  ((COMP_CWORD == 1)) && words='{} --help "
                    "--version'\n"
                    "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}}\n"
                    "complete -o default -F _evenkeel evenkeel\n",
                    join(names, " "));
}

std::string for_zsh(const config::Settings& all) {
  std::string summaries;
  std::string cases;
  for (const Command& command : commands()) {
    summaries += fmt::format("\n    '{}:{}'", command.name, quotable(command.summary));
    cases += fmt::format("    {}) _arguments", command.name);
    for (const Setting* setting : settings_of(command, all)) {
      const auto choices = choices_in(setting->takes);
      std::string value = choices.empty() ? ": :" : ": :(" + join(choices, " ") + ")";
      if (setting->takes_a_path()) value += "_files";
      for (const std::string& spelling : setting->spellings()) {
        cases += fmt::format(" \\\n      '*{}[{}]{}'", spelling, quotable(setting->help),
                             setting->shape == Shape::kToggle ? "" : value);
      }
    }
    if (const std::string first = first_choices(command); !first.empty())
      cases += fmt::format(" '1: :({})'", first);
    cases += " '*: :_files' ;;\n";
  }
  return fmt::format(
      "#compdef evenkeel\n_evenkeel() {{\n  local -a summaries=({})\n"
      "  if ((CURRENT == 2)); then _describe command summaries; return; fi\n  shift words; ((CURRENT--))\n"
      "  case $words[1] in\n{}  esac\n}}\n"
      "if [[ $funcstack[1] == _evenkeel ]]; then _evenkeel \"$@\"; else compdef _evenkeel evenkeel; fi\n",
      summaries, cases);
}

std::string for_fish(const config::Settings& all) {
  std::string text;
  for (const Command& command : commands()) {
    text += fmt::format("complete -c evenkeel -f -n __fish_use_subcommand -a {} -d '{}'\n", command.name,
                        quotable(command.summary));
    const std::string start =
        fmt::format("complete -c evenkeel -n '__fish_seen_subcommand_from {}'", command.name);
    if (const std::string first = first_choices(command); !first.empty())
      text += fmt::format("{} -a '{}'\n", start, first);
    for (const Setting* setting : settings_of(command, all)) {
      text += fmt::format("{} -l {} -d '{}'", start, setting->name(), quotable(setting->help));
      if (const auto spellings = setting->spellings(); spellings.size() > 1)
        text += " -s " + spellings.front().substr(1);
      if (setting->shape != Shape::kToggle) text += setting->takes_a_path() ? " -r" : " -x";
      if (const auto choices = choices_in(setting->takes); !choices.empty())
        text += fmt::format(" -a '{}'", join(choices, " "));
      text += '\n';
    }
  }
  return text;
}

}  // namespace

int run_completion(Options& options) {
  const std::size_t shell =
      config::SettingValue{"completion", options.arguments()}.choice(spelt("bash", "zsh", "fish"));
  io::write_standard_output(
      std::array{for_bash, for_zsh, for_fish}.at(shell)(options.shared.catalogue.settings));
  return 0;
}

}  // namespace evenkeel::cli
