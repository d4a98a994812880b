#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "platforms/proxmox/ceph.h"
#include "platforms/proxmox/platform.h"
#include "platforms/proxmox/privileges.h"
#include "platforms/proxmox/recording/recording.h"

namespace evenkeel::proxmox {
namespace {

std::string quorum_objection(Api& api, const Membership& membership, const std::string& leaving) {
  if (!membership.quorate) return "the cluster has no quorum";
  if (!membership.clustered || !membership.online.contains(leaving)) return {};
  const Votes votes = read_votes(api, membership);
  const auto own = votes.by_node.find(leaving);
  if (own == votes.by_node.end()) return fmt::format("the votes of {} are not known", leaving);
  if (own->second <= votes.spare) return {};
  return fmt::format("the cluster would lose quorum without {}{}", leaving,
                     votes.device_is_missing ? ", as the quorum device is not known to be connected" : "");
}

std::string task_objection(Api& api, const Membership& membership, bool a_node_leaves) {
  const Activity activity = read_activity(api);
  for (const std::string& node : membership.online) {
    if (activity.backups.contains(node)) return "a backup is running on " + node;
    // The task does not name its target, and its guest is listed there only at the end.
    if (a_node_leaves && activity.migrating.contains(node))
      return fmt::format("a guest is migrating from {}", node);
  }
  return {};
}

Diagnosis check_privileges(Api& api, int version, bool maps_storages) {
  std::vector<std::string> missing;
  Health health = Health::kOk;
  for (const Lack& lack : missing_privileges(api, version, maps_storages)) {
    missing.push_back(fmt::format("{} ({})", lack.words(), lack.loss));
    health =
        std::max(health, lack.fatal || lack.privilege == "VM.Migrate" ? Health::kBroken : Health::kWarning);
  }
  if (!missing.empty())
    return {"privileges", health, "lacks " + join(missing, ", "), token_commands(version, maps_storages)};
  return {"privileges", health,
          may_switch_nodes(api) ? "granted"
                                : "granted, apart from Sys.PowerMgmt for rebooting and stopping nodes",
          token_commands(version, maps_storages)};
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

Diagnosis check_hidden_guests(Api& api, const Records& records) {
  std::vector<std::string> paths = hidden_paths(api);
  for (const auto& [id, guest] : records.guests) {
    const std::string path = fmt::format("/vms/{}", number_in(id));
    if (guest.hidden && std::ranges::count(paths, path) == 0) paths.push_back(path);
  }
  if (paths.empty()) return {"hidden guests", Health::kOk, "none"};
  return {"hidden guests", Health::kWarning,
          some_of(paths) + ", whose nodes cannot be emptied, rebooted or stopped",
          "Replace the role NoAccess there with PVEAuditor for this account."};
}

/// Makes the reads of plans and rolls that the checks have not made, for the sake of their replies.
void read_the_rest(Api& api, Inventory& inventory) {
  inventory.examine_all();
  const Membership membership = read_membership(api);
  if (membership.clustered) static_cast<void>(read_votes(api, membership));
  static_cast<void>(read_ceph_hosts(api));
  for (const std::string& node : membership.online) static_cast<void>(ceph_objection(api, membership, node));
}

}  // namespace

std::string Proxmox::maintenance_blocker(const std::string& leaving) {
  const Membership membership = read_membership(api_);
  std::string cause = quorum_objection(api_, membership, leaving);
  if (cause.empty()) cause = ceph_objection(api_, membership, leaving);
  if (cause.empty()) cause = task_objection(api_, membership, !leaving.empty());
  if (cause.empty() && !leaving.empty()) cause = read_hidden_work(api_, inventory_.records());
  return cause;
}

std::string Proxmox::objection_to_stopping(const std::string& node) {
  const Cluster cluster = observe();
  if (std::string objection = platform::objection_to_stopping(cluster, node); !objection.empty())
    return objection;
  if (const auto id = cluster.find_node(node); id && !cluster.nodes[*id].vital.empty())
    return cluster.nodes[*id].vital;
  return inventory_.records().ceph_hosts.contains(node) ? ceph_objection(api_, read_membership(api_), node)
                                                        : "";
}

std::optional<std::int64_t> Proxmox::booted_at(const std::string& node) {
  std::optional<std::int64_t> time;
  api_.try_get(node_path(node) + "/status", {},
               [&](io::Json status) { time = io::unix_seconds() - status.required("uptime").integer(); });
  return time;
}

std::vector<Diagnosis> Proxmox::diagnose() {
  std::vector<Diagnosis> found;
  const std::string& recording = setup_.settings.recording_file;
  if (!recording.empty()) {
    require_replaceable(recording);
    api_.start_recording();
  }
  try {
    std::string version;
    api_.get("/version", [&](io::Json answer) { version = answer.required("version").string(); });
    found.push_back({"API", Health::kOk, fmt::format("{} runs Proxmox VE {}", api_.name(), version)});
    if (setup_.settings.insecure) {
      found.push_back({"TLS", Health::kWarning, "the certificate is not verified",
                       "Give --proxmox-ca or --proxmox-fingerprint instead."});
    }
    found.push_back(check_privileges(api_, major_in(version), !setup_.settings.storage.map.empty()));
    inventory_.refresh();
    const Records& records = inventory_.records();
    found.push_back({"quorum", records.quorate ? Health::kOk : Health::kBroken,
                     records.quorate ? "held" : "lost", "Bring the missing nodes back: see pvecm status."});
    found.push_back(check_figures(records));
    found.push_back(check_hidden_guests(api_, records));
    found.push_back(
        {"other balancers", records.ha.balances ? Health::kWarning : Health::kOk,
         records.ha.balances ? "the built-in one is on, so HA guests are left to it"
                             : "the built-in one is off",
         "To have evenkeel balance them too, remove ha-auto-rebalance from crs in /etc/pve/datacenter.cfg."});
    if (!recording.empty()) read_the_rest(api_, inventory_);
  } catch (const InputError& error) {
    const bool reached = !found.empty();
    found.push_back(
        {reached ? "the rest" : "API", Health::kBroken, "cannot be checked",
         reached ? error.what()
                 : fmt::format("{}\nTo make a token, on a node:\n{}", error.what(), token_commands(8))});
  }
  if (recording.empty()) return found;
  const std::vector<Exchange> exchanges = api_.end_recording();
  io::write_file(recording, anonymous_recording(exchanges, io::unix_seconds()));
  found.push_back({"recording", Health::kOk,
                   fmt::format("{} saved in {}", count_of(std::ssize(exchanges), "call"), recording)});
  return found;
}

}  // namespace evenkeel::proxmox
