#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "daemon/log.h"
#include "model/outcome.h"

/// Tells Slack or a webhook what the daemon has done, and when a plan waits for approval.
namespace evenkeel::daemon {

/// Posts to one receiver from a thread of its own, so that a dead one delays nothing.
class Notifier {
 public:
  enum class Dialect : std::uint8_t { kSlack, kPlain };

  /// Throws InputError if `url` is not a URL. The message does not quote it, since it is a secret.
  Notifier(Dialect dialect, const std::string& url, Log log);

  /// Queues a notice unless the report is empty. A full queue drops its oldest, and no notice is sent twice.
  void tell(const RunReport& report);
  void tell(const HeldPlan& held);

 private:
  void queue(std::string body);
  void deliver(const std::stop_token& stop);

  Dialect dialect_;
  std::string origin_;
  std::string path_;
  Log log_;
  std::mutex mutex_;
  std::condition_variable_any filled_;
  std::deque<std::string> bodies_;
  std::jthread sender_;
};

}  // namespace evenkeel::daemon
