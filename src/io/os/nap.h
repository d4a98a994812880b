#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

/// A wait for background threads that does not delay their end.
namespace evenkeel::io {

/// Sleeps for `length` and returns true, or returns false as soon as the thread is told to stop.
inline bool nap(const std::stop_token& stop, std::chrono::duration<double> length) {
  std::mutex mutex;
  std::condition_variable_any never_notified;
  std::unique_lock lock(mutex);
  return !never_notified.wait_for(lock, stop, length, [&] { return stop.stop_requested(); });
}

}  // namespace evenkeel::io
