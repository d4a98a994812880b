#include "platforms/proxmox/ha/start.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/text.h"
#include "io/os/machine.h"
#include "platforms/proxmox/act/tasks.h"
#include "platforms/proxmox/inventory.h"

namespace evenkeel::proxmox {
namespace {

using platform::Progress;

/// By guest, when it was asked to start.
constexpr std::string_view kStarted = "started";
/// How long a guest that runs counts at its configured size.
constexpr std::int64_t kSecondsToFill = 900;
/// HA takes a few rounds to start a guest, and the cluster's lists trail that.
constexpr std::int64_t kSecondsToShow = 90;

std::int64_t age_of(const std::string& time) {
  return std::abs(io::unix_seconds() -
                  std::max<std::int64_t>(0, parse_number<std::int64_t>(time).value_or(0)));
}

class GuestStart final : public platform::Operation {
 public:
  GuestStart(Api& api, state::StateStore& store, Step step)
      : api_(&api), store_(&store), step_(std::move(step)) {}

  Progress poll(double now) override {
    if (!waiting_since_) return ask(now);
    const Records records = read_resources(*api_);
    const auto guest = records.guests.find(step_.workload);
    if (guest == records.guests.end()) return fail("it has been deleted");
    if (const auto task = upid_.empty() ? std::nullopt : read_task(*api_, upid_)) {
      if (task->running) {
        waiting_since_ = now;
        return {.note = "starting", .handle = upid_};
      }
      if (!task->succeeded()) return fail(task->exit_status);
    }
    const std::string& node = guest->second.node;
    if (is_running_on(node)) {
      book(true);
      return node == step_.node ? Progress{Outcome::kDone}
                                : Progress{Outcome::kMissed, "HA has started it on " + node};
    }
    if (now - *waiting_since_ >= kSecondsToShow) return fail("it is not running. See its tasks");
    return {.note = "waiting for it to run", .handle = upid_};
  }

  Progress abandon() override {
    return waiting_since_ ? Progress{Outcome::kInterrupted, "it goes on without evenkeel"}
                          : Progress{Outcome::kCancelled};
  }

 private:
  Progress ask(double now) {
    if (is_running_on(step_.node)) return {Outcome::kOvertaken, "it is running already"};
    book(true);
    waiting_since_ = now;
    const std::string path = guest_path(step_.node, step_.workload) + "/status/start";
    const io::Reply reply = api_->post(path, {});
    if (!reply.ok() && !is_lost(reply)) return fail(words_of(reply));
    // pvesh runs the task itself, and prints its log in place of a reply.
    if (reply.ok() && reply.body.starts_with('{'))
      api_->read(path, reply, [&](io::Json upid) { upid_ = upid.string(); });
    return {.note = "starting", .handle = upid_};
  }

  Progress fail(std::string note) {
    book(false);
    return {Outcome::kFailed, std::move(note)};
  }

  void book(bool starts) {
    state::Notes changes;
    for (const auto& [guest, time] : store_->read(kStarted)) {
      if (age_of(time) >= kSecondsToFill) changes[guest] = "";
    }
    changes[step_.workload] = starts ? std::to_string(io::unix_seconds()) : "";
    store_->post(kStarted, changes);
  }

  [[nodiscard]] bool is_running_on(const std::string& node) const {
    bool running = false;
    api_->try_get(guest_path(node, step_.workload) + "/status/current", {},
                  [&](io::Json status) { running = status["status"].text() == "running"; });
    return running;
  }

  Api* api_;
  state::StateStore* store_;
  Step step_;
  /// Unset until the request has been sent.
  std::optional<double> waiting_since_;
  std::string upid_;
};

}  // namespace

std::string stopped_guest(const Records& records, const std::string& given) {
  std::vector<std::string> by_id;
  std::vector<std::string> by_name;
  for (const auto& [id, guest] : records.guests) {
    if (id == given || id.substr(id.find('/') + 1) == given) by_id.push_back(id);
    if (guest.name == given) by_name.push_back(id);
  }
  const std::vector<std::string>& found = by_id.empty() ? by_name : by_id;
  if (found.empty())
    throw InputError(fmt::format("place: there is no guest \"{}\". Give its number.", given));
  if (found.size() > 1)
    throw InputError(
        fmt::format("place: {} are all called {}. Give the number of one.", some_of(found), given));
  const GuestRecord& guest = records.guests.at(found.front());
  std::string state = guest.is_template ? "a template" : guest.status;
  if (!guest.lock.empty()) state = fmt::format("locked ({})", guest.lock);
  if (state != "stopped")
    throw InputError(fmt::format("place: {} is {}. Name a guest that is stopped.", found.front(), state));
  return found.front();
}

void require_right_to_start(Api& api, const std::string& guest) {
  const std::string path = fmt::format("/vms/{}", number_in(guest));
  bool may = false;
  api.get("/access/permissions", [&](io::Json paths) {
    // A pool may grant it too, so only an account that has it nowhere is refused beforehand.
    for (const io::Json privileges : paths.members()) may = may || privileges["VM.PowerMgmt"].present();
  });
  if (may) return;
  throw InputError(
      fmt::format("place: this account lacks VM.PowerMgmt on {}. Give: pveum role modify Evenkeel "
                  "--append --privs VM.PowerMgmt",
                  path));
}

void add_recent_starts(state::StateStore& store, Records& records) {
  for (const auto& [id, time] : store.read(kStarted)) {
    const auto guest = records.guests.find(id);
    if (guest != records.guests.end() &&
        age_of(time) < (guest->second.running() ? kSecondsToFill : kSecondsToShow))
      records.starting.insert(id);
  }
}

std::unique_ptr<platform::Operation> guest_start(Api& api, state::StateStore& store, Step step) {
  return std::make_unique<GuestStart>(api, store, std::move(step));
}

}  // namespace evenkeel::proxmox
