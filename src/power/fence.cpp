#include <fmt/core.h>

#include "power/drivers.h"

namespace evenkeel::power {
namespace {

class Fence final : public platform::PowerDriver {
 public:
  explicit Fence(Target target) : target_(std::move(target)) {}

  /// An agent's `off` is a hard cut.
  [[nodiscard]] bool can(PowerCommand order) const override { return order != PowerCommand::kShutDown; }

  [[nodiscard]] Answer carry_out(PowerCommand order) const override {
    const Machine& own = target_.machine;
    auto options = own.options;
    options.insert({{"ip", own.address},
                    {"ipport", own.port},
                    {"username", own.user},
                    {"password", target_.password()}});
    // With no action, an agent reboots the machine.
    options["action"] = std::array{"status", "on", "", "off"}.at(index(order));
    if (options["action"].empty()) return {"a fence agent cannot shut down gracefully"};
    io::Program program{{own.agent}};
    for (const auto& [name, value] : options) {
      if (value.find('\n') != std::string::npos) return {fmt::format("the option {} spans lines", name)};
      if (!value.empty()) program.input += fmt::format("{}={}\n", name, value);
    }
    return answer_of(own.agent, run_briefly(program, target_.timeout), order == PowerCommand::kStatus);
  }

 private:
  Target target_;
};

}  // namespace

Driver fence_driver(Target target) { return std::make_shared<Fence>(std::move(target)); }

}  // namespace evenkeel::power
