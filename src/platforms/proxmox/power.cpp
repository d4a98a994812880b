#include <fmt/core.h>

#include <algorithm>

#include "platforms/proxmox/platform.h"
#include "platforms/proxmox/privileges.h"

namespace evenkeel::proxmox {
namespace {

using platform::PowerCommand;

class OwnApi final : public platform::PowerDriver {
 public:
  OwnApi(Settings settings, double timeout, std::string node)
      : settings_(std::move(settings)), timeout_(timeout), node_(std::move(node)) {}

  [[nodiscard]] bool can(PowerCommand order) const override { return order != PowerCommand::kCut; }

  [[nodiscard]] platform::Answer carry_out(PowerCommand order) const override {
    // This runs on a thread of its own, so it shares no connection.
    Api api(settings_, timeout_);
    if (order == PowerCommand::kStatus) return status(api);
    const io::Reply reply = order == PowerCommand::kOn
                                ? api.post(node_path(node_) + "/wakeonlan", {})
                                : api.post(node_path(node_) + "/status", {{"command", "shutdown"}});
    return {reply.ok() ? "" : words_of(reply)};
  }

 private:
  [[nodiscard]] platform::Answer status(Api& api) const {
    const Membership membership = read_membership(api);
    if (!membership.online.contains(node_)) return {.on = false};
    if (membership.local == node_ && settings_.hosts.size() == 1)
      return {"it is the only host through which evenkeel reaches the cluster"};
    bool wakes = true;
    api.try_get(node_path(node_) + "/config", {},
                [&](io::Json config) { wakes = config["wakeonlan"].present(); });
    if (!wakes)
      return {fmt::format("it could not be woken: give \"pvenode config set --wakeonlan MAC\" on {}", node_)};
    return {.on = true};
  }

  Settings settings_;
  double timeout_;
  std::string node_;
};

}  // namespace

std::shared_ptr<const platform::PowerDriver> Proxmox::power_driver(const std::string& node) {
  return std::make_shared<OwnApi>(setup_.settings, setup_.request_timeout, node);
}

std::string Proxmox::boot_id(const std::string& node) {
  // It stops being a member as soon as it goes down, so any sign of it is a new one.
  return read_membership(api_).online.contains(node) && booted_at(node) ? "up" : "";
}

std::string Proxmox::obstacle_to_rebooting() {
  return may_switch_nodes(api_) ? ""
                                : "this account lacks Sys.PowerMgmt. Give: pveum role modify Evenkeel "
                                  "--append --privs Sys.PowerMgmt";
}

}  // namespace evenkeel::proxmox
