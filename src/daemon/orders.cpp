#include "daemon/orders.h"

#include <chrono>
#include <utility>

namespace evenkeel::daemon {
namespace {

Receipt stopping() { return {Receipt::Kind::kFailed, "the daemon is stopping"}; }

}  // namespace

Receipt Orders::submit(const Order& order) {
  constexpr std::chrono::seconds kLongestWait{45};
  const auto pending = std::make_shared<Pending>(Pending{order});
  std::future<Receipt> result = pending->result.get_future();
  {
    const std::scoped_lock lock(mutex_);
    if (is_closed_) return stopping();
    waiting_.push_back(pending);
  }
  if (result.wait_for(kLongestWait) == std::future_status::timeout) {
    const std::scoped_lock lock(mutex_);
    if (std::erase(waiting_, pending) > 0)
      return {Receipt::Kind::kFailed, "the daemon is still waiting for the cluster"};
  }
  return result.get();
}

std::shared_ptr<Orders::Pending> Orders::take() {
  const std::scoped_lock lock(mutex_);
  if (waiting_.empty()) return nullptr;
  std::shared_ptr<Pending> first = std::move(waiting_.front());
  waiting_.pop_front();
  return first;
}

void Orders::serve(const std::function<bool(const Order&)>& obey) {
  while (const std::shared_ptr<Pending> pending = take()) {
    Receipt receipt;
    try {
      if (!obey(pending->order)) receipt.kind = Receipt::Kind::kNotHeld;
    } catch (const std::exception& error) {
      receipt = {Receipt::Kind::kFailed, error.what()};
    }
    pending->result.set_value(std::move(receipt));
  }
}

void Orders::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  for (const std::shared_ptr<Pending>& pending : std::exchange(waiting_, {}))
    pending->result.set_value(stopping());
}

}  // namespace evenkeel::daemon
