#include <algorithm>

#include "base/text.h"
#include "cli/commands.h"
#include "daemon/view.h"
#include "io/os/files.h"
#include "report/manual.h"

namespace evenkeel::cli {
namespace {

using Section = report::ManualSection;

Section section_of(const Command& command) {
  Section section{std::string(command.name), std::string(command.summary) + ".",
                  words_in(command.examples, "\n")};
  for (const Argument& argument : command.arguments) section.terms.emplace_back(argument.name, argument.help);
  return section;
}

std::string takers_of(config::Topic topic) {
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    if (std::ranges::count(command.topics, topic) > 0) names.emplace_back(command.name);
  }
  return names.empty() ? "Only keys of the configuration file." : "For " + some_of(names, names.size()) + ".";
}

/// Flags that share a heading and are taken by the same commands stand together.
std::vector<Section> flag_sections(const config::Settings& all) {
  std::vector<Section> sections;
  for (const config::Setting& setting : all) {
    const Section wanted{std::string(setting.heading()), takers_of(setting.topic)};
    auto own = std::ranges::find_if(
        sections, [&](const Section& s) { return s.title == wanted.title && s.text == wanted.text; });
    if (own == sections.end()) {
      const auto last_alike =
          std::ranges::find(sections.rbegin(), sections.rend(), wanted.title, &Section::title);
      own = sections.insert(last_alike == sections.rend() ? sections.end() : last_alike.base(), wanted);
    }
    std::string term =
        setting.topic == config::Topic::kSecret ? setting.name() : join(setting.spellings(), ", ");
    if (!setting.takes.empty()) term.append(" ").append(setting.takes);
    own->terms.emplace_back(term, setting.help);
  }
  return sections;
}

Section metrics_section(const service::Configuration& shared) {
  constexpr std::string_view kHelp = "# HELP ";
  const daemon::View view{.planned = std::make_shared<daemon::Planned>(
                              daemon::Planned{service::Source(shared, shared.request(), {}).take()})};
  Section section{.title = "Metrics", .text = "The daemon serves these at /metrics.", .is_chapter = true};
  for (const std::string& line : words_in(daemon::metrics_text(view), "\n")) {
    const std::size_t end = line.find(' ', kHelp.size());
    if (line.starts_with(kHelp))
      section.terms.emplace_back(line.substr(kHelp.size(), end - kHelp.size()), line.substr(end + 1));
  }
  return section;
}

Section environment_section(const platform::Modules& modules) {
  Section section{.title = "Environment", .is_chapter = true};
  for (const auto& module : modules) {
    for (const platform::Variable& variable : module->describe().variables)
      section.terms.emplace_back(variable.name, variable.meaning);
  }
  section.terms.insert(
      section.terms.end(),
      {{"XDG_STATE_HOME", "Holds the state folder. Without it, root uses /var/lib/evenkeel if that exists"},
       {"NODE_NAME", "The node that hosts evenkeel"},
       {"NO_COLOR", "Turns colour off"}});
  return section;
}

std::vector<Section> all_sections(const service::Configuration& shared) {
  std::vector<Section> all{{.title = "Commands", .is_chapter = true}};
  std::ranges::transform(commands(), std::back_inserter(all), section_of);
  all.push_back(
      {.title = "Options",
       .text = "Each is also a key of the configuration file, without its dashes. Defaults are in brackets.",
       .is_chapter = true});
  std::ranges::move(flag_sections(shared.catalogue.settings), std::back_inserter(all));
  all.push_back({.title = "Exit status",
                 .terms = {{"0", "Success, findings included"},
                           {"1", "Any error, a plan that fails its check, or a run that ends short"},
                           {"2", "With --detailed-exitcode, a plan that has actions"}},
                 .is_chapter = true});
  all.push_back(environment_section(shared.modules));
  all.push_back(metrics_section(shared));
  return all;
}

}  // namespace

int run_reference(Options& options) {
  const bool markdown =
      config::SettingValue{"reference", options.arguments()}.choice(spelt("markdown", "man")) == 0;
  const std::vector<Section> sections = all_sections(options.shared);
  io::write_standard_output(markdown ? report::manual_as_markdown(sections)
                                     : report::manual_as_roff(sections, EVENKEEL_VERSION));
  return 0;
}

}  // namespace evenkeel::cli
