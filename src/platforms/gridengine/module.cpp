#include "platforms/gridengine/module.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "io/os/machine.h"
#include "platforms/batch/system.h"
#include "platforms/gridengine/state.h"
#include "platforms/gridengine/values.h"

namespace evenkeel::gridengine {
namespace {

/// So many jobs are asked for in one call, which keeps its command line short.
constexpr std::size_t kJobsInACall = 2000;

class GridEngine final : public batch::BatchSystem {
 public:
  GridEngine(std::shared_ptr<io::CommandRunner> commands, double timeout_seconds)
      : commands_(std::move(commands)), timeout_(timeout_seconds) {}

  batch::BatchState read() override {
    Records records{.cell = read_name(), .now = io::unix_seconds()};
    records.complexes = parse_complexes(run({"qconf", "-sc"}));
    records.master = join(words_in(run({"qconf", "-sss"}), " \r\n"), "");
    records.waiting = parse_waiting(run({"qstat", "-u", "*", "-s", "p", "-xml", "-r"}));
    read_details(records);
    read_selections(records);
    read_reservations(records);
    // The hosts come last, so that a job that starts meanwhile is counted twice rather than not at all.
    records.instances = instances_with(resources_to_read(records));
    return state_of(records);
  }

  void drain(const std::string& node, const std::string& reason) override {
    const std::string complexes = run({"qconf", "-sc"});
    const auto known = parse_complexes(complexes);
    if (!known.contains(kClosedComplex)) {
      // qconf reads only from a file with a name, and replaces the whole list with it.
      static_cast<void>(
          run({"sh", "-c", R"(f=$(mktemp) && cat >"$f" && qconf -Mc "$f"; s=$?; rm -f "$f"; exit $s)"},
              fmt::format("{0}\n{1} {1} RESTRING == FORCED NO NONE 0\n", complexes, kClosedComplex)));
    } else if (!known.at(kClosedComplex).is_forced) {
      throw InputError(fmt::format(
          "the resource {} is not FORCED, so it closes nothing. Correct it with qconf -mc.", kClosedComplex));
    }
    const std::string mark = fmt::format("{}={}", kClosedComplex, reason.substr(reason.rfind(' ') + 1));
    static_cast<void>(run({"qconf", "-mattr", "exechost", "complex_values", mark, node}));
  }

  void resume(const std::string& node) override {
    static_cast<void>(run({"qconf", "-dattr", "exechost", "complex_values", kClosedComplex, node}));
  }

  std::string read_name() override {
    const std::string cell = io::environment_variable("SGE_CELL");
    return cell.empty() ? "default" : cell;
  }

  batch::BatchNodes read_nodes() override {
    return hosts_of({.instances = instances_with({kClosedComplex})});
  }

  std::string objection_to(const batch::PendingJob& job) override {
    const std::string said = attempt({"qalter", "-w", "p", job.id}).output;
    for (const std::string& line : words_in(said, "\r\n")) {
      // The fifth field of a limit is its host. A limit without one holds wherever the job runs.
      if (line.find("exceeds limit") != std::string::npos && line.find("//\" in rule") != std::string::npos)
        return "exceeds a resource quota";
      if (line.find("user limitations") != std::string::npos) return "would pass maxujobs";
    }
    return {};
  }

  std::vector<Diagnosis> diagnose(const Cluster& /*cluster*/) override {
    const std::string user = join(words_in(run({"id", "-un"}), "\r\n"), "");
    const bool manages = std::ranges::count(words_in(run({"qconf", "-sm"}), "\r\n"), user) > 0;
    return {{"rights", manages ? Health::kOk : Health::kWarning,
             fmt::format("{} is {}a manager", user, manages ? "" : "not "),
             fmt::format("Only a manager can close hosts. Run: qconf -am {}", user)}};
  }

