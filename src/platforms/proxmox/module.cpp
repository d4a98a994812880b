#include "platforms/proxmox/module.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "io/limits.h"
#include "io/os/machine.h"
#include "platforms/proxmox/chatter.h"
#include "platforms/proxmox/decode.h"
#include "platforms/proxmox/platform.h"
#include "platforms/proxmox/proxlb.h"

namespace evenkeel::proxmox {
namespace {

constexpr const char* kTokenVariable = "EVENKEEL_PROXMOX_TOKEN";
constexpr const char* kPasswordVariable = "EVENKEEL_PROXMOX_PASSWORD";
/// The cluster refreshes its figures every ten seconds.
constexpr double kFigureLag = 15;

Settings with_secrets_from_environment(Settings settings) {
  const bool has_login = !(settings.token + settings.token_file + settings.user).empty();
  if (!has_login) settings.token = io::environment_variable(kTokenVariable);
  if (settings.password.empty()) settings.password = io::environment_variable(kPasswordVariable);
  return settings;
}

Interest interest_of(const Settings& settings, const Policy& policy) {
  return {policy.resources,
          policy.usage == Figure::kRequested,
          settings.hot_node,
          settings.hot_guest,
          std::ranges::any_of(policy.pools, &PowerPool::power_off),
          settings.storage,
          settings.bandwidth,
          policy.survive != Survive::kNone};
}

class ResourceDumps final : public platform::DumpReader {
 public:
  ResourceDumps(Interest interest, std::optional<NewWorkload> new_workload)
      : interest_(std::move(interest)), new_workload_(std::move(new_workload)) {}

  [[nodiscard]] bool recognises(io::Json object) const override { return is_resource_row(object); }
  void add(const io::Piece& /*piece*/, io::Json object) override {
    decode(object, records_);
    io::require_at_most(records_.nodes.size(), io::kMostNodes, "nodes");
    io::require_at_most(records_.guests.size(), io::kMostWorkloads, "guests");
  }
  Cluster finish() override {
    if (new_workload_) add_new_workload(*new_workload_, records_);
    return lower(records_, interest_);
  }

 private:
  Interest interest_;
  std::optional<NewWorkload> new_workload_;
  Records records_;
};

class ProxmoxModule final : public platform::PlatformModule {
 public:
  [[nodiscard]] platform::Description describe() const override {
    using enum config::Feature;
    return {.name = "Proxmox VE",
            .features = {kMoves, kMeasuredUsage, kUsageHistory, kPlacing, kReboot},
            .keeps_state_locally = true,
            .variables = {{kTokenVariable, "An API token, as USER@REALM!NAME=SECRET", true},
                          {kPasswordVariable, "The password of --proxmox-user", true}},
            .dumps = platform::DumpKind{"a Proxmox VE resource",
                                        "pvesh get /cluster/resources --output-format json",
                                        kRemedy,
                                        chatter(),
                                        {kMoves, kMeasuredUsage, kPlacing}}};
  }

  config::Catalogue catalogue() override {
    return {flags_for(settings_), {}, {{"a proxlb.yaml", import_proxlb}}};
  }

  [[nodiscard]] std::unique_ptr<platform::Platform> connect(
      const platform::Request& request, const platform::Environment& environment) const override {
    const bool needs_pools = std::ranges::any_of(request.policy.house.rules, [](const HouseRule& rule) {
      return !rule.workloads.pools.empty() || rule.workloads.labels.find(kPoolLabel) != std::string::npos;
    });
    return std::make_unique<Proxmox>(
        Proxmox::Setup{with_secrets_from_environment(settings_),
                       request.timeout,
                       environment.state_folder(),
                       {interest_of(settings_, request.policy), request.window,
                        request.settle.value_or(kFigureLag), needs_pools, environment.host},
                       request.new_workload,
                       request.unattended});
  }

  [[nodiscard]] std::unique_ptr<platform::DumpReader> dump_reader(
      const platform::Request& request) const override {
    return std::make_unique<ResourceDumps>(interest_of(settings_, request.policy), request.new_workload);
  }

  [[nodiscard]] std::function<std::string()> standby_check(const platform::Request& request) const override {
    if (!settings_.only_on_ha_master) return nullptr;
    if ((!request.policy.drain.empty() || !request.policy.pools.empty()) &&
        identity_at(settings_.cluster_folder).empty()) {
      throw PolicyError(
          "--only-on-ha-master cannot go with --drain or power pools, since the next master would not know "
          "which nodes this one has closed. Run it on the nodes as root, so that the copies share /etc/pve.");
    }
    const auto api = std::make_shared<Api>(with_secrets_from_environment(settings_), request.timeout);
    return [api, own = request.own_node] {
      HaRecords ha;
      api->get("/cluster/ha/status/current", [&](io::Json rows) { decode_ha_status(rows, ha); });
      return !ha.master.empty() && is_host(ha.master, own)
                 ? ""
                 : fmt::format("This node, {}, is not the HA master.", own);
    };
  }

 private:
  Settings settings_;
};

}  // namespace

std::unique_ptr<platform::PlatformModule> make_module() { return std::make_unique<ProxmoxModule>(); }

}  // namespace evenkeel::proxmox
