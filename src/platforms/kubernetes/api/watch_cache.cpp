#include "platforms/kubernetes/api/watch_cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/error.h"
#include "io/os/machine.h"
#include "platforms/kubernetes/decode/decode.h"
#include "platforms/kubernetes/decode/pod.h"
#include "platforms/kubernetes/kubevirt.h"

namespace evenkeel::kubernetes {
namespace {

using namespace std::chrono_literals;

constexpr int kMostAttempts = 3;
/// Short, so that a connection that has died in silence is soon noticed.
constexpr int kWatchSeconds = 30;
constexpr double kWatchGrace = 10;
/// Some marks on pods run out, and are judged only when the pod is read.
constexpr std::int64_t kLongestLife = 3600;

}  // namespace

WatchCache::WatchCache(Client& client, const Wants& wants) {
  // The lists are not one snapshot. Pods come first, so that whatever they refer to is listed after them.
  std::vector<Listing> wanted{{"Pod", "/api/v1/pods"},
                              {"Node", "/api/v1/nodes"},
                              {"PodDisruptionBudget", "/apis/policy/v1/poddisruptionbudgets"},
                              {"PersistentVolumeClaim", "/api/v1/persistentvolumeclaims"},
                              {"PersistentVolume", "/api/v1/persistentvolumes"},
                              {"CSINode", "/apis/storage.k8s.io/v1/csinodes"},
                              {"Namespace", "/api/v1/namespaces"}};
  if (wants.deployments) wanted.push_back({"Deployment", "/apis/apps/v1/deployments"});
  if (wants.priority_classes)
    wanted.push_back({"PriorityClass", "/apis/scheduling.k8s.io/v1/priorityclasses"});
  for (int attempt = 1;; ++attempt) {
    listings_.clear();
    records_ = std::make_unique<Records>();
    records_->keeps_lives = wants.lives;
    listed_at_ = io::unix_seconds();
    const bool may_expire = attempt < kMostAttempts;
    const auto is_read = [&](const Listing& listing) { return read(client, listing, may_expire); };
    if (std::ranges::all_of(wanted, is_read) && read_machines(client, may_expire)) return;
  }
}

bool WatchCache::read(Client& client, Listing listing, bool may_expire) {
  records_->kinds.emplace(listing.kind);
  const auto take = [&](io::Json item) { decode(item, listing.kind, listed_at_, *records_); };
  const auto version = client.list(listing.kind, listing.path, take, may_expire);
  listing.version = version.value_or("");
  listings_.push_back(std::move(listing));
  return version.has_value();
}

bool WatchCache::read_machines(Client& client, bool may_expire) {
  expects_machines_ =
      std::ranges::count(records_->shapes, MachinePart::kLauncher, &PodShape::machine_part) > 0;
  if (!expects_machines_) return true;
  const std::array wanted{
      Listing{kubevirt::kMachineKind, fmt::format("{}/{}", kubevirt::kApi, kubevirt::kMachines)},
      Listing{kubevirt::kMigrationKind, fmt::format("{}/{}", kubevirt::kApi, kubevirt::kMigrations)}};
  // Without the right to read them the machines stay, and the plan says so. The pods can still move.
  for (const Listing& listing : wanted) {
    const int status = client.get(listing.path + "?limit=1").status;
    if (status == io::http::kForbidden || status == io::http::kNotFound) return true;
  }
  // An older KubeVirt drops the field in silence. Every account may read the schema.
  const io::Reply schema = client.get(fmt::format("/openapi/v3{}", kubevirt::kApi));
  records_->can_aim_migrations = !schema.ok() || schema.body.find(kubevirt::kAimField) != std::string::npos;
  return std::ranges::all_of(wanted,
                             [&](const Listing& listing) { return read(client, listing, may_expire); });
}

WatchCache::~WatchCache() {
  // All at once, since each takes up to a second to notice.
  for (std::jthread& watcher : watchers_) watcher.request_stop();
}

void WatchCache::follow(const Access& access) {
  for (Listing& listing : listings_) {
    watchers_.emplace_back(
        [this, access, &listing](const std::stop_token& stop) { watch(stop, access, listing); });
  }
}

bool WatchCache::is_current() const {
  return !watchers_.empty() && !broken_ && std::abs(io::unix_seconds() - listed_at_) < kLongestLife;
}

void WatchCache::use(const std::function<void(Records&)>& reader) {
  const std::scoped_lock lock(mutex_);
  reader(*records_);
}

void WatchCache::drop_unused_shapes() {
  const std::scoped_lock lock(mutex_);
  std::unordered_set<const PodShape*> used;
  for (const auto& [name, pod] : records_->pods) used.insert(pod.shape);
  for (const auto& [name, pod] : records_->lives) used.insert(pod.shape);
  records_->last = {};
  std::erase_if(records_->shapes, [&](const PodShape& shape) { return !used.contains(&shape); });
}

void WatchCache::watch(const std::stop_token& stop, const Access& access, Listing& listing) {
  io::JsonParser parser;
  std::string unread;
  const auto consume = [&](std::string_view bytes) {
    unread += bytes;
    try {
      std::size_t start = 0;
      for (std::size_t end = 0; (end = unread.find('\n', start)) != std::string::npos; start = end + 1) {
        take_event(parser.parse(std::string_view(unread).substr(start, end - start)), listing);
      }
      unread.erase(0, start);
    } catch (const std::exception&) {
      broken_ = true;
    }
    return !broken_ && !stop.stop_requested();
  };
  try {
    Client client(access, kWatchSeconds + kWatchGrace);
    const auto path = [&] {
      return fmt::format("{}?watch=1&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                         listing.path, kWatchSeconds, io::url_encoded(listing.version));
    };
    while (consume("") && client.send({.path = path(), .consume = consume}).ok() && unread.empty())
      std::this_thread::sleep_for(50ms);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
    // The listing that follows says what is wrong.
  }
  broken_ = true;
}

void WatchCache::take_event(io::Json event, Listing& listing) {
  const std::string_view type = event.required("type").text();
  if (type == "ERROR") throw InputError("the watch has expired");
  const io::Json object = event.required("object");
  listing.version = object["metadata"].required("resourceVersion").string();
  if (type == "BOOKMARK") return;
  const std::scoped_lock lock(mutex_);
  // A failure is noted under the lock, so that nobody takes records that lack the object for current.
  try {
    forget(object, listing.kind, *records_);
    if (type != "DELETED") decode(object, listing.kind, io::unix_seconds(), *records_);
    if (!expects_machines_ && listing.kind == "Pod" &&
        decode_owner(object["metadata"]).kind == kubevirt::kMachineKind)
      broken_ = true;
  } catch (const InputError&) {
    broken_ = true;
  }
}

}  // namespace evenkeel::kubernetes
