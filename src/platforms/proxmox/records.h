#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.h"

/// What the Proxmox VE API says, cut down to what decides placement. A dump fills only what
/// `/cluster/resources` and `/cluster/status` hold.
namespace evenkeel::proxmox {

struct Use {
  double cores = 0;
  Amount memory = 0;

  bool operator==(const Use&) const = default;
};

/// Stalls, in percent of the time.
struct Pressure {
  double some = 0;
  double full = 0;
  /// Holds the highest recent value of `full`, or of `some` where there is no `full`.
  double peak = 0;

  bool operator==(const Pressure&) const = default;
};

inline constexpr std::array<std::string_view, 3> kPressures{"cpu", "memory", "io"};
using Pressures = std::array<Pressure, kPressures.size()>;

struct NodeRecord {
  std::string status;
  std::string ha_state;
  Amount millicores = 0;
  Amount memory = 0;
  std::optional<Use> use;
  /// The record came from `/cluster/status`, which says only whether the node is online.
  bool sketchy = false;

  bool operator==(const NodeRecord&) const = default;
};

/// What takes a call to the node itself. Each field is empty or zero until it has been fetched.
struct NodeDetails {
  int major_version = 0;
  std::string cpu_model;
  std::string cpu_flags;
  std::optional<std::set<std::string>> bridges;
};

struct GuestRecord {
  std::string name;
  /// This is empty for a guest that does not exist yet.
  std::string node;
  std::string status;
  std::string ha_state;
  std::string lock;
  std::string pool;
  /// The tags are in lower case, and sorted.
  std::vector<std::string> tags;
  Amount millicores = 0;
  Amount memory = 0;
  Amount disk = 0;
  std::optional<Use> use;
  bool container = false;
  bool is_template = false;

  [[nodiscard]] bool running() const { return status == "running" && !is_template; }
  bool operator==(const GuestRecord&) const = default;
};

struct Volume {
  std::string storage;
  Amount size = 0;
  bool iso = false;
  bool linked_clone = false;
  bool qcow2 = false;
};

/// What a guest's configuration says about where it can run.
struct GuestDetails {
  std::vector<Volume> volumes;
  /// Names the resource mappings, as `pci/NAME`, `usb/NAME` or `dir/NAME`.
  std::vector<std::string> mappings;
  std::set<std::string> bridges;
  std::string cpu_type;
  bool has_snapshots = false;
  /// These say what ties the guest to its node at all times, and what does so only while it runs.
  std::vector<std::string> ties;
  std::vector<std::string> live_ties;
};

struct StorageRecord {
  std::string type;
  bool shared = false;
  bool available = false;
  bool holds_guests = false;
  Amount size = 0;
  Amount used = 0;

  bool operator==(const StorageRecord&) const = default;
};

struct Mapping {
  std::set<std::string> nodes;
  bool moves_live = false;
};

/// An HA group, or a node-affinity rule.
struct HaNodes {
  std::string words;
  std::map<std::string, std::int64_t> priorities;
  bool strict = false;
  bool avoids = false;
};

struct HaGuest {
  std::optional<HaNodes> nodes;
  bool failback = true;
  bool auto_rebalance = true;
};

struct HaAffinity {
  std::string name;
  bool together = false;
  std::vector<std::int64_t> members;
};

struct HaRecords {
  /// Holds the guests by their number. Those that HA ignores are left out.
  std::map<std::int64_t, HaGuest> guests;
  std::vector<HaAffinity> affinities;
  std::set<std::string> in_maintenance;
  std::string master;
  bool disarmed = false;
  /// The built-in balancer is on.
  bool balances = false;
};

struct Records {
  std::map<std::string, NodeRecord> nodes;
  /// Holds the guests by the API's id, since their names are not unique.
  std::map<std::string, GuestRecord> guests;
  /// Holds each storage by its name and then by node.
  std::map<std::string, std::map<std::string, StorageRecord>> storages;

  bool live = false;
  std::string name;
  bool quorate = true;
  HaRecords ha;
  /// Lists the nodes that hold each guest's replicas, by the guest's number.
  std::map<std::int64_t, std::set<std::string>> replicas;
  std::map<std::string, Mapping> mappings;
  std::map<std::string, NodeDetails> node_details;
  std::map<std::string, GuestDetails> guest_details;
  /// Holds the pressures by node name or guest id.
  std::map<std::string, Pressures> pressures;
  /// Holds the purpose for which evenkeel has closed each node.
  std::map<std::string, std::string> closures;
  std::vector<std::string> notes;
  /// These three are fetched only if nodes may be stopped.
  std::set<std::string> ceph_hosts;
  std::map<std::string, std::int64_t> votes;
  std::optional<std::int64_t> spare_votes;
};

/// Returns the number in `qemu/100`, `vm:100` or `100`, or zero if there is none.
[[nodiscard]] std::int64_t number_in(std::string_view id);

}  // namespace evenkeel::proxmox
