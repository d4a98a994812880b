#include <array>

#include "base/text.h"
#include "power/drivers.h"

namespace evenkeel::power {
namespace {

class Ipmi final : public platform::PowerDriver {
 public:
  explicit Ipmi(Target target) : target_(std::move(target)) {}

  [[nodiscard]] bool can(PowerCommand /*order*/) const override { return !target_.machine.address.empty(); }

  [[nodiscard]] Answer carry_out(PowerCommand order) const override {
    const io::Exit exit =
        run({"chassis", "power", std::array{"status", "on", "soft", "off"}.at(index(order))});
    if (exit.status != 0)
      return {"ipmitool, for " + target_.machine.address + ", ended with " + exit.complaint()};
    if (order != PowerCommand::kStatus) return {};
    const std::vector<std::string> words = words_in(exit.output, " \r\n");
    if (words.empty() || (words.back() != "on" && words.back() != "off"))
      return {"ipmitool said neither on nor off"};
    Answer answer{.on = words.back() == "on"};
    if (!target_.machine.id.empty()) answer.ids = words_in(run({"mc", "guid"}).output, " \r\n");
    return answer;
  }

 private:
  [[nodiscard]] io::Exit run(const Command& request) const {
    const Machine& own = target_.machine;
    // Without a cipher each call takes ten seconds, and without these limits a dead BMC takes twenty.
    io::Program program{{"ipmitool", "-I", "lanplus", "-C", own.cipher, "-N", "1", "-R", "3", "-H",
                         own.address, "-p", own.port.empty() ? "623" : own.port, "-U", own.user, "-E"},
                        {{"IPMI_PASSWORD", target_.password()}}};
    program.words.insert(program.words.end(), request.begin(), request.end());
    return run_briefly(program, target_.timeout);
  }

  Target target_;
};

}  // namespace

Driver ipmi_driver(Target target) { return std::make_shared<Ipmi>(std::move(target)); }

}  // namespace evenkeel::power