 private:
  /// Throws Outage if the tool does not end in time.
  [[nodiscard]] io::Exit attempt(std::vector<std::string> words, std::string input = "") const {
    const io::Program program{
        std::move(words), {{"TZ", "UTC"}, {"LC_ALL", "C"}, {"SGE_LONG_QNAMES", "-1"}}, std::move(input)};
    auto exit = commands_->start(program)->wait(timeout_);
    if (!exit) throw Outage(program.words.front() + " gave no answer. Check that qstat works.");
    return std::move(*exit);
  }

  /// Returns what the tool prints. Throws InputError, which is an Outage if the master does not answer.
  [[nodiscard]] std::string run(const std::vector<std::string>& words, std::string input = "") const {
    io::Exit exit = attempt(words, std::move(input));
    if (exit.status == 0) return std::move(exit.output);
    const std::string message =
        fmt::format("{} ended with {}.", join(words, " ").substr(0, 200), exit.complaint());
    if (exit.errors.find("denied") != std::string::npos)
      throw InputError(message +
                       " Run evenkeel as one of Grid Engine's managers, on an administrative host.");
    throw Outage(message + " Check that qstat works, with SGE_ROOT and SGE_CELL set.");
  }

  /// It fails without a word if nothing matches. If the master is down instead, the next tool says so.
  [[nodiscard]] std::set<std::string> select(const std::string& flag, const std::string& value) const {
    const std::vector<std::string> names = words_in(attempt({"qselect", flag, value}).output, " \r\n");
    return {names.begin(), names.end()};
  }

  [[nodiscard]] std::vector<Instance> instances_with(const std::set<std::string>& resources) const {
    return parse_instances(run({"qstat", "-f", "-u", "*", "-s", "rs", "-xml", "-F",
                                join({resources.begin(), resources.end()}, ",")}));
  }

  void read_details(Records& records) const {
    for (std::size_t first = 0; first < records.waiting.size(); first += kJobsInACall) {
      std::vector<std::string> ids;
      for (std::size_t at = first; at < std::min(first + kJobsInACall, records.waiting.size()); ++at)
        ids.push_back(records.waiting[at].id);
      parse_details(run({"qstat", "-xml", "-j", join(ids, ",")}), records.waiting);
    }
  }

  /// Grid Engine itself resolves host groups, access lists and each queue's settings for single hosts.
  void read_selections(Records& records) const {
    std::set<std::string> environments;
    for (const WaitingJob& job : records.waiting) {
      if (!records.by_user.contains(job.owner)) records.by_user[job.owner] = select("-U", job.owner);
      for (const std::string& pattern : {job.queues, job.master_queues}) {
        if (!pattern.empty() && !records.by_pattern.contains(pattern))
          records.by_pattern[pattern] = select("-q", pattern);
      }
      if (!job.environment.empty()) environments.insert(job.environment);
    }
    if (environments.empty()) return;
    for (const std::string& name : words_in(attempt({"qconf", "-spl"}).output, "\r\n")) {
      const auto names_it = [&](const std::string& pattern) { return meets_expression(pattern, name); };
      if (std::ranges::none_of(environments, names_it)) continue;
      records.environments[name] = parse_environment(run({"qconf", "-sp", name}));
      records.environments[name].instances = select("-pe", name);
    }
  }

  void read_reservations(Records& records) const {
    std::vector<std::string> ids;
    for (const AdvanceReservation& own : parse_reservations(run({"qrstat", "-u", "*", "-xml"})))
      ids.push_back(own.id);
    if (!ids.empty())
      records.reservations = parse_reservations(run({"qrstat", "-xml", "-ar", join(ids, ",")}));
  }

  std::shared_ptr<io::CommandRunner> commands_;
  double timeout_;
};

}  // namespace

std::unique_ptr<platform::PlatformModule> make_module() {
  return batch::module_for(kNaming, "The Grid Engine cell that qstat reaches",
                           [](const platform::Request& request, const platform::Environment& environment) {
                             return std::make_unique<GridEngine>(environment.commands, request.timeout);
                           });
}

}  // namespace evenkeel::gridengine
