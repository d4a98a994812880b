#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "platforms/proxmox/lowering.h"

namespace evenkeel::proxmox {
namespace {

/// A guest that is migrating at its turn gets no backup, so balancing stops this long before a job starts.
constexpr std::int64_t kSecondsBeforeBackup = 300;

bool selects_guest(const BackupJob& job, const GuestRecord& guest, std::int64_t number) {
  return job.pool.empty() ? job.listed.contains(number) != job.all : job.pool == guest.pool;
}

/// A job for one node saves only the guests that are there. Returns whether the guest's backups depend on its
/// present node alone.
bool lower_jobs_of(Lowering& lowering, WorkloadId id) {
  const GuestRecord& guest = *lowering.guests[id];
  const std::int64_t number = number_in(lowering.cluster.workloads[id].name);
  std::set<std::string> nodes;
  for (const BackupJob& job : lowering.records.backup_jobs) {
    if (!selects_guest(job, guest, number)) continue;
    nodes.insert(job.node);
    const bool imminent = job.next_run > 0 && job.next_run <= lowering.records.read_at + kSecondsBeforeBackup;
    if (imminent && (job.node.empty() || job.node == guest.node))
      lowering.protect(id, ProtectionKind::kDrainOnly, "about to be backed up");
  }
  if (nodes.contains("") || !nodes.contains(guest.node)) return false;
  if (nodes.size() == 1) {
    lowering.protect(id, ProtectionKind::kDrainOnly, "backed up only on its present node");
    return true;
  }
  lowering.confine(id,
                   "need for a backup job, which it has only on " + join({nodes.begin(), nodes.end()}, ", "),
                   [&](const Node& host) { return nodes.contains(host.name); });
  return false;
}

}  // namespace

void lower_backups(Lowering& lowering) {
  Cluster& cluster = lowering.cluster;
  std::vector<std::string> bound;
  std::set<std::string> busy;
  for (const WorkloadId id : lowering.guests.ids()) {
    const std::string& node = lowering.guests[id]->node;
    if (node.empty()) continue;
    // A job lists its node's guests when it starts, and locks each only at its turn.
    if (lowering.records.activity.may_back_up(node, number_in(cluster.workloads[id].name))) {
      lowering.protect(id, ProtectionKind::kDrainOnly, "in a running backup job");
      busy.insert(node);
    }
    if (lower_jobs_of(lowering, id)) bound.push_back(cluster.workloads[id].name);
  }
  if (!busy.empty()) {
    cluster.notes.push_back(
        fmt::format("A backup is running on {}. Its guests move only for a drain, which waits for it.",
                    some_of({busy.begin(), busy.end()})));
  }
  if (!bound.empty()) {
    cluster.notes.push_back(
        fmt::format("The backup jobs of {} are limited to one node. Such a guest moves only for a drain, and "
                    "then gets no backup "
                    "until it is back or its job is for all nodes.",
                    some_of(bound)));
  }
}

}  // namespace evenkeel::proxmox
