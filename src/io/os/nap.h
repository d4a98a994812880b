#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace evenkeel::io {

/// Sleeps on a thread of its own. False, at once, when that thread is told to stop.
inline bool nap(const std::stop_token& stop, std::chrono::duration<double> length) {
  std::mutex mutex;
  std::condition_variable_any never_notified;
  std::unique_lock lock(mutex);
  return !never_notified.wait_for(lock, stop, length, [&] { return stop.stop_requested(); });
}

}  // namespace evenkeel::io
