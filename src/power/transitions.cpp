#include "power/transitions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "power/powered.h"
#include "power/script.h"

namespace evenkeel::power {
namespace {

using platform::Progress;

/// Between two questions to a BMC or a platform about one node, and two looks at a growing pool.
constexpr double kAskEvery = 2;
constexpr double kCountEvery = 5;

class Transition final : public Script {
 public:
  Transition(TransitionContext context, Step step, bool resumed)
      : with_(std::move(context)), step_(std::move(step)), resumed_(resumed) {
    if (step_.kind == ActionKind::kPowerOff) {
      write_stopping();
    } else if (step_.kind == ActionKind::kPowerOn) {
      write_waking();
    } else if (step_.kind == ActionKind::kGrow) {
      write_growing();
    } else {
      write_closure(step_);
    }
  }

 private:
  void write_closure(const Step& step) {
    const bool closing = step.kind == ActionKind::kClose;
    write_hook(closing ? Hook::kBeforeClose : Hook::kBeforeOpen, true);
    then([this, step, closing] {
      Result ending = delegate([&] { return with_.actuator.begin(step); });
      if (!closing && ending && ending->outcome == Outcome::kFailed)
        with_.platform.state_store().post(kFailedOpenings, {{step.node, std::to_string(seconds())}});
      return ending;
    });
    write_hook(closing ? Hook::kAfterClose : Hook::kAfterOpen, false);
  }

  void write_stopping() {
    if (resumed_) {
      then([this] { return resume(Power::kStopping); });
    } else {
      then([this] { return check_driver(); });
      write_hook(Hook::kBeforeOff, true);
      then([this] { return intend(Power::kStopping); });
      then([this] {
        return give(with_.driver->can(PowerCommand::kShutDown) ? PowerCommand::kShutDown
                                                               : PowerCommand::kCut);
      });
    }
    then([this] { return confirm_off(); });
    then([this] { return arrive(Power::kOff); });
    write_hook(Hook::kAfterOff, false);
  }

  void write_waking() {
    if (resumed_) {
      then([this] { return resume(Power::kBooting); });
    } else {
      write_hook(Hook::kBeforeOn, true);
      then([this] { return intend(Power::kBooting); });
    }
    // Switching on twice does no harm, and the first order may never have been given.
    then([this] { return give(PowerCommand::kOn); });
    then([this] { return confirm_on(); });
    then([this] { return arrive(Power::kOn); });
    write_hook(Hook::kAfterOn, false);
    write_closure({.kind = ActionKind::kOpen, .node = step_.node, .spare = true});
  }

  void write_growing() {
    then([this] { return count_members(); });
    if (!resumed_) {
      write_hook(Hook::kBeforeGrow, true);
      then([this] { return order_growth(); });
    }
    then([this] { return confirm_growth(); });
    write_hook(Hook::kAfterGrow, false);
  }

  [[nodiscard]] std::map<std::string, std::string> facts() const {
    if (step_.kind != ActionKind::kGrow) return {{"node", step_.node}, {"pool", with_.pool}};
    return {{"pool", with_.pool}, {"count", std::to_string(step_.count)}, {"size", std::to_string(size_)}};
  }

  void write_hook(Hook hook, bool vetoes) {
    const auto command = with_.drivers.hooks.find(hook);
    if (command == with_.drivers.hooks.end()) return;
    then([this, hook, vetoes, command]() -> Result {
      const auto answer =
          await([&] { return run_aside(command->second, facts(), with_.drivers.command_timeout); });
      if (!answer) return waiting(fmt::format("running the hook {}", name_of(hook)));
      if (answer->failure.empty()) return std::nullopt;
      if (vetoes)
        return fail(fmt::format("the hook {} vetoes it: {}", name_of(hook), answer->failure), std::nullopt,
                    false);
      remark(fmt::format("the hook {} failed: {}", name_of(hook), answer->failure));
      return std::nullopt;
    });
  }

  [[nodiscard]] std::int64_t seconds() const { return std::llround(std::floor(now())); }
  [[nodiscard]] NodeMemory recall() {
    return NodeMemory::parse(with_.platform.state_store().read_one(kStates, step_.node));
  }
  void store(const NodeMemory& memory) {
    with_.platform.state_store().post(kStates, {{step_.node, memory.text()}});
  }

