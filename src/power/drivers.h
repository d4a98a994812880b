#pragma once

#include <future>
#include <map>
#include <memory>
#include <string>

#include "io/os/process.h"
#include "platform/power_driver.h"
#include "power/settings.h"

/// The built-in ways to switch a machine, and the plumbing that runs them and hooks on threads of their own.
namespace evenkeel::power {

using platform::Answer;
using platform::PowerCommand;
using Driver = std::shared_ptr<const platform::PowerDriver>;

/// One machine, with its name filled in.
struct Target {
  std::string node;
  Machine machine;
  double timeout = 60;

  [[nodiscard]] std::string password() const;
};

[[nodiscard]] Driver ipmi_driver(Target target);
[[nodiscard]] Driver redfish_driver(Target target);
[[nodiscard]] Driver wake_on_lan_driver(Target target);
[[nodiscard]] Driver fence_driver(Target target);

/// The node's driver, with the user's own commands on top. `native` is the platform's. Null if it has none.
[[nodiscard]] Driver driver_for(const std::string& node, const PoolDrivers& drivers, const Driver& native);

/// Runs a program to its end. A program that cannot be run, or takes too long, has exit status 255.
[[nodiscard]] io::Exit run_briefly(const io::Program& program, double timeout);

/// For a status, exit 0 means on and 2 means off, as with a fence agent.
[[nodiscard]] Answer answer_of(const std::string& program, const io::Exit& exit, bool is_status = false);

/// Never throws: an error is the answer's failure.
[[nodiscard]] std::future<Answer> ask(const Driver& driver, PowerCommand order);
[[nodiscard]] std::future<Answer> run_aside(const Command& command,
                                            const std::map<std::string, std::string>& facts, double timeout);

}  // namespace evenkeel::power
