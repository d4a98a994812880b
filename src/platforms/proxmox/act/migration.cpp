#include "platforms/proxmox/act/migration.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "io/os/machine.h"
#include "platforms/proxmox/act/migration_request.h"
#include "platforms/proxmox/act/tasks.h"

namespace evenkeel::proxmox {
namespace {

using platform::Progress;

/// Between our clock and a node's.
constexpr std::int64_t kClockSkew = 120;
/// How long a request whose reply was lost may take to show as a task.
constexpr double kTaskAppears = 10;
/// HA works in rounds of ten seconds, and may drop a request without a word.
constexpr double kHaAnswers = 60;
/// The cluster's lists trail a task's end by a refresh or two.
constexpr double kListsCatchUp = 30;
/// How long a node that is online may leave the checks before a migration unanswered.
constexpr double kNodeAnswers = 90;
/// How long a drain waits for a backup before it looks at the whole cluster again.
constexpr double kBackupWait = 1200;

bool is_moved_by_ha(const GuestRecord& guest) {
  return guest.ha_state == "migrate" || guest.ha_state == "relocate";
}

class Migration final : public platform::Operation {
 public:
  Migration(Movers movers, Step step) : with_(std::move(movers)), step_(std::move(step)) {}

  void adopt(const Entry& entry) {
    adopted_ = true;
    asked_at_ = entry.begun;
    const std::vector<std::string> words = words_in(entry.handle, " ");
    if (words.size() < 2) return;
    was_running_ = words[0] == "running";
    upid_ = words[1] == "-" ? "" : words[1];
    earlier_.insert(words.begin() + 2, words.end());
    checked_ = true;
    phase_ = upid_.empty() ? Phase::kSearch : Phase::kFollow;
  }

  Progress poll(double now) override {
    now_ = now;
    if (since_ == 0) since_ = now;
    for (;;) {
      if (auto progress = advance()) {
        progress->handle = handle();
        if (progress->outcome == Outcome::kFailed) progress->suspects = {step_.workload};
        return std::move(*progress);
      }
    }
  }

  Progress abandon() override {
    if (phase_ == Phase::kAsk) return {.outcome = Outcome::kCancelled, .suspects = {step_.workload}};
    return {Outcome::kUnderWay, "it goes on without evenkeel", handle()};
  }

 private:
  enum class Phase : std::uint8_t { kAsk, kSearch, kFollow, kAwaitHa, kLocate };
  using Result = std::optional<Progress>;

  Result advance() {
    switch (phase_) {
      case Phase::kAsk:
        return ask();
      case Phase::kSearch:
        return search();
      case Phase::kFollow:
        return follow();
      case Phase::kAwaitHa:
        return await_ha();
      case Phase::kLocate:
        break;
    }
    return locate();
  }

  /// All that a later run needs in order to follow it. Empty for as long as nothing can have been sent.
  [[nodiscard]] std::string handle() const {
    if (!checked_) return {};
    return fmt::format("{} {} {}", was_running_ ? "running" : "stopped", upid_.empty() ? "-" : upid_,
                       join({earlier_.begin(), earlier_.end()}, " "));
  }

  Result enter(Phase phase) {
    phase_ = phase;
    since_ = now_;
    return std::nullopt;
  }

  static Progress waiting(std::string note) { return {.note = std::move(note)}; }

  [[nodiscard]] const GuestRecord* guest() const {
    const auto& guests = with_.resources().guests;
    const auto found = guests.find(step_.workload);
    return found == guests.end() ? nullptr : &found->second;
  }

  [[nodiscard]] bool is_online(const std::string& node) const {
    const auto& nodes = with_.resources().nodes;
    return nodes.contains(node) && nodes.at(node).status == "online";
  }

  Result ask() {
    if (adopted_) return Progress{Outcome::kCancelled, "it was never asked for"};
    if (!read_membership(with_.api).quorate) return waiting("waiting for quorum");
    const GuestRecord* own = guest();
    if (own == nullptr) return Progress{Outcome::kOvertaken, "it has been deleted"};
    was_running_ = own->running();
    asked_at_ = io::unix_seconds();
    // HA moves a guest's partners along with it.
    if (own->node == step_.node || is_moved_by_ha(*own)) {
      checked_ = true;
      return enter(Phase::kAwaitHa);
    }
    if (own->node != step_.from) return Progress{Outcome::kOvertaken, "it has moved to " + own->node};
    for (const std::string& node : {step_.from, step_.node}) {
      if (!is_online(node)) return Progress{Outcome::kOvertaken, node + " is not online"};
    }
    if (Result held = await_backup()) return held;
    if (!own->lock.empty()) return Progress{Outcome::kOvertaken, fmt::format("it is locked ({})", own->lock)};
    if (!own->running() && own->status != "stopped")
      return Progress{Outcome::kOvertaken, "its status is " + own->status};
    if (std::exchange(cleared_, false))
      return send(migration_parameters(with_.inventory, with_.settings, step_, *own));
    return check();
  }

