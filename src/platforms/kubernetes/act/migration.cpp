#include "platforms/kubernetes/act/migration.h"

#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <utility>

#include "base/text.h"
#include "io/json/json_writer.h"
#include "io/os/machine.h"
#include "platforms/kubernetes/decode/machine.h"
#include "platforms/kubernetes/kubevirt.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {
namespace {

using platform::Progress;

/// Names one migration. evenkeel chooses the name and journals it first, so that neither a lost reply nor a
/// crash can start a second one.
struct MigrationName {
  std::string name_space;
  std::string name;
  std::string machine;

  [[nodiscard]] std::string collection(std::string_view resource) const {
    return fmt::format("{}/namespaces/{}/{}", kubevirt::kApi, io::url_encoded(name_space), resource);
  }
  [[nodiscard]] std::string path() const {
    return collection(kubevirt::kMigrations) + "/" + io::url_encoded(name);
  }
};

MigrationName new_migration_of(const Pod& launcher) {
  const std::int64_t milliseconds = std::llround(1000 * io::SystemClock().now());
  return {launcher.name_space, fmt::format("{}-{}-{}", kOurName, launcher.uid.substr(0, 8), milliseconds),
          launcher.owner.name};
}

/// Returns nothing if the migration was accepted. A refusal that may pass is under way.
std::optional<Progress> ask_for_migration(Client& client, const MigrationName& migration,
                                          const std::string& target, bool dry_run) {
  using namespace io::http;
  // A node's name and this label often differ.
  const std::string host =
      client.fetch("/api/v1/nodes/" + io::url_encoded(target))["metadata"]["labels"][kubevirt::kAimLabel]
          .string();
  if (host.empty())
    return Progress{Outcome::kFailed, fmt::format("{} has no label {}", target, kubevirt::kAimLabel)};
  io::OrderedJson body = {{"apiVersion", fmt::format("{}/v1", kubevirt::kGroup)},
                          {"kind", kubevirt::kMigrationKind}};
  body["metadata"] = {{"name", migration.name}, {"labels", {{"app.kubernetes.io/managed-by", kOurName}}}};
  body["spec"]["vmiName"] = migration.machine;
  body["spec"][std::string(kubevirt::kAimField)][std::string(kubevirt::kAimLabel)] = host;
  const io::Reply reply =
      client.send({"POST", migration.collection(kubevirt::kMigrations) + (dry_run ? "?dryRun=All" : ""),
                   io::compact(body)});
  if (reply.ok()) return std::nullopt;
  const std::string message = message_in(reply);
  const auto says = [&](std::string_view words) { return message.find(words) != std::string::npos; };
  if (says("failed calling webhook")) return Progress{.note = "held by a webhook that does not answer"};
  if (says("in-flight migration")) return Progress{Outcome::kOvertaken, "it is migrating already"};
  if (says("cannot create resource"))
    return Progress{Outcome::kFailed, "this account may not create migrations. Apply deploy/acting.yaml"};
  if (reply.status / 100 != 4 || reply.status == kUnauthorized || reply.status == kConflict ||
      reply.status == kTooManyRequests) {
    client.fail("migrate " + migration.name_space + "/" + migration.machine, reply);
  }
  return Progress{Outcome::kFailed, message.empty() ? fmt::format("HTTP {}", reply.status) : message};
}

class MachineMove final : public platform::Operation {
 public:
  /// `launcher` is unset for a migration that an earlier run asked for.
  MachineMove(Migrators with, Step step, MigrationName migration, std::optional<Pod> launcher)
      : with_(std::move(with)),
        step_(std::move(step)),
        migration_(std::move(migration)),
        launcher_(std::move(launcher)),
        is_journaled_(!launcher_),
        may_exist_(!launcher_) {}

  Progress poll(double /*now*/) override {
    with_.require_lock();
    if (!std::exchange(is_journaled_, true)) return with_handle({.note = "asking KubeVirt"});
    if (const auto state = may_exist_ ? read() : std::nullopt) return with_handle(follow(*state));
    return with_handle(launcher_ && !was_seen_ ? ask(*launcher_) : locate());
  }

  Progress abandon() override {
    with_.require_lock();
    if (!may_exist_) return with_handle({Outcome::kCancelled});
    const auto state = read();
    if (!state) return with_handle(locate());
    if (is_final_phase(state->phase)) return with_handle(follow(*state));
    const bool waits = state->phase.empty() || state->phase == "Pending" || state->phase == "Scheduling";
    if (waits && withdraw(*state)) return with_handle({Outcome::kCancelled, "its migration was withdrawn"});
    return with_handle({.note = "it goes on without evenkeel"});
  }

  /// KubeVirt ends a copy that stalls, and allows it a time that grows with the machine's memory.
  [[nodiscard]] bool times_itself() const override { return is_copying_; }

 private:
  struct State {
    std::string uid;
    std::string version;
    std::string phase;
    /// The reason for a failure, or the condition that holds it up.
    std::string trouble;
  };

  [[nodiscard]] Progress with_handle(Progress progress) const {
    progress.handle = migration_.name + " " + migration_.machine;
    if (progress.outcome != Outcome::kDone) progress.suspects = {step_.workload};
    return progress;
  }

