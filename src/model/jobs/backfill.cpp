#include "model/jobs/backfill.h"

#include <algorithm>

namespace evenkeel {

Backfill::Verdict Backfill::offer(std::int64_t processors, std::optional<double> seconds) {
  if (processors > room_) {
    if (!std::exchange(has_waiting_job_, true)) reserve(processors);
    return Verdict::kLacksRoom;
  }
  if (reservation_ && seconds && *seconds > reservation_->first) {
    if (processors > reservation_->second) return Verdict::kWouldDelay;
    reservation_->second -= processors;
  }
  room_ -= processors;
  if (seconds) releases_.emplace_back(*seconds, processors);
  return Verdict::kStarts;
}

void Backfill::reserve(std::int64_t processors) {
  std::ranges::sort(releases_);
  Release start{0, room_ - processors};
  for (const auto& [seconds, count] : releases_) {
    if (start.second >= 0 && seconds > start.first) break;
    start = {seconds, start.second + count};
  }
  if (start.second >= 0) reservation_ = start;
}

}  // namespace evenkeel
