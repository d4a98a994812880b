#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "platforms/kubernetes/api/client.h"
#include "platforms/kubernetes/decode/records.h"

/// Lists the objects that decide placement. For the daemon it then keeps them current with watches, which
/// spares a full listing in each round.
namespace evenkeel::kubernetes {

/// It never repairs a broken watch. Its owner asks is_current(), and makes a new cache if need be.
class WatchCache {
 public:
  /// The optional kinds and details to read.
  struct Wants {
    bool deployments = false;
    bool lives = false;
    bool priority_classes = false;
  };

  /// A listing that fails, wholly or in part, throws InputError: it never gives an emptier cluster.
  WatchCache(Client& client, const Wants& wants);
  ~WatchCache();
  WatchCache(const WatchCache&) = delete;
  WatchCache& operator=(const WatchCache&) = delete;

  /// Starts a thread that watches each kind. Call it once at most.
  void follow(const Access& access);
  /// Returns false before follow(), once any watch has failed or expired, when the first virtual machine
  /// appears, and after an hour.
  [[nodiscard]] bool is_current() const;
  /// Runs `reader` while no watch changes the records.
  void use(const std::function<void(Records&)>& reader);
  /// Frees the shapes that no pod has any longer.
  void drop_unused_shapes();

 private:
  struct Listing {
    std::string_view kind;
    std::string path;
    /// The resource version up to which it has been read.
    std::string version;
  };

  /// Each returns false if a listing has expired.
  [[nodiscard]] bool read(Client& client, Listing listing, bool may_expire);
  [[nodiscard]] bool read_machines(Client& client, bool may_expire);
  void watch(const std::stop_token& stop, const Access& access, Listing& listing);
  void take_event(io::Json event, Listing& listing);

  std::vector<Listing> listings_;
  std::mutex mutex_;
  std::unique_ptr<Records> records_;
  std::int64_t listed_at_ = 0;
  /// KubeVirt's objects are read only where one of its pods was seen.
  bool expects_machines_ = false;
  std::atomic<bool> broken_ = false;
  std::vector<std::jthread> watchers_;
};

}  // namespace evenkeel::kubernetes