  /// A veto delays the next try like a failure, but never leads to quarantine.
  Result fail(std::string why, std::optional<Power> power, bool counts = true) {
    if (step_.kind == ActionKind::kGrow) {
      with_.platform.state_store().post(kGrowths, {{with_.pool, ""}});
      return Progress{Outcome::kFailed, std::move(why)};
    }
    NodeMemory memory = recall();
    memory.failures = counts ? memory.failures + 1 : std::max<std::int64_t>(1, memory.failures);
    memory.failed_at = seconds();
    memory.may_go_off = memory.may_go_off || (memory.power == Power::kStopping && power == Power::kOn);
    if (power) memory.power = *power;
    store(memory);
    if (power) with_.log(*power, std::nullopt);
    return Progress{Outcome::kFailed, std::move(why)};
  }

  Result resume(Power expected) {
    const NodeMemory memory = recall();
    old_boot_id_ = memory.old_boot_id;
    commit();
    linger();
    if (memory.power == expected && with_.driver) return std::nullopt;
    const bool arrived = memory.power == (expected == Power::kBooting ? Power::kOn : Power::kOff);
    return Progress{arrived ? Outcome::kDone : Outcome::kCancelled};
  }

  /// A BMC that does not answer now could not wake it either.
  Result check_driver() {
    if (!with_.driver->can(PowerCommand::kStatus)) return std::nullopt;
    const auto status = await([&] { return ask(with_.driver, PowerCommand::kStatus); });
    if (!status) return waiting("asking its driver");
    watts_ = status->watts;
    std::string fault = status->failure;
    if (fault.empty()) fault = mistaken_identity(step_.node, with_.drivers.machine_of(step_.node), *status);
    if (fault.empty() && status->on == false)
      fault = "its driver says off while it runs, so that address may be another machine's";
    return fault.empty() ? std::nullopt : fail(fault + "; it stays on", std::nullopt);
  }

  Result intend(Power power) {
    with_.actuator.require();
    NodeMemory memory = recall();
    if (power == Power::kStopping) {
      // A driver or a hook may have taken a while.
      if (std::string objection = with_.platform.objection_to_stopping(step_.node); !objection.empty()) {
        return Progress{Outcome::kOvertaken, std::move(objection)};
      }
    }
    // Only after a shutdown of ours can the platform still show the last boot. Otherwise it has just come up.
    const bool any_boot_counts = power == Power::kBooting && memory.power == Power::kOn && !memory.may_go_off;
    memory.old_boot_id = any_boot_counts ? "" : with_.platform.lifecycle()->boot_id(step_.node);
    old_boot_id_ = memory.old_boot_id;
    memory.power = power;
    memory.since = seconds();
    memory.by_hand = false;
    store(memory);
    with_.log(power, watts_);
    commit();
    return std::nullopt;
  }

  Result give(PowerCommand order) {
    const auto answer = await([&] { return ask(with_.driver, order); });
    if (!answer) return waiting("asking its driver");
    linger();
    // A machine that is going down may cut off its answer, so where the driver can tell, it decides.
    if (answer->failure.empty() || (order != PowerCommand::kOn && with_.drivers.remove.empty())) {
      refusal_ = answer->failure;
      return std::nullopt;
    }
    return fail(answer->failure, order == PowerCommand::kOn ? Power::kUnknown : Power::kOn);
  }

  bool is_time_to_ask(double every) {
    if ((!with_.driver || !with_.driver->is_instant()) && now() < asked_at_ + every) return false;
    asked_at_ = now();
    return true;
  }

  /// Nothing until it is known.
  std::optional<bool> is_off() {
    if (!with_.driver->can(PowerCommand::kStatus)) {
      if (!with_.drivers.remove.empty()) return true;
      return is_time_to_ask(kAskEvery)
                 ? std::optional(with_.platform.lifecycle()->boot_id(step_.node).empty())
                 : std::nullopt;
    }
    if (!asking_ && !is_time_to_ask(kAskEvery)) return std::nullopt;
    const auto status = await([&] { return ask(with_.driver, PowerCommand::kStatus); });
    asking_ = !status;
    if (!status) return std::nullopt;
    watts_ = status->watts;
    return status->on == false;
  }