  /// A guest that leaves before its turn in a backup job gets no backup.
  Result await_backup() {
    const std::int64_t number = number_in(step_.workload);
    const std::string words = "the backup on " + step_.from;
    if (!read_activity(with_.api).may_back_up(step_.from, number)) {
      // What was checked before the wait may no longer hold.
      return waited_for_backup_ ? Result(Progress{Outcome::kOvertaken, words + " has ended"}) : std::nullopt;
    }
    // Only a drain is admitted while a backup is known to run.
    if (!with_.inventory.records().activity.may_back_up(step_.from, number))
      return Progress{Outcome::kOvertaken, words + " has begun"};
    if (now_ - since_ > kBackupWait) return Progress{Outcome::kOvertaken, words + " is still running"};
    waited_for_backup_ = true;
    return waiting("waiting for " + words);
  }

  /// Takes the last look before the request.
  Result check() {
    if (with_.inventory.has_changed(step_.workload))
      return Progress{Outcome::kOvertaken, "its configuration has changed"};
    const auto give_up = [&](std::string why) {
      return Progress{.outcome = Outcome::kOvertaken, .note = std::move(why), .suspects = {step_.workload}};
    };
    const std::string objection = objection_to(with_.api, with_.inventory, step_);
    if (!objection.empty() && !means_no_answer(objection)) return give_up(objection);
    const auto earlier = migrations_of(with_.api, step_.from, step_.workload, asked_at_ - kClockSkew);
    if (!objection.empty() || !earlier) {
      return now_ - since_ < kNodeAnswers ? waiting(fmt::format("waiting for {} to answer", step_.from))
                                          : give_up(step_.from + " does not answer");
    }
    for (const Task& task : *earlier) earlier_.insert(task.upid);
    // The request waits for the next poll, so that the handle is in the journal before it.
    checked_ = cleared_ = true;
    return waiting("about to start");
  }

  Result send(const Parameters& parameters) {
    const std::string path = guest_path(step_.from, step_.workload) + "/migrate";
    const io::Reply reply = with_.api.post(path, parameters);
    const std::string words = words_of(reply);
    const bool lost = is_lost(reply);
    if (reply.ok() || lost) enter(Phase::kSearch);
    if (lost) return std::nullopt;
    if (reply.ok()) {
      try {
        with_.api.read(path, reply,
                       [&](io::Json upid) { upid_ = upid.text().starts_with("UPID:") ? upid.text() : ""; });
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the task is then searched for.
      }
      // Returning here gets the task into the journal at once.
      if (!upid_.empty()) enter(Phase::kFollow);
      return waiting("starting");
    }
    if (reply.status == 0 || reply.status == io::http::kUnauthorized)
      with_.api.fail("migrate " + step_.workload, reply);
    // The next poll's first call leaves such a host, if there is another.
    if (words.find("no quorum") != std::string::npos) return waiting("waiting for quorum");
    if (means_no_answer(words)) return waiting("waiting for the host to recover");
    if (words.find("is locked") != std::string::npos || words.find("does not exist") != std::string::npos) {
      return Progress{Outcome::kOvertaken, words};
    }
    failure_ = words;
    return enter(Phase::kLocate);
  }

  /// The newest of the guest's tasks that began since we asked, one that is running before all others.
  [[nodiscard]] std::optional<Task> new_task(const std::vector<Task>& tasks) const {
    std::optional<Task> found;
    for (const Task& task : tasks) {
      if (!earlier_.contains(task.upid) && (!found || (task.running && !found->running))) found = task;
    }
    return found;
  }

  Result search() {
    const auto tasks = migrations_of(with_.api, step_.from, step_.workload, asked_at_ - kClockSkew);
    if (!tasks) return source_is_silent();
    if (const auto task = new_task(*tasks)) {
      upid_ = task->upid;
      return enter(Phase::kFollow);
    }
    if (now_ - since_ < kTaskAppears && io::unix_seconds() - asked_at_ < 2 * kClockSkew)
      return waiting("looking for its task");
    const GuestRecord* own = guest();
    if (own != nullptr && own->node != step_.from) return enter(Phase::kLocate);
    return Progress{adopted_ ? Outcome::kCancelled : Outcome::kOvertaken, "the request never arrived"};
  }

  Result source_is_silent() {
    if (is_online(step_.from)) return waiting(fmt::format("waiting for {} to answer", step_.from));
    // A host that is cut off shows all the others as offline.
    if (const std::string host = with_.api.name();
        read_membership(with_.api).online.contains(step_.from) || with_.api.name() != host)
      return waiting(fmt::format("waiting for {} to answer", step_.from));
    failure_ = step_.from + " was lost";
    return enter(Phase::kLocate);
  }

