#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

/// Tells which queued jobs a backfilling scheduler would start if every node were on. It keeps processors for
/// the first job that has to wait, so nodes that are woken for a job that would delay that one only stand
/// idle.
namespace evenkeel {

class Backfill {
 public:
  enum class Verdict : std::uint8_t { kStarts, kLacksRoom, kWouldDelay };
  /// So many processors come free in so many seconds.
  using Release = std::pair<double, std::int64_t>;

  /// `room` counts the processors that are not in use, on nodes that are up or can be woken.
  Backfill(std::int64_t room, std::vector<Release> releases) : room_(room), releases_(std::move(releases)) {}

  /// Takes the jobs in the order of the queue. A job whose `seconds` are unknown delays nothing.
  [[nodiscard]] Verdict offer(std::int64_t processors, std::optional<double> seconds);

 private:
  void reserve(std::int64_t processors);

  std::int64_t room_;
  std::vector<Release> releases_;
  bool has_waiting_job_ = false;
  /// When the first waiting job can start, if ever, and how many processors it then leaves over.
  std::optional<Release> reservation_;
};

}  // namespace evenkeel
