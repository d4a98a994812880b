#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <string>

#include "model/names.h"

/// Passes what people ask for on the page to the loop's thread, which alone may talk to the platform.
namespace evenkeel::daemon {

enum class OrderKind : std::uint8_t { kApprove, kReject, kPause, kResume };

constexpr auto names(OrderKind /*tag*/) { return spelt("approve", "reject", "pause", "resume"); }

struct Order {
  OrderKind kind = OrderKind::kPause;
  /// The id of the plan that is approved or rejected.
  std::string plan;
  std::string by;
};

struct Receipt {
  enum class Kind : std::uint8_t { kStored, kNotHeld, kFailed };

  Kind kind = Kind::kStored;
  /// Why it has failed.
  std::string error;
};

class Orders {
 public:
  /// Waits until the loop has stored the order. If the loop stays busy, the order is withdrawn and fails.
  [[nodiscard]] Receipt submit(const Order& order);
  /// Passes each waiting order to `obey`, which returns false if the order's plan is not held.
  void serve(const std::function<bool(const Order&)>& obey);
  /// Withdraws the waiting orders, and all later ones.
  void close();

 private:
  struct Pending {
    Order order;
    std::promise<Receipt> result;
  };

  [[nodiscard]] std::shared_ptr<Pending> take();

  std::mutex mutex_;
  std::deque<std::shared_ptr<Pending>> waiting_;
  bool is_closed_ = false;
};

}  // namespace evenkeel::daemon