  Result follow() {
    std::optional<Task> task = read_task(with_.api, upid_);
    if (!task) {
      // A node deletes the logs of old tasks, and later drops them from its list too.
      const auto tasks = migrations_of(with_.api, step_.from, step_.workload, asked_at_ - kClockSkew);
      if (!tasks) return source_is_silent();
      const auto listed = std::ranges::find(*tasks, upid_, &Task::upid);
      vanished_ = listed == tasks->end();
      if (vanished_) return enter(Phase::kLocate);
      task = *listed;
    }
    if (task->running) return waiting("migrating: " + log_.latest(with_.api, upid_));
    earlier_.insert(upid_);
    if (task->succeeded()) return enter(task->asks_ha() ? Phase::kAwaitHa : Phase::kLocate);
    static_cast<void>(log_.latest(with_.api, upid_));
    failure_ = task->exit_status + (log_.first_error().empty() ? "" : " (" + log_.first_error() + ")");
    return enter(Phase::kLocate);
  }

  Result await_ha() {
    const GuestRecord* own = guest();
    if (own == nullptr || own->node != step_.from) return enter(Phase::kLocate);
    const auto tasks = migrations_of(with_.api, step_.from, step_.workload, asked_at_ - kClockSkew);
    if (!tasks) return source_is_silent();
    // For a guest that HA takes along unasked, a task that has ended may be an older one.
    if (const auto task = new_task(*tasks); task && !task->asks_ha() && (task->running || !upid_.empty())) {
      upid_ = task->upid;
      return enter(Phase::kFollow);
    }
    if (is_moved_by_ha(*own)) since_ = now_;
    if (now_ - since_ < kHaAnswers) return waiting("waiting for HA");
    return Progress{Outcome::kFailed, "HA has dropped the request"};
  }

  Result locate() {
    // The list of this round may be from before the task's end.
    if (now_ == since_) return waiting("finishing");
    const GuestRecord* own = guest();
    if (own == nullptr) return Progress{Outcome::kFailed, "it has been deleted"};
    if (is_moved_by_ha(*own) && is_online(own->node)) {
      since_ = now_;
      return waiting("waiting for HA");
    }
    // HA starts a container in a later round of its own.
    const bool patient = now_ - since_ < kListsCatchUp + (own->ha_state.empty() ? 0 : kHaAnswers);
    if (own->node == step_.from) {
      if (failure_.empty() && (patient || own->lock == "migrate")) return waiting("finishing");
      const std::string ending = vanished_ ? "its task has vanished" : "its task ended well";
      return Progress{Outcome::kFailed,
                      fmt::format("{}; it is still on {}", failure_.empty() ? ending : failure_, own->node)};
    }
    if (was_running_ && !is_running(*own)) {
      if (failure_.empty() && patient) return waiting("starting on " + own->node);
      return Progress{Outcome::kFailed, fmt::format("{}it is on {}, but not running",
                                                    failure_.empty() ? "" : failure_ + "; ", own->node)};
    }
    if (own->node != step_.node) return Progress{Outcome::kMissed, "it is on " + own->node};
    if (failure_.empty()) return Progress{Outcome::kDone};
    return Progress{Outcome::kFailed, fmt::format("it arrived and runs, but check what is left on {}: {}",
                                                  step_.from, failure_)};
  }

  /// Its node knows best, and the cluster's list, which lags, serves if that does not answer.
  [[nodiscard]] bool is_running(const GuestRecord& own) const {
    bool running = own.running();
    with_.api.try_get(guest_path(own.node, step_.workload) + "/status/current", {},
                      [&](io::Json status) { running = status.required("status").text() == "running"; });
    return running;
  }

  Movers with_;
  Step step_;
  Phase phase_ = Phase::kAsk;
  double now_ = 0;
  double since_ = 0;
  std::int64_t asked_at_ = 0;
  bool adopted_ = false;
  bool checked_ = false;
  bool cleared_ = false;
  bool was_running_ = false;
  bool waited_for_backup_ = false;
  bool vanished_ = false;
  std::string upid_;
  /// Tasks that are not, or no longer, the one to follow.
  std::set<std::string> earlier_;
  TaskLog log_;
  std::string failure_;
};

}  // namespace

std::unique_ptr<platform::Operation> migration(Movers movers, Step step) {
  return std::make_unique<Migration>(std::move(movers), std::move(step));
}

std::unique_ptr<platform::Operation> adopted_migration(Movers movers, const Entry& entry) {
  auto operation = std::make_unique<Migration>(std::move(movers), entry.step);
  operation->adopt(entry);
  return operation;
}

}  // namespace evenkeel::proxmox
