#include <netdb.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>

#include "base/text.h"
#include "io/os/descriptor.h"
#include "power/drivers.h"

namespace evenkeel::power {
namespace {

class WakeOnLan final : public platform::PowerDriver {
 public:
  explicit WakeOnLan(Machine machine) : machine_(std::move(machine)) {}

  [[nodiscard]] bool can(PowerCommand order) const override {
    return order == PowerCommand::kOn && !machine_.mac.empty();
  }

  [[nodiscard]] Answer carry_out(PowerCommand /*order*/) const override {
    std::string address;
    for (const std::string& byte : words_in(machine_.mac, ":-"))
      address += static_cast<char>(std::stoi(byte, nullptr, 16));
    std::string packet(6, '\xff');
    for (int copies = 0; copies < 16; ++copies) packet += address;

    const addrinfo hints{.ai_socktype = SOCK_DGRAM};
    addrinfo* found = nullptr;
    const std::string host = machine_.address.empty() ? "255.255.255.255" : machine_.address;
    if (const int code =
            getaddrinfo(host.c_str(), machine_.port.empty() ? "9" : machine_.port.c_str(), &hints, &found);
        code != 0) {
      return {host + ": " + gai_strerror(code)};
    }
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
    const io::Descriptor sender(socket(found->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    const int yes = 1;
    setsockopt(sender.number(), SOL_SOCKET, SO_BROADCAST, &yes, sizeof yes);
    // There is no reply, so a lost packet can only be made up for in advance.
    for (int copies = 0; copies < 3; ++copies) {
      if (sendto(sender.number(), packet.data(), packet.size(), 0, found->ai_addr, found->ai_addrlen) < 0) {
        return {"cannot send to " + host + ": " + std::generic_category().message(errno)};
      }
    }
    return {};
  }

 private:
  Machine machine_;
};

}  // namespace

Driver wake_on_lan_driver(Target target) { return std::make_shared<WakeOnLan>(std::move(target.machine)); }

}  // namespace evenkeel::power
