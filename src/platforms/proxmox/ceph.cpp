#include "platforms/proxmox/ceph.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"

namespace evenkeel::proxmox {
namespace {

/// The warnings and flags that Proxmox VE's own rolling restart of Ceph lets pass.
constexpr auto kHarmlessChecks = std::to_array<std::string_view>(
    {"AUTH_INSECURE_GLOBAL_ID_RECLAIM", "AUTH_INSECURE_GLOBAL_ID_RECLAIM_ALLOWED",
     "BLUESTORE_DISK_SIZE_MISMATCH", "BLUESTORE_SLOW_OP_ALERT", "LARGE_OMAP_OBJECTS", "MON_CLOCK_SKEW",
     "PG_NOT_DEEP_SCRUBBED", "PG_NOT_SCRUBBED", "RECENT_CRASH", "TELEMETRY_CHANGED"});
constexpr auto kHarmlessFlags =
    std::to_array<std::string_view>({"nodeep-scrub", "noout", "noscrub", "notieragent"});
/// These mean that copies or monitors are missing now, which muting does not change.
constexpr auto kGraveChecks = std::to_array<std::string_view>({"MON_DOWN", "PG_AVAILABILITY", "PG_DEGRADED"});

struct CephStatus {
  std::vector<std::string> troubles;
  bool muting_would_do = true;
  std::size_t monitors = 0;
  std::vector<std::string> monitors_in_quorum;
};

/// Ceph words the warning as "noout,noup flag(s) set".
std::vector<std::string> harmful_flags(std::string_view message) {
  if (message.empty()) return {"that it does not name"};
  std::vector<std::string> flags = words_in(message.substr(0, message.find(" flag")), ", ");
  std::erase_if(flags, [](const std::string& flag) { return std::ranges::count(kHarmlessFlags, flag) > 0; });
  return flags;
}

void add_check(io::Json check, CephStatus& status) {
  const std::string name(check.key());
  if (name == "OSDMAP_FLAGS") {
    for (const std::string& flag : harmful_flags(check["summary"]["message"].text())) {
      status.troubles.push_back("the flag " + flag);
      status.muting_would_do = false;
    }
  } else if (check["severity"].text() == "HEALTH_ERR" || std::ranges::count(kGraveChecks, name) > 0) {
    status.troubles.push_back(name);
    status.muting_would_do = false;
  } else if (!check["muted"].flag() && std::ranges::count(kHarmlessChecks, name) == 0) {
    status.troubles.push_back(name);
  }
}

CephStatus decode_ceph_status(io::Json json) {
  CephStatus status;
  const io::Json health = json.required("health");
  for (const io::Json check : health["checks"].members()) add_check(check, status);
  const std::string verdict = health.required("status").string();
  const bool explained =
      verdict == "HEALTH_OK" || (verdict == "HEALTH_WARN" && !health["checks"].members().empty());
  if (!explained && status.troubles.empty()) status = {.troubles = {verdict}, .muting_would_do = false};
  for ([[maybe_unused]] const io::Json monitor : json["monmap"]["mons"].elements()) ++status.monitors;
  for (const io::Json name : json["quorum_names"].elements())
    status.monitors_in_quorum.push_back(name.string());
  return status;
}

/// Lists the nodes on which Ceph is set up, which any node can answer.
std::string read_nodes_with_ceph(Api& api, std::set<std::string>& nodes) {
  return api.try_get("/cluster/ceph/metadata", {{"scope", "versions"}}, [&](io::Json metadata) {
    for (const io::Json node : metadata["node"].members()) nodes.emplace(node.key());
  });
}

/// Reads Ceph's status through any node that has it. Returns why none could say, or an empty text. `status`
/// stays unset if there is no Ceph.
std::string read_ceph_status(Api& api, const Membership& membership, std::optional<CephStatus>& status) {
  const auto read = [&](io::Json json) { status = decode_ceph_status(json); };
  std::string failure = api.try_get("/cluster/ceph/status", {}, read);
  if (failure.empty()) return {};
  if (means_no_ceph(failure)) failure.clear();
  std::set<std::string> nodes;
  if (!read_nodes_with_ceph(api, nodes).empty()) nodes = membership.online;
  for (const std::string& node : nodes) {
    const std::string refusal = membership.online.contains(node)
                                    ? api.try_get(node_path(node) + "/ceph/status", {}, read)
                                    : node + " is not online";
    if (refusal.empty()) return {};
    if (!means_no_ceph(refusal)) failure = refusal;
  }
  return failure;
}

std::set<std::string> osds_on(io::Json tree, const std::string& node) {
  std::set<std::string> osds;
  std::vector<io::Json> buckets{tree["root"]};
  while (!buckets.empty()) {
    const io::Json bucket = buckets.back();
    buckets.pop_back();
    if (bucket["type"].text() == "osd" && bucket["status"].text() == "up" &&
        is_host(node, bucket["host"].text()))
      osds.insert(bucket["id"].string());
    for (const io::Json child : bucket["children"].elements()) buckets.push_back(child);
  }
  return osds;
}

/// A healthy Ceph may still need an OSD, as when a pool's size equals its min_size.
std::string osd_objection(Api& api, const std::string& node) {
  std::set<std::string> osds;
  std::string refusal =
      api.try_get(node_path(node) + "/ceph/osd", {}, [&](io::Json tree) { osds = osds_on(tree, node); });
  for (const std::string& osd : osds) {
    bool safe = true;
    refusal = api.try_get(node_path(node) + "/ceph/cmd-safety",
                          {{"service", "osd"}, {"id", osd}, {"action", "stop"}},
                          [&](io::Json answer) { safe = answer["safe"].flag(); });
    if (!safe) return fmt::format("Ceph says that osd.{} on {} is not safe to stop", osd, node);
    if (!refusal.empty()) break;
  }
  if (refusal.empty() || means_no_ceph(refusal) || means_no_route(refusal)) return {};
  return fmt::format("Ceph cannot be asked about the OSDs of {}: {}", node, refusal);
}

}  // namespace

std::optional<std::set<std::string>> read_ceph_hosts(Api& api) {
  std::set<std::string> hosts;
  const std::string refusal = api.try_get("/cluster/ceph/metadata", {}, [&](io::Json metadata) {
    for (const char* kind : {"mon", "mgr", "mds", "osd"}) {
      const io::Json daemons = metadata[kind];
      for (const io::Json daemon : daemons.is_array() ? daemons.elements() : daemons.members()) {
        // A daemon that is down is known only by its key, which is NAME@HOST.
        const std::string_view key = daemon.key();
        hosts.emplace(daemon["hostname"].present() ? daemon["hostname"].text()
                                                   : key.substr(key.find('@') + 1));
      }
    }
  });
  if (refusal.empty() || (means_no_ceph(refusal) && read_nodes_with_ceph(api, hosts).empty())) return hosts;
  return std::nullopt;
}

std::string ceph_objection(Api& api, const Membership& membership, const std::string& leaving) {
  std::optional<CephStatus> status;
  if (const std::string failure = read_ceph_status(api, membership, status); !failure.empty())
    return "Ceph cannot be asked: " + failure;
  if (!status) return {};
  if (!status->troubles.empty()) {
    return fmt::format("Ceph reports {}{}", some_of(status->troubles),
                       status->muting_would_do ? " (ceph health mute lets a warning pass)" : "");
  }
  if (!membership.online.contains(leaving)) return {};
  const std::vector<std::string>& quorum = status->monitors_in_quorum;
  if (std::ranges::count(quorum, leaving) > 0 && 2 * (quorum.size() - 1) <= status->monitors)
    return "Ceph's monitors would lose quorum without " + leaving;
  return osd_objection(api, leaving);
}

}  // namespace evenkeel::proxmox
