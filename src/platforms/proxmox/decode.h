#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "io/json/json.h"
#include "platforms/proxmox/records.h"

/// Decodes Proxmox VE API replies into records. The decoders take a reply's `data` or one row of it, and
/// throw InputError naming the field that is wrong.
namespace evenkeel::proxmox {

inline constexpr std::string_view kRemedy =
    "Correct it, or save the cluster again with: pvesh get /cluster/resources --output-format json";

[[nodiscard]] bool is_resource_row(io::Json value);
/// Adds one row of `/cluster/resources`, skipping pools and the like.
void decode(io::Json row, Records& records);
/// Works like decode(), but a node or guest whose row makes no sense is kept as unknown, with a note. It
/// throws only if the row does not even say which node it concerns.
void decode_live(io::Json row, Records& records);

[[nodiscard]] GuestDetails decode_config(io::Json config, bool container);
/// Adds the volumes from a VM's migration preconditions that only its snapshots or pending changes name.
void decode_local_disks(io::Json disks, GuestDetails& details);

/// Leaves out a bridge that is configured but not up.
[[nodiscard]] std::set<std::string> decode_bridges(io::Json interfaces);

void decode_replication(io::Json jobs, Records& records);
[[nodiscard]] std::vector<BackupJob> decode_backup_jobs(io::Json jobs);
/// Adds the rows of a list of tasks, skipping any that makes no sense.
void decode_tasks(io::Json tasks, Activity& activity);
/// Adds the guests that HA's status lists and the account cannot otherwise see.
void decode_hidden_guests(io::Json ha_status, Records& records);

/// Splits a property string such as `a,b=c`. A leading part without a key is stored under the empty key.
[[nodiscard]] std::map<std::string, std::string> properties(std::string_view text);

void decode_ha_status(io::Json rows, HaRecords& ha);
/// Adds the guests that HA manages, and returns the HA group of each that has one. It must run before
/// decode_ha_groups() and decode_ha_rules(), which refer to those guests.
[[nodiscard]] std::map<std::int64_t, std::string> decode_ha_resources(io::Json rows, HaRecords& ha);
void decode_ha_groups(io::Json rows, const std::map<std::int64_t, std::string>& groups, HaRecords& ha);
void decode_ha_rules(io::Json rows, HaRecords& ha);
void decode_options(io::Json options, HaRecords& ha);

/// The means of an RRD history. `cpu` is a fraction of the node's or guest's processors.
struct Trend {
  std::optional<double> cpu;
  /// Where the history gives the ZFS cache, this counts the cache at its latest size and the rest at its
  /// mean.
  std::optional<Amount> memory;
  std::optional<Amount> zfs_cache;
  std::optional<Pressures> pressures;
};
/// Averages the rows from `since` on, in Unix seconds. CPU and memory stay unset if too few rows have them.
[[nodiscard]] Trend decode_history(io::Json rows, std::int64_t since);

}  // namespace evenkeel::proxmox
