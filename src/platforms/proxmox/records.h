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
  /// This is empty for x86.
  std::string architecture;
  std::int64_t uptime = 0;
  /// The part of `use` that is the ZFS cache. Only the history of version 9 gives it.
  std::optional<Amount> zfs_cache;

  bool operator==(const NodeRecord&) const = default;
};

/// What takes a call to the node itself. Each field is empty or zero until it has been fetched.
struct NodeDetails {
  int major_version = 0;
  std::string cpu_model;
  std::string cpu_vendor;
  std::set<std::string> cpu_flags;
  std::optional<std::set<std::string>> bridges;
  /// Lists the snippets that the account can see, by local storage.
  std::map<std::string, std::set<std::string>> snippets;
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
  /// The memory in `use` is the guest's own view, and the host may hold more for it.
  bool reports_own_view = false;
  /// Its CPU figure made no sense, so `use` has none.
  bool lacks_cpu_reading = false;
  /// Only HA's status shows it to this account.
  bool hidden = false;

  /// A VM that is paused or asleep holds its memory and migrates live, like one that works.
  [[nodiscard]] bool running() const {
    return (status == "running" || status == "paused" || status == "suspended") && !is_template;
  }
  bool operator==(const GuestRecord&) const = default;
};

enum class VolumeKind : std::uint8_t {
  /// A disk that a running VM has open, so that QEMU can mirror it to any kind of storage.
  kAttached,
  /// An unused disk, a TPM's state or a container's volume.
  kExported,
  kCloudInit,
  /// The memory that a snapshot has saved.
  kSavedState,
};

struct Volume {
  std::string storage;
  /// This is zero if neither the configuration nor the storage gives it.
  Amount size = 0;
  bool iso = false;
  bool linked_clone = false;
  bool qcow2 = false;
  /// The whole name, as `STORAGE:FILE`.
  std::string id;
  VolumeKind kind = VolumeKind::kAttached;
  /// A replication job of its guest covers it.
  bool replicates = true;
  /// The number of the guest that its name says it belongs to, or zero.
  std::int64_t owner = 0;

  bool operator==(const Volume&) const = default;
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
  /// The snippet that must be there for the guest to start.
  std::string hook_script;
  /// A VM needs so many threads of its host even if it has fewer vCPUs plugged in.
  std::int64_t threads = 0;
  /// A call for these details failed, so they are incomplete and are fetched again for the next plan.
  bool unreadable = false;

  bool operator==(const GuestDetails&) const = default;
};

struct StorageRecord {
  std::string type;
  bool shared = false;
  bool available = false;
  bool holds_guests = false;
  Amount size = 0;
  Amount used = 0;
  bool holds_vms = false;
  bool holds_containers = false;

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
  /// These are in maintenance too, but through evenkeel's doing.
  std::set<std::string> in_our_maintenance;
  std::string master;
  bool disarmed = false;
  /// The built-in balancer is on.
  bool balances = false;
};

enum class Replication : std::uint8_t { kEnabled, kDisabled, kBeingRemoved };

struct BackupJob {
  std::string name;
  /// If set, the job saves only the guests that are on this node.
  std::string node;
  /// It saves a pool's members, or else the listed guests, or with `all` every guest but those.
  std::string pool;
  bool all = false;
  std::set<std::int64_t> listed;
  /// In Unix seconds, or zero.
  std::int64_t next_run = 0;
};

/// A migration that has ended well.
struct PastMigration {
  std::string guest;
  std::int64_t seconds = 0;
};

/// What the cluster's list of tasks shows.
struct Activity {
  /// By node, the guests that running backups are for. Zero stands for a job of several.
  std::map<std::string, std::set<std::int64_t>> backups;
  /// The nodes that are sending a guest away.
  std::set<std::string> migrating;
  std::int64_t last_migration_end = 0;
  /// Holds the migrations by their task's id.
  std::map<std::string, PastMigration> past_migrations;

  /// Returns whether a running backup may have yet to save this guest.
  [[nodiscard]] bool may_back_up(const std::string& node, std::int64_t guest) const {
    const auto own = backups.find(node);
    return own != backups.end() && (own->second.contains(0) || own->second.contains(guest));
  }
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
  /// Holds every replication job, enabled or not, by the guest's number and then by target.
  std::map<std::int64_t, std::map<std::string, Replication>> replication_jobs;
  /// Holds the jobs that are enabled.
  std::vector<BackupJob> backup_jobs;
  Activity activity;
  /// When the cluster was read, in Unix seconds.
  std::int64_t read_at = 0;
  std::map<std::string, Mapping> mappings;
  std::map<std::string, NodeDetails> node_details;
  std::map<std::string, GuestDetails> guest_details;
  /// Holds the pressures by node name or guest id.
  std::map<std::string, Pressures> pressures;
  /// Holds the purpose for which evenkeel has closed each node.
  std::map<std::string, std::string> closures;
  /// The guests that are about to be started, or have been of late.
  std::set<std::string> starting;
  std::vector<std::string> notes;
  /// The rest is fetched only if nodes may be stopped.
  std::set<std::string> ceph_hosts;
  /// If set, why no host of Ceph may stop, and why no node at all may.
  std::string ceph_objection;
  std::string hidden_work;
  std::map<std::string, std::int64_t> votes;
  std::optional<std::int64_t> spare_votes;

  /// Returns null for a storage that the node does not have.
  [[nodiscard]] const StorageRecord* storage(const std::string& storage_name, const std::string& node) const;
};

/// Returns the number in `qemu/100`, `vm:100` or `100`, or zero if there is none.
[[nodiscard]] std::int64_t number_in(std::string_view id);

}  // namespace evenkeel::proxmox
