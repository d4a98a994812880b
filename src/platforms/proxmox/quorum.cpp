#include "platforms/proxmox/quorum.h"

#include "base/text.h"

namespace evenkeel::proxmox {
namespace {

Membership decode_membership(io::Json rows) {
  Membership membership;
  for (const io::Json row : rows.elements()) {
    const bool is_cluster = row["type"].text() == "cluster";
    if (is_cluster || membership.name.empty()) membership.name = row.required("name").string();
    if (is_cluster) membership.quorate = row["quorate"].flag();
    if (!is_cluster && row["online"].flag()) membership.online.insert(row["name"].string());
    if (row["local"].flag()) membership.local = row["name"].string();
    membership.clustered = membership.clustered || is_cluster;
  }
  if (membership.name.empty()) rows.fail("it lists no nodes");
  return membership;
}

}  // namespace

Membership read_membership(Api& api) {
  Membership membership;
  const auto read = [&](io::Json rows) { membership = decode_membership(rows); };
  api.get("/cluster/status", read);
  if (!membership.quorate && api.seek_quorum()) api.get("/cluster/status", read);
  return membership;
}

Votes read_votes(Api& api, const Membership& membership) {
  Votes votes;
  api.get("/cluster/config/nodes", [&](io::Json rows) {
    for (const io::Json row : rows.elements())
      votes.by_node[row["node"].present() ? row["node"].string() : row["name"].string()] =
          row["quorum_votes"].int32(1);
    if (votes.by_node.empty()) rows.fail("it lists no nodes");
  });
  std::int64_t present = 0;
  for (const auto& [name, own] : votes.by_node) {
    votes.total += own;
    if (membership.online.contains(name)) present += own;
  }
  // A quorum device has one vote beside an even number of nodes. Beside an odd number it uses the algorithm
  // lms, and has one vote fewer than all of them together.
  const std::int64_t under_lms = votes.total - 1;
  const std::int64_t usual = votes.by_node.size() % 2 == 1 ? under_lms : 1;
  bool connected = false;
  const std::string refusal = api.try_get("/cluster/config/qdevice", {}, [&](io::Json device) {
    if (device.members().empty()) return;
    const std::string algorithm = lower_case(device["Algorithm"].text());
    const std::int64_t stated = algorithm.ends_with("lms") ? under_lms : 1;
    votes.device = algorithm.empty() ? usual : stated;
    connected = device["State"].text() == "Connected";
  });
  // A device that cannot be asked may be there, and out of reach.
  if (!refusal.empty()) votes.device = usual;
  votes.device_is_missing = votes.device > 0 && !connected;
  votes.total += votes.device;
  votes.spare = present + (connected ? votes.device : 0) - (votes.total / 2 + 1);
  return votes;
}

}  // namespace evenkeel::proxmox
