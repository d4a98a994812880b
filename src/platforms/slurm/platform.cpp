#include "platforms/slurm/platform.h"

#include <fmt/core.h>

#include "base/text.h"
#include "io/documents.h"
#include "io/os/machine.h"
#include "io/os/process.h"
#include "state/folder_lock.h"

namespace evenkeel::slurm {
namespace {

constexpr std::int64_t kLongestPing = 30;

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

bool is_closed(const NodeRecord& node) {
  return node.states.contains("drain") || node.states.contains("down");
}

std::optional<platform::Progress> ending_without_change(const Step& step,
                                                        const std::map<std::string, NodeRecord>& nodes) {
  if (takes_a_workload(step.kind)) return {{Outcome::kFailed, "jobs never move"}};
  const auto found = nodes.find(step.node);
  if (found == nodes.end()) return {{Outcome::kOvertaken, "it has gone"}};
  const NodeRecord& node = found->second;
  // Draining it again would replace the other's reason with ours.
  if (is_closed(node) && node.purpose().empty())
    return {{Outcome::kOvertaken, "someone else has drained it: " + node.reason}};
  if (step.spare && node.purpose() == kForMaintenance)
    return {{Outcome::kDone, "it stays drained for maintenance"}};
  if (step.kind == ActionKind::kOpen && node.states.contains("not_responding"))
    return {{Outcome::kOvertaken, "it does not respond, and resuming it now would leave it down"}};
  return std::nullopt;
}

}  // namespace

class Slurm::Acting final : public platform::Actuator {
 public:
  explicit Acting(Slurm& cluster) : cluster_(cluster), lock_(cluster.folder_, cluster.identity()) {}

  std::unique_ptr<platform::Operation> begin(const Step& step) override {
    return platform::at_once([this, step, resumed_at = std::optional<std::int64_t>()]() mutable {
      if (!resumed_at) {
        platform::Progress progress = change(step);
        if (step.kind != ActionKind::kOpen || progress.outcome != Outcome::kDone) return progress;
        if (!progress.note.empty()) return progress;
        resumed_at = io::unix_seconds();
      }
      // A resumed node counts as silent until its next ping, and a plan made meanwhile would wake another.
      const bool silent =
          cluster_.boot_id(step.node).empty() && io::unix_seconds() - *resumed_at < kLongestPing;
      return silent ? platform::Progress{.note = "waiting for its ping"} : platform::Progress{Outcome::kDone};
    });
  }

 private:
  platform::Progress change(const Step& step) {
    const auto nodes = cluster_.nodes();
    if (auto ending = ending_without_change(step, nodes)) return std::move(*ending);
    if (step.kind == ActionKind::kClose) {
      update(step.node, {"State=DRAIN",
                         fmt::format("Reason={}: {}", kOurReason, step.spare ? kForSpare : kForMaintenance)});
    } else if (is_closed(nodes.at(step.node))) {
      update(step.node, {"State=RESUME"});
    }
    return {Outcome::kDone};
  }

  void update(const std::string& node, std::vector<std::string> changes) const {
    changes.insert(changes.begin(), {"scontrol", "update", "NodeName=" + node});
    static_cast<void>(cluster_.run(std::move(changes)));
  }

  Slurm& cluster_;
  state::FolderLock lock_;
};

std::string Slurm::run(std::vector<std::string> words) const {
  // The second keeps the ids of long arrays whole.
  const io::Program program{std::move(words), {{"SLURM_TIME_FORMAT", "%s"}, {"SLURM_BITSTR_LEN", "0"}}};
  const auto exit = io::Process(program).wait(timeout_);
  if (exit && exit->status == 0) return exit->output;
  const std::string message =
      fmt::format("{} ended with {}.", join(program.words, " "), exit ? exit->complaint() : "no answer");
  if (message.find("Invalid user") != std::string::npos)
    throw InputError(message + " Run evenkeel as root or as SlurmUser");
  throw Outage(message + " Check that sinfo works.");
}

std::map<std::string, NodeRecord> Slurm::nodes() const {
  return understood([&] { return parse_nodes(run({"scontrol", "--all", "-o", "show", "nodes"})); });
}

Cluster Slurm::observe() {
  Records records;
  understood([&] {
    parse_config(run({"scontrol", "show", "config"}), records);
    const std::string queue = run({"squeue", "--all", "-h", "-o", std::string(kQueueFormat)});
    parse_partitions(run({"scontrol", "--all", "-o", "show", "partitions"}), records);
    const bool waits = queue.find("|PENDING|") != std::string::npos;
    if (waits) parse_reservations(run({"scontrol", "-o", "show", "reservations"}), records);
    records.jobs = parse_jobs(queue, waits ? run({"scontrol", "--all", "-o", "show", "jobs"}) : "");
  });
  // The nodes come last, so that a job that starts meanwhile is counted twice rather than not at all.
  records.nodes = nodes();
  name_ = records.name;
  return lower(records, io::unix_seconds());
}

std::string Slurm::identity() {
  if (name_.empty()) {
    Records records;
    understood([&] { parse_config(run({"scontrol", "show", "config"}), records); });
    name_ = records.name;
  }
  return "slurm/" + name_;
}

std::string Slurm::boot_id(const std::string& node) {
  const NodeRecord own = nodes()[node];
  return own.states.contains("not_responding") ? "" : own.started;
}

std::string Slurm::dry_run(const Step& step) {
  return ending_without_change(step, nodes()).value_or(platform::Progress{}).note;
}

std::vector<Diagnosis> Slurm::diagnose() {
  try {
    const Cluster cluster = observe();
    const bool rival = !cluster.notes.empty();
    return {{"Slurm", Health::kOk,
             fmt::format("{} has {}", cluster.name, count_of(std::ssize(cluster.nodes), "node"))},
            {"other controllers", rival ? Health::kWarning : Health::kOk,
             rival ? cluster.notes.front() : "Slurm's power saving is off",
             "To have evenkeel stop nodes instead, remove every SuspendTime from slurm.conf."}};
  } catch (const InputError& error) {
    return {{"Slurm", Health::kBroken, "cannot be checked", error.what()}};
  }
}

std::unique_ptr<platform::Actuator> Slurm::acquire() { return std::make_unique<Acting>(*this); }

}  // namespace evenkeel::slurm
