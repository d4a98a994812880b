#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "platforms/kubernetes/api/client.h"
#include "platforms/kubernetes/decode/records.h"

namespace evenkeel::kubernetes {

/// Everything that decides placement, as listed, and if asked for, as watches then keep it.
class WatchCache {
 public:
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

  void follow(const Access& access);
  /// False once any watch has failed or expired, and after an hour. Then a new mirror is needed.
  [[nodiscard]] bool is_current() const;
  /// No watch changes the records meanwhile.
  void use(const std::function<void(Records&)>& reader);
  /// Shapes outlive their pods until this.
  void drop_unused_shapes();

 private:
  struct Listing {
    std::string_view kind;
    std::string_view path;
    /// How far it has been read.
    std::string version;
  };

  void watch(const std::stop_token& stop, const Access& access, Listing& listing);
  void take_event(io::Json event, Listing& listing);

  std::vector<Listing> listings_;
  std::mutex mutex_;
  std::unique_ptr<Records> records_;
  std::int64_t listed_at_ = 0;
  std::atomic<bool> broken_ = false;
  std::vector<std::jthread> watchers_;
};

}  // namespace evenkeel::kubernetes
