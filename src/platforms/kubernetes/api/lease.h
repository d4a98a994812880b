#pragma once

#include <atomic>
#include <string>
#include <thread>

#include "io/os/clock.h"
#include "platform/platform.h"
#include "platforms/kubernetes/api/client.h"

/// The lock on a Kubernetes cluster, held as a Lease object so that it covers runs on any machine.
namespace evenkeel::kubernetes {

/// Keeps two runs from acting at once. It is renewed by a thread of its own, so that a long search or
/// a slow answer at the prompt does not lose it, and no machine's clock is compared with another's.
class Lease {
 public:
  /// Takes the Lease, after waiting to see whether a present holder is alive. Throws Busy if it is.
  Lease(const Access& access, std::string name_space, const platform::Host& host);
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  /// Throws Outage while it may have lapsed, and LockLost once another has taken it.
  void require() const;

 private:
  struct State {
    std::string version;
    std::string holder;
    std::int64_t seconds = 0;
  };

  [[nodiscard]] State read();
  /// Returns false if someone else has written since `seen`.
  bool write(const State& seen, const std::string& holder);
  void await_lapse(State& seen, const platform::Host& host);
  void keep(const std::stop_token& stop);

  Client client_;
  std::string name_space_;
  std::string us_;
  io::SystemClock clock_;
  std::atomic<double> renewed_at_ = 0;
  std::atomic<bool> lost_ = false;
  std::jthread keeper_;
};

}  // namespace evenkeel::kubernetes
