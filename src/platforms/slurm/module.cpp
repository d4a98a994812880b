#include "platforms/slurm/module.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "io/os/machine.h"
#include "platforms/batch/system.h"
#include "platforms/slurm/state.h"

namespace evenkeel::slurm {
namespace {

/// Runs `parse`, and adds a remedy to its errors.
template <typename Parse>
auto understood(Parse parse) {
  try {
    return parse();
  } catch (const Outage&) {
    throw;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}. evenkeel reads Slurm 22.05 to 25.11, and needs its tools on the PATH.",
                                 error.what()));
  }
}

class Slurm final : public batch::BatchSystem {
 public:
  Slurm(std::shared_ptr<io::CommandRunner> commands, double timeout_seconds)
      : commands_(std::move(commands)), timeout_(timeout_seconds) {}

  batch::BatchState read() override {
    Records records{.now = io::unix_seconds()};
    understood([&] {
      parse_config(run({"scontrol", "show", "config"}), records);
      const std::string queue = run({"squeue", "--all", "-h", "-o", std::string(kQueueFormat)});
      parse_partitions(run({"scontrol", "--all", "-o", "show", "partitions"}), records);
      const bool waits = queue.find("|PENDING|") != std::string::npos;
      if (waits) parse_reservations(run({"scontrol", "-o", "show", "reservations"}), records);
      records.jobs = parse_jobs(queue, waits ? run({"scontrol", "--all", "-o", "show", "jobs"}) : "");
    });
    // The nodes come last, so that a job that starts meanwhile is counted twice rather than not at all.
    records.nodes = node_records();
    return state_of(std::move(records));
  }

  void drain(const std::string& node, const std::string& reason) override {
    static_cast<void>(run({"scontrol", "update", "NodeName=" + node, "State=DRAIN", "Reason=" + reason}));
  }

  void resume(const std::string& node) override {
    static_cast<void>(run({"scontrol", "update", "NodeName=" + node, "State=RESUME"}));
  }

  std::string read_name() override {
    Records records;
    understood([&] { parse_config(run({"scontrol", "show", "config"}), records); });
    return records.name;
  }

  batch::BatchNodes read_nodes() override { return state_of({.nodes = node_records()}).nodes; }

  std::vector<Diagnosis> diagnose(const Cluster& cluster) override {
    const bool rival = !cluster.notes.empty();
    return {{"other controllers", rival ? Health::kWarning : Health::kOk,
             rival ? cluster.notes.front() : "Slurm's power saving is off",
             "Make evenkeel its SuspendProgram and ResumeProgram, as in docs/slurm.md, or remove every "
             "SuspendTime from slurm.conf."}};
  }

 private:
  /// Returns what the tool prints. Throws InputError, which is an Outage if the controller does not answer.
  [[nodiscard]] std::string run(std::vector<std::string> words) const {
    // The second variable keeps the ids of long arrays whole.
    const io::Program program{std::move(words), {{"SLURM_TIME_FORMAT", "%s"}, {"SLURM_BITSTR_LEN", "0"}}};
    const auto exit = commands_->start(program)->wait(timeout_);
    if (exit && exit->status == 0) return exit->output;
    const std::string message =
        fmt::format("{} ended with {}.", join(program.words, " "), exit ? exit->complaint() : "no answer");
    if (message.find("Invalid user") != std::string::npos)
      throw InputError(message + " Run evenkeel as root or as SlurmUser");
    throw Outage(message + " Check that sinfo works.");
  }

  /// Always reads the whole list, since a question about one node can get a stale answer.
  [[nodiscard]] std::map<std::string, NodeRecord> node_records() const {
    return understood([&] { return parse_nodes(run({"scontrol", "--all", "-d", "-o", "show", "nodes"})); });
  }

  std::shared_ptr<io::CommandRunner> commands_;
  double timeout_;
};

}  // namespace

std::unique_ptr<platform::PlatformModule> make_module() {
  return batch::module_for(kNaming, "The Slurm cluster that scontrol reaches",
                           [](const platform::Request& request, const platform::Environment& environment) {
                             return std::make_unique<Slurm>(environment.commands, request.timeout);
                           });
}

}  // namespace evenkeel::slurm
