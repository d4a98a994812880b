#include "platforms/commanded/module.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "io/os/files.h"
#include "platform/commands.h"
#include "platforms/batch/system.h"
#include "platforms/commanded/listing.h"

namespace evenkeel::commanded {
namespace {

constexpr batch::Naming kNaming{"the batch system", "batch"};

using Command = std::vector<std::string>;

struct Commands {
  Command read;
  Command close;
  Command open;
};

Commands commands_in(const io::Yaml& section) {
  config::require_known_keys(section, {"read", "close", "open"});
  const auto command = [&](const char* key) {
    Command words = config::command_in(section[key]);
    if (!words.empty() && words.front().find('/') != std::string::npos)
      words.front() = io::path_named_in(section.file, words.front());
    return words;
  };
  Commands commands{command("read"), command("close"), command("open")};
  if (commands.read.empty()) section.fail("give read, the command that lists the nodes and jobs");
  if (commands.close.empty() != commands.open.empty()) section.fail("give both close and open, or neither");
  return commands;
}

class CommandedSystem final : public batch::BatchSystem {
 public:
  CommandedSystem(Commands commands, std::shared_ptr<io::CommandRunner> runner, double timeout_seconds)
      : commands_(std::move(commands)), runner_(std::move(runner)), timeout_(timeout_seconds) {}

  batch::BatchState read() override {
    const std::string listing = run("read", commands_.read, {});
    try {
      return parse_listing(listing);
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("the output of batch.read ({}): {}. docs/batch.md describes what it must print.",
                      commands_.read.front(), error.what()));
    }
  }

  void drain(const std::string& node, const std::string& reason) override {
    static_cast<void>(run("close", commands_.close, {{"node", node}, {"reason", reason}}));
    // A closure that is not known as ours would never be lifted.
    if (const auto drain = drain_of(node); !drain || drain->reason != reason) {
      throw InputError(
          fmt::format(R"(batch.close has run, but batch.read does not list {} with "closed": "{}". )"
                      "Make close return only once read shows its reason.",
                      node, reason));
    }
  }

  void resume(const std::string& node) override {
    static_cast<void>(run("open", commands_.open, {{"node", node}}));
    if (drain_of(node)) {
      throw InputError(
          fmt::format("batch.open has run, but batch.read still lists {} as closed. Make open return only "
                      "once read shows that.",
                      node));
    }
  }

  std::vector<Diagnosis> diagnose(const Cluster& /*cluster*/) override {
    const batch::BatchNodes nodes = read_nodes();
    const bool knows_boots = std::ranges::none_of(
        nodes, [](const auto& entry) { return entry.second.responds && entry.second.boot_id.empty(); });
    return {diagnose_command("close", commands_.close),
            diagnose_command("open", commands_.open),
            {"boot ids", knows_boots ? Health::kOk : Health::kWarning,
             knows_boots ? "each node that is up has one" : "some nodes have none",
             "Without a boot_id, a stopped node is woken only after batch.read has listed it as not up."}};
  }

 private:
  std::optional<batch::Drain> drain_of(const std::string& node) {
    const batch::BatchNodes nodes = read_nodes();
    const auto found = nodes.find(node);
    return found == nodes.end() ? std::nullopt : found->second.drain;
  }

  /// It does not run the command, since that would change the cluster.
  [[nodiscard]] Diagnosis diagnose_command(const std::string& key, const Command& command) const {
    const std::string check = "batch." + key;
    if (command.empty())
      return {check, Health::kWarning, "it is not given",
              "evenkeel can plan, but needs close and open to act."};
    const auto found = runner_->start({{"sh", "-c", R"sh(test -x "$(command -v "$0")")sh", command.front()}})
                           ->wait(timeout_);
    if (!found || found->status != 0)
      return {check, Health::kBroken, command.front() + " cannot be run",
              "Correct its path, and make it executable."};
    const auto names_node = [](const std::string& word) { return word.find("{node}") != std::string::npos; };
    if (std::ranges::none_of(command, names_node))
      return {check, Health::kWarning, "none of its words has {node}",
              "Add it, unless the command reads EVENKEEL_NODE."};
    return {check, Health::kOk, command.front() + " can be run"};
  }

  [[nodiscard]] std::string run(std::string_view key, const Command& command,
                                const std::map<std::string, std::string>& facts) const {
    if (command.empty())
      throw InputError(fmt::format("the key batch has no command {}. Add close and open.", key));
    auto exit = runner_->start(platform::program_for(command, facts))->wait(timeout_);
    if (exit && exit->status == 0) return std::move(exit->output);
    throw Outage(fmt::format("batch.{} ({}) ended with {}. Check that it works by hand.", key,
                             command.front(), exit ? exit->complaint() : "no answer"));
  }

  Commands commands_;
  std::shared_ptr<io::CommandRunner> runner_;
  double timeout_;
};

class CommandedModule final : public platform::PlatformModule {
 public:
  [[nodiscard]] platform::Description describe() const override { return batch::description_of(kNaming); }

  config::Catalogue catalogue() override {
    return {.sections = {
                {.key = kNaming.flag,
                 .description = "The commands that read any other batch system, and close and open its nodes",
                 .keys = {"read", "close", "open"},
                 .store = [this](const io::Yaml& section,
                                 auto& /*warnings*/) { commands_ = commands_in(section); },
                 .traits = {.source = kNaming.flag}}}};
  }

  [[nodiscard]] std::unique_ptr<platform::Platform> connect(
      const platform::Request& request, const platform::Environment& environment) const override {
    return batch::platform_for(
        std::make_unique<CommandedSystem>(commands_, environment.commands, request.timeout), kNaming,
        environment);
  }

 private:
  Commands commands_;
};

}  // namespace

std::unique_ptr<platform::PlatformModule> make_module() { return std::make_unique<CommandedModule>(); }

}  // namespace evenkeel::commanded
