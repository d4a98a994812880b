#include "power/delegated.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "power/powered.h"
#include "power/script.h"

namespace evenkeel::power {
namespace {

class DelegatedSwitch final : public Script {
 public:
  explicit DelegatedSwitch(DelegatedOrder order) : order_(std::move(order)), drivers_(*order_.drivers) {
    const PowerCommand stop = can(PowerCommand::kShutDown) ? PowerCommand::kShutDown : PowerCommand::kCut;
    command_ = order_.on ? PowerCommand::kOn : stop;
    then([this] { return look(); });
    then([this] { return run_hook(order_.on ? Hook::kBeforeOn : Hook::kBeforeOff, true); });
    then([this] { return log(order_.on ? Power::kBooting : Power::kStopping); });
    then([this] { return drive(); });
    then([this] { return log(order_.on ? Power::kOn : Power::kOff); });
    then([this] { return run_hook(order_.on ? Hook::kAfterOn : Hook::kAfterOff, false); });
  }

 private:
  static constexpr int kMostOrders = 3;
  /// Seconds between two questions to the driver, and after which a machine that is still off has missed its
  /// order.
  static constexpr double kPause = 2;
  static constexpr double kLongestStart = 20;

  [[nodiscard]] bool can(PowerCommand command) const { return order_.driver->can(command); }

  Result log(Power power) {
    order_.log(power, order_.on ? std::nullopt : watts_);
    return std::nullopt;
  }

  /// A driver that does not answer now could not wake the node either. Waking is tried whatever it says.
  Result look() {
    if (!can(PowerCommand::kStatus)) return std::nullopt;
    const auto status = await([&] { return ask(order_.driver, PowerCommand::kStatus); });
    if (!status) return waiting("asking its driver");
    watts_ = status->watts;
    if (order_.on) {
      if (status->on == true) remark("it was on already");
      return std::nullopt;
    }
    const std::string fault = status->failure.empty()
                                  ? mistaken_identity(order_.node, drivers_.machine_of(order_.node), *status)
                                  : status->failure;
    if (!fault.empty()) return platform::Progress{Outcome::kFailed, fault + "; it stays on"};
    if (status->on == false) return platform::Progress{Outcome::kDone, "it was off already"};
    return std::nullopt;
  }

  Result run_hook(Hook hook, bool vetoes) {
    const auto command = drivers_.hooks.find(hook);
    if (command == drivers_.hooks.end()) return std::nullopt;
    const auto answer = await([&] {
      return run_aside(command->second, {{"node", order_.node}, {"pool", order_.pool}},
                       drivers_.command_timeout);
    });
    if (!answer) return waiting("running a hook");
    if (answer->failure.empty()) return std::nullopt;
    const std::string note =
        fmt::format("the hook {} {}: {}", name_of(hook), vetoes ? "vetoes it" : "failed", answer->failure);
    if (vetoes) return platform::Progress{Outcome::kFailed, note};
    remark(note);
    return std::nullopt;
  }

  Result drive() {
    if (now() < resume_at_) return waiting("pausing");
    const auto answer =
        await([&] { return ask(order_.driver, is_confirming_ ? PowerCommand::kStatus : command_); });
    if (!answer) return waiting("asking its driver");
    resume_at_ = now() + kPause;
    if (is_confirming_) return judge(*answer);
    ++orders_;
    ordered_at_ = now();
    refusal_ = answer->failure;
    // A machine that is going down may cut off its answer, so where the driver can tell, it decides.
    is_confirming_ = can(PowerCommand::kStatus);
    if (is_confirming_) {
      resume_at_ = 0;
      return waiting("switching");
    }
    return refusal_.empty() ? std::nullopt : try_again();
  }

  Result judge(const Answer& status) {
    watts_ = status.watts;
    if (status.on == order_.on) return std::nullopt;
    const double patience = order_.on ? kLongestStart : drivers_.off_timeout;
    if (now() - ordered_at_ < (refusal_.empty() ? patience : kPause)) return waiting("switching");
    if (order_.on || (!refusal_.empty() && orders_ < kMostOrders)) return try_again();
    if (command_ == PowerCommand::kCut || !drivers_.force_off || !can(PowerCommand::kCut)) return give_up();
    command_ = PowerCommand::kCut;
    is_confirming_ = false;
    remark("it ignored the shutdown, so its power was cut");
    return waiting("cutting its power");
  }

  Result try_again() {
    is_confirming_ = false;
    return orders_ < kMostOrders ? waiting("trying again") : give_up();
  }

  Result give_up() {
    order_.log(order_.on ? Power::kUnknown : Power::kOn, std::nullopt);
    return platform::Progress{
        Outcome::kFailed, fmt::format("it is still {} after {}{}", order_.on ? "off" : "on",
                                      count_of(orders_, "order"), refusal_.empty() ? "" : ": " + refusal_)};
  }

  DelegatedOrder order_;
  const PoolDrivers& drivers_;
  PowerCommand command_ = PowerCommand::kOn;
  bool is_confirming_ = false;
  int orders_ = 0;
  double ordered_at_ = 0;
  double resume_at_ = 0;
  std::string refusal_;
  std::optional<double> watts_;
};

}  // namespace

std::unique_ptr<platform::Operation> delegated_switch(DelegatedOrder order) {
  return std::make_unique<DelegatedSwitch>(std::move(order));
}

}  // namespace evenkeel::power