  Result confirm_off() {
    if (cutting_) {
      const auto answer = await([&] { return ask(with_.driver, PowerCommand::kCut); });
      if (!answer) return waiting("cutting its power");
      cutting_ = false;
      refusal_ = answer->failure;
      if (refusal_.empty()) remark("it ignored the shutdown, so its power was cut");
    }
    const auto off = is_off();
    if (off.value_or(false)) return std::nullopt;
    if (!off || seconds_in_stage() < with_.drivers.off_timeout * (cut_ ? 2 : 1))
      return waiting("shutting down");
    // A killed run may never have sent the shutdown, so only the next try may force it.
    if (with_.drivers.force_off && !resumed_ && with_.driver->can(PowerCommand::kCut) &&
        !std::exchange(cut_, true)) {
      with_.actuator.require();
      cutting_ = with_.platform.objection_to_stopping(step_.node).empty();
      return waiting("cutting its power");
    }
    return fail(fmt::format("it is still on after {}{}", duration_text(with_.drivers.off_timeout),
                            refusal_.empty() ? "" : ": " + refusal_),
                Power::kOn);
  }

  Result confirm_on() {
    if (is_time_to_ask(kAskEvery)) {
      const std::string boot_id = with_.platform.lifecycle()->boot_id(step_.node);
      // The platform may never have missed it, so only a new boot id shows that it is back.
      if (!boot_id.empty() && boot_id != old_boot_id_) return std::nullopt;
      if (boot_id.empty()) old_boot_id_.clear();
    }
    if (seconds_in_stage() < with_.drivers.boot_timeout) return waiting("booting");
    return fail("it has not come up within " + duration_text(with_.drivers.boot_timeout), Power::kUnknown);
  }

  Result arrive(Power power) {
    store({.power = power, .since = seconds(), .size = recall().size, .old_boot_id = old_boot_id_});
    with_.log(power, power == Power::kOff ? watts_ : std::nullopt);
    return std::nullopt;
  }

  Result count_members() {
    members_ = with_.members();
    const std::string note = with_.platform.state_store().read_one(kGrowths, with_.pool);
    std::string_view text = note;
    const std::int64_t promised = take_number(text);
    size_ = std::max(std::ssize(members_), take_number(text) > seconds() ? promised : 0) +
            (resumed_ ? 0 : step_.count);
    return std::nullopt;
  }

  Result order_growth() {
    const auto answer = await([&] {
      with_.actuator.require();
      const auto until = std::llround(now() + with_.drivers.boot_timeout);
      with_.platform.state_store().post(kGrowths, {{with_.pool, fmt::format("{} {}", size_, until)}});
      commit();
      return run_aside(with_.drivers.grow, facts(), with_.drivers.command_timeout);
    });
    if (!answer) return waiting("asking for more nodes");
    return answer->failure.empty() ? std::nullopt : fail(answer->failure, std::nullopt);
  }

  Result confirm_growth() {
    linger();
    if (is_time_to_ask(kCountEvery)) {
      for (const std::string& node : with_.members()) {
        if (std::ranges::count(members_, node) > 0) continue;
        with_.actuator.welcome(node);
        members_.push_back(node);
      }
    }
    if (std::ssize(members_) < size_) {
      if (seconds_in_stage() < with_.drivers.boot_timeout) return waiting("waiting for its new nodes");
      return fail(fmt::format("it has {} of {} nodes after {}", members_.size(), size_,
                              duration_text(with_.drivers.boot_timeout)),
                  std::nullopt);
    }
    // A later growth may have raised the promise.
    if (with_.platform.state_store().read_one(kGrowths, with_.pool).starts_with(fmt::format("{} ", size_))) {
      with_.platform.state_store().post(kGrowths, {{with_.pool, ""}});
    }
    return std::nullopt;
  }

  TransitionContext with_;
  Step step_;
  bool resumed_;
  std::string old_boot_id_;
  std::string refusal_;
  std::optional<double> watts_;
  double asked_at_ = 0;
  bool asking_ = false;
  bool cutting_ = false;
  bool cut_ = false;
  std::vector<std::string> members_;
  std::int64_t size_ = 0;
};

}  // namespace

std::unique_ptr<platform::Operation> transition(TransitionContext context, const Step& step, bool resumed) {
  return std::make_unique<Transition>(std::move(context), step, resumed);
}

}  // namespace evenkeel::power
