#include "power/drivers.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "io/os/files.h"
#include "platform/commands.h"

namespace evenkeel::power {
namespace {

class WithCommands final : public platform::PowerDriver {
 public:
  WithCommands(Target target, Driver base) : target_(std::move(target)), base_(std::move(base)) {}

  [[nodiscard]] bool can(PowerCommand order) const override {
    return !command(order).empty() || (base_ && base_->can(order));
  }

  [[nodiscard]] Answer carry_out(PowerCommand order) const override {
    if (command(order).empty())
      return can(order) ? base_->carry_out(order) : Answer{"its driver cannot do that"};
    const io::Exit exit =
        run_briefly(platform::program_for(command(order), {{"node", target_.node}}), target_.timeout);
    return answer_of(command(order).front(), exit, order == PowerCommand::kStatus);
  }

 private:
  [[nodiscard]] const Command& command(PowerCommand order) const {
    const Machine& own = target_.machine;
    return *std::array{&own.status, &own.start, &own.shut_down, &own.cut}.at(index(order));
  }

  Target target_;
  Driver base_;
};

}  // namespace

std::string Target::password() const {
  if (machine.password_file.empty()) return machine.password;
  const auto lines = words_in(io::read_file(machine.password_file), "\r\n");
  return lines.empty() ? "" : lines.front();
}

Driver driver_for(const std::string& node, const PoolDrivers& drivers, const Driver& native) {
  Target target{node, drivers.machine_of(node), drivers.command_timeout};
  Machine& machine = target.machine;
  const auto fill = [&](std::string& text) {
    text = platform::program_for({text}, {{"node", node}}).words.front();
  };
  fill(machine.address);
  for (auto& option : machine.options) fill(option.second);
  if (!drivers.remove.empty()) machine.shut_down = drivers.remove;
  Driver base;
  if (machine.kind == Kind::kIpmi) base = ipmi_driver(target);
  if (machine.kind == Kind::kRedfish) base = redfish_driver(target);
  if (machine.kind == Kind::kWakeOnLan) base = wake_on_lan_driver(target);
  if (machine.kind == Kind::kFence) base = fence_driver(target);
  if (machine.kind == Kind::kProxmox || machine.kind == Kind::kNone) base = native;
  if (machine.start.empty() && machine.shut_down.empty() && machine.cut.empty() && machine.status.empty())
    return base;
  return std::make_shared<WithCommands>(std::move(target), std::move(base));
}

Answer answer_of(const std::string& program, const io::Exit& exit, bool is_status) {
  if (is_status && (exit.status == 0 || exit.status == 2)) return {.on = exit.status == 0};
  return {exit.status == 0 ? "" : fmt::format("{} ended with {}", program, exit.complaint())};
}

io::Exit run_briefly(const io::Program& program, double timeout) {
  try {
    return io::Process(program).wait(timeout).value_or(
        io::Exit{255, "", "no answer within " + duration_text(timeout)});
  } catch (const InputError& error) {
    return {255, "", error.what()};
  }
}

std::future<Answer> ask(const Driver& driver, PowerCommand order) {
  return std::async(driver->is_instant() ? std::launch::deferred : std::launch::async, [driver, order] {
    try {
      return driver->carry_out(order);
    } catch (const std::runtime_error& error) {
      return Answer{error.what()};
    }
  });
}

std::future<Answer> run_aside(const Command& command, const std::map<std::string, std::string>& facts,
                              double timeout) {
  return std::async(std::launch::async, [program = platform::program_for(command, facts), timeout] {
    return answer_of(program.words.front(), run_briefly(program, timeout));
  });
}

}  // namespace evenkeel::power
