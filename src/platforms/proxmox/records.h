#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.h"

/// What the API says, cut down to what decides placement. A dump fills only the rows of
/// `/cluster/resources`.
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
  /// The highest recent value of `full`, or of `some` where there is no `full`.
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
  /// From `/cluster/status`, which knows only whether it is online.
  bool sketchy = false;

  bool operator==(const NodeRecord&) const = default;
};

/// Each is unset or zero until it has been fetched.
struct NodeDetails {
  int major_version = 0;
  std::string cpu_model;
  std::string cpu_flags;
  std::optional<std::set<std::string>> bridges;
};

struct GuestRecord {
  std::string name;
  /// Empty for one that does not exist yet.
  std::string node;
  std::string status;
  std::string ha_state;
  std::string lock;
  std::string pool;
  /// In lower case, sorted.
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

/// From a guest's configuration.
struct GuestDetails {
  std::vector<Volume> volumes;
  /// As `pci/NAME`, `usb/NAME` or `dir/NAME`.
  std::vector<std::string> mappings;
  std::set<std::string> bridges;
  std::string cpu_type;
  bool has_snapshots = false;
  /// What ties it to its node at all times, and what does so while it runs.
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
  /// By the guest's number. Those that HA ignores are left out.
  std::map<std::int64_t, HaGuest> guests;
  std::vector<HaAffinity> affinities;
  std::set<std::string> in_maintenance;
  std::string master;
  bool disarmed = false;
  bool balances = false;
};

struct Records {
  std::map<std::string, NodeRecord> nodes;
  /// By the API's id, since names are not unique.
  std::map<std::string, GuestRecord> guests;
  /// By storage, then by node.
  std::map<std::string, std::map<std::string, StorageRecord>> storages;

  bool live = false;
  std::string name;
  bool quorate = true;
  HaRecords ha;
  /// By the guest's number, the nodes that hold its replicas.
  std::map<std::int64_t, std::set<std::string>> replicas;
  std::map<std::string, Mapping> mappings;
  std::map<std::string, NodeDetails> node_details;
  std::map<std::string, GuestDetails> guest_details;
  /// By node name or guest id.
  std::map<std::string, Pressures> pressures;
  /// Why evenkeel has closed a node.
  std::map<std::string, std::string> closures;
  std::vector<std::string> notes;
  /// These three are fetched only if nodes may be stopped.
  std::set<std::string> ceph_hosts;
  std::map<std::string, std::int64_t> votes;
  std::optional<std::int64_t> spare_votes;
};

/// The number in `qemu/100`, `vm:100` or `100`. Zero if there is none.
[[nodiscard]] std::int64_t number_in(std::string_view id);

}  // namespace evenkeel::proxmox
