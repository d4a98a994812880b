#include "power/script.h"

#include "base/text.h"

namespace evenkeel::power {

platform::Progress Script::poll(double now) {
  now_ = now;
  for (; !stages_.empty(); stages_.pop_front(), stage_start_.reset()) {
    if (!stage_start_) stage_start_ = now;
    if (Result progress = stages_.front()()) return std::move(*progress);
  }
  return {Outcome::kDone, remark_};
}

platform::Progress Script::abandon() {
  return committed_ ? platform::Progress{Outcome::kUnderWay, "it goes on without evenkeel"}
                    : platform::Progress{Outcome::kCancelled};
}

std::optional<platform::Answer> Script::await(const std::function<std::future<platform::Answer>()>& launch) {
  if (!pending_.valid()) pending_ = launch();
  if (pending_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout) return std::nullopt;
  return pending_.get();
}

Script::Result Script::delegate(const std::function<std::unique_ptr<platform::Operation>()>& begin) {
  if (!delegate_) delegate_ = begin();
  platform::Progress progress = delegate_->poll(now_);
  // The run's own deadline cannot serve, since a boot before this may have outlasted it.
  constexpr double kLongestDelegation = 600;
  if (progress.outcome == Outcome::kUnderWay && seconds_in_stage() >= kLongestDelegation) {
    return platform::Progress{Outcome::kFailed,
                              "still " + progress.note + " after " + duration_text(kLongestDelegation)};
  }
  if (progress.outcome != Outcome::kDone) return progress;
  delegate_.reset();
  return std::nullopt;
}

}  // namespace evenkeel::power
