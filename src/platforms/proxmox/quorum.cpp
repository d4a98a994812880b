#include "platforms/proxmox/quorum.h"

namespace evenkeel::proxmox {

Membership read_membership(Api& api) {
  Membership membership;
  api.get("/cluster/status", [&](io::Json rows) {
    for (const io::Json row : rows.elements()) {
      const bool is_cluster = row["type"].text() == "cluster";
      if (is_cluster || membership.name.empty()) membership.name = row.required("name").string();
      if (is_cluster) membership.quorate = row["quorate"].flag();
      if (!is_cluster && row["online"].flag()) membership.online.insert(row["name"].string());
      if (row["local"].flag()) membership.local = row["name"].string();
      membership.clustered = membership.clustered || is_cluster;
    }
  });
  return membership;
}

Votes read_votes(Api& api, const Membership& membership) {
  Votes votes;
  std::int64_t present = 0;
  api.get("/cluster/config/nodes", [&](io::Json rows) {
    for (const io::Json row : rows.elements()) {
      const std::string name = row["node"].present() ? row["node"].string() : row["name"].string();
      const std::int64_t own = row["quorum_votes"].int32(1);
      votes.by_node[name] = own;
      votes.total += own;
      if (membership.online.contains(name)) present += own;
    }
  });
  api.try_get("/cluster/config/qdevice", {}, [&](io::Json device) {
    if (device.members().empty()) return;
    // The quorum device counts as one vote. Under its other algorithm it has more, so this errs on the safe
    // side.
    ++votes.total;
    if (device["State"].text() == "Connected") ++present;
  });
  votes.spare = present - (votes.total / 2 + 1);
  return votes;
}

}  // namespace evenkeel::proxmox
