#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "io/os/machine.h"
#include "platforms/proxmox/platform.h"
#include "platforms/proxmox/privileges.h"

namespace evenkeel::proxmox {
namespace {

std::string ceph_trouble(Api& api) {
  std::vector<std::string> checks;
  const std::string refusal = api.try_get("/cluster/ceph/status", {}, [&](io::Json status) {
    const io::Json health = status["health"];
    for (const io::Json check : health["checks"].members()) {
      // Setting noout is how one prepares for a reboot.
      if (check.key() != "OSDMAP_FLAGS" && !check["muted"].flag()) checks.emplace_back(check.key());
    }
    if (health["checks"].members().empty() && health["status"].text() != "HEALTH_OK")
      checks.push_back(health["status"].string());
  });
  if (!refusal.empty() && !means_no_ceph(refusal)) return "Ceph cannot be asked: " + refusal;
  return checks.empty() ? "" : "Ceph reports " + some_of(checks);
}

std::string running_backups(Api& api) {
  std::vector<std::string> nodes;
  api.get("/cluster/tasks", [&](io::Json tasks) {
    for (const io::Json task : tasks.elements()) {
      if (task["type"].text() == "vzdump" && !task["endtime"].present())
        nodes.push_back(task["node"].string());
    }
  });
  return nodes.empty() ? "" : "a backup is running on " + some_of(nodes);
}

Diagnosis check_privileges(Api& api, int version) {
  std::vector<std::string> missing;
  Health health = Health::kOk;
  for (const Lack& lack : missing_privileges(api, version)) {
    missing.push_back(fmt::format("{} ({})", lack.words(), lack.loss));
    health =
        std::max(health, lack.fatal || lack.privilege == "VM.Migrate" ? Health::kBroken : Health::kWarning);
  }
  if (!missing.empty())
    return {"privileges", health, "lacks " + join(missing, ", "), token_commands(version)};
  return {"privileges", health,
          may_switch_nodes(api) ? "granted"
                                : "granted, apart from Sys.PowerMgmt for rebooting and stopping nodes",
          token_commands(version)};
}

Diagnosis check_figures(const Records& records) {
  std::vector<std::string> silent;
  for (const auto& [name, node] : records.nodes) {
    if (node.status != "offline" && !node.use) silent.push_back(name);
  }
  if (silent.empty()) return {"usage", Health::kOk, "every node that is up reports"};
  return {"usage", Health::kWarning,
          fmt::format("no figures from {}, where nothing can then arrive", some_of(silent)),
          "systemctl restart pvestatd, on each such node"};
}

}  // namespace

std::string Proxmox::maintenance_blocker(const std::string& leaving) {
  const Membership membership = read_membership(api_);
  if (!membership.quorate) return "the cluster has no quorum";
  if (membership.clustered && membership.online.contains(leaving)) {
    Votes votes = read_votes(api_, membership);
    if (votes.by_node[leaving] > votes.spare) return "the cluster would lose quorum without " + leaving;
  }
  const std::string ceph = ceph_trouble(api_);
  return ceph.empty() ? running_backups(api_) : ceph;
}

std::optional<std::int64_t> Proxmox::booted_at(const std::string& node) {
  std::optional<std::int64_t> time;
  api_.try_get(node_path(node) + "/status", {},
               [&](io::Json status) { time = io::unix_seconds() - status.required("uptime").integer(); });
  return time;
}

std::vector<Diagnosis> Proxmox::diagnose() {
  std::vector<Diagnosis> found;
  try {
    std::string version;
    api_.get("/version", [&](io::Json answer) { version = answer.required("version").string(); });
    found.push_back({"API", Health::kOk, fmt::format("{} runs Proxmox VE {}", api_.name(), version)});
    if (setup_.settings.insecure) {
      found.push_back({"TLS", Health::kWarning, "the certificate is not verified",
                       "Give --proxmox-ca or --proxmox-fingerprint instead."});
    }
    found.push_back(check_privileges(api_, major_in(version)));
    inventory_.refresh();
    const Records& records = inventory_.records();
    found.push_back({"quorum", records.quorate ? Health::kOk : Health::kBroken,
                     records.quorate ? "held" : "lost", "Bring the missing nodes back: see pvecm status."});
    found.push_back(check_figures(records));
    found.push_back(
        {"other balancers", records.ha.balances ? Health::kWarning : Health::kOk,
         records.ha.balances ? "the built-in one is on, so HA guests are left to it"
                             : "the built-in one is off",
         "To have evenkeel balance them too, remove ha-auto-rebalance from crs in /etc/pve/datacenter.cfg."});
  } catch (const InputError& error) {
    const bool reached = !found.empty();
    found.push_back(
        {reached ? "the rest" : "API", Health::kBroken, "cannot be checked",
         reached ? error.what()
                 : fmt::format("{}\nTo make a token, on a node:\n{}", error.what(), token_commands(8))});
  }
  return found;
}

}  // namespace evenkeel::proxmox