  Progress ask(const Pod& launcher) {
    with_.traffic.targets.insert(step_.node);
    may_exist_ = true;
    if (auto refusal = ask_for_migration(with_.client, migration_, step_.node, false)) {
      may_exist_ = false;
      return std::move(*refusal);
    }
    was_seen_ = true;
    leave_event(with_.client, launcher, "Moving",
                fmt::format("From {} to {}: {}", step_.from, step_.node, step_.reason));
    return {.note = "waiting for KubeVirt"};
  }

  [[nodiscard]] std::optional<State> read() {
    const io::Json object = with_.client.fetch(migration_.path());
    if (!object.present()) return std::nullopt;
    was_seen_ = true;
    const io::Json status = object["status"];
    State state{object["metadata"]["uid"].string(), object["metadata"]["resourceVersion"].string(),
                status["phase"].string(), status["migrationState"]["failureReason"].string()};
    for (const io::Json condition : status["conditions"].elements()) {
      if (state.trouble.empty() && condition["status"].text() == "True")
        state.trouble = condition["type"].string();
    }
    return state;
  }

  [[nodiscard]] std::optional<Pod> new_launcher(const State& state) const {
    const std::string selector = fmt::format("{}={}", kubevirt::kMigrationLabel, state.uid);
    for (Pod& pod :
         list_pods(with_.client, migration_.name_space, "labelSelector=" + io::url_encoded(selector))) {
      if (is_launcher(pod)) return std::move(pod);
    }
    return std::nullopt;
  }

  Progress follow(const State& state) {
    is_copying_ = state.phase == "Running";
    if (is_copying_) return {.note = "migrating"};
    if (state.phase == "Succeeded") return await_exit(state);
    if (!state.trouble.empty()) {
      trouble_ = state.trouble;
    } else if (const auto pod = new_launcher(state)) {
      trouble_ = pod->trouble.empty() ? pod->unschedulable : pod->trouble;
    }
    const std::string why = trouble_.empty() ? "" : ": " + trouble_;
    if (state.phase == "Failed") return {Outcome::kFailed, "its migration failed" + why};
    return {.note = "waiting for KubeVirt" + why};
  }

  /// The old launcher holds its room until it has ended.
  Progress await_exit(const State& state) {
    if (const auto old = find_pod(with_.client, step_.workload); old && !old->finished)
      return {.note = "stopping on " + step_.from};
    const auto pod = new_launcher(state);
    if (!pod) return locate();
    with_.remember(pod->key());
    if (pod->node == step_.node) return {Outcome::kDone, "now " + pod->name};
    return {Outcome::kMissed, "it migrated to " + pod->node};
  }

  /// Without its migration, which KubeVirt deletes in time, only the machine tells what happened.
  [[nodiscard]] Progress locate() const {
    const std::string path =
        migration_.collection(kubevirt::kMachines) + "/" + io::url_encoded(migration_.machine);
    const std::string node = with_.client.fetch(path)["status"]["nodeName"].string();
    if (node.empty()) return {Outcome::kOvertaken, "it has stopped"};
    if (node == step_.node) return {Outcome::kDone};
    if (node != step_.from) return {Outcome::kMissed, "it runs on " + node};
    if (was_seen_) return {Outcome::kFailed, "its migration was deleted"};
    return {Outcome::kCancelled, "KubeVirt has no such migration"};
  }

  /// Returns false if the migration has advanced since it was read.
  [[nodiscard]] bool withdraw(const State& state) const {
    const io::OrderedJson options = {{"preconditions", {{"resourceVersion", state.version}}}};
    const io::Reply reply = with_.client.send({"DELETE", migration_.path(), io::compact(options)});
    if (reply.status == io::http::kConflict || reply.status == io::http::kNotFound) return false;
    with_.client.require("withdraw the migration " + migration_.name, reply);
    return true;
  }

  Migrators with_;
  Step step_;
  MigrationName migration_;
  std::optional<Pod> launcher_;
  bool is_journaled_;
  /// A request for the migration has been sent, and was not refused.
  bool may_exist_;
  bool was_seen_ = false;
  bool is_copying_ = false;
  /// The last trouble seen. KubeVirt deletes a pod that cannot start, and its reason with it.
  std::string trouble_;
};

}  // namespace

bool is_launcher(const Pod& pod) { return machine_part_of(pod.owner, pod.labels) == MachinePart::kLauncher; }

std::unique_ptr<platform::Operation> machine_move(Migrators with, Step step, const Pod& launcher) {
  if (launcher.terminating || launcher.finished || launcher.node != step.from)
    return platform::at_once([] { return Progress{Outcome::kOvertaken, "it has left by itself"}; });
  return std::make_unique<MachineMove>(std::move(with), std::move(step), new_migration_of(launcher),
                                       launcher);
}

std::unique_ptr<platform::Operation> adopted_machine_move(Migrators with, const Entry& entry) {
  const std::vector<std::string> words = words_in(entry.handle, " ");
  if (words.size() != 2) return nullptr;
  const std::string& pod = entry.step.workload;
  return std::make_unique<MachineMove>(std::move(with), entry.step,
                                       MigrationName{pod.substr(0, pod.find('/')), words[0], words[1]},
                                       std::nullopt);
}

std::string objection_to_migration(Client& client, const Pod& launcher, const std::string& target) {
  return ask_for_migration(client, new_migration_of(launcher), target, true).value_or(Progress{}).note;
}

}  // namespace evenkeel::kubernetes
