#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "platforms/proxmox/decode.h"

namespace evenkeel::proxmox {
namespace {

void add_task(io::Json task, Activity& activity) {
  const std::string_view type = task["type"].text();
  const bool running = !task["endtime"].present();
  const std::int64_t guest = number_in(task["id"].text());
  if (type == "vzdump" && running) activity.backups[task["node"].string()].insert(guest);
  if (type != "qmigrate" && type != "vzmigrate") return;
  if (running) {
    activity.migrating.insert(task["node"].string());
    return;
  }
  const std::int64_t end = task["endtime"].integer_within(0, kLargestAmount);
  activity.last_migration_end = std::max(activity.last_migration_end, end);
  const std::int64_t start = task["starttime"].integer_within(0, end);
  const std::string_view status = task["status"].text();
  if (start > 0 && (status == "OK" || status.starts_with("WARNINGS"))) {
    activity.past_migrations[task["upid"].string()] = {
        fmt::format("{}/{}", type == "qmigrate" ? "qemu" : "lxc", guest), end - start};
  }
}

}  // namespace

void decode_replication(io::Json jobs, Records& records) {
  for (const io::Json job : jobs.elements()) {
    Replication state = job["disable"].flag() ? Replication::kDisabled : Replication::kEnabled;
    if (job["remove_job"].present()) state = Replication::kBeingRemoved;
    records.replication_jobs[job["guest"].integer()][job["target"].string()] = state;
    if (state == Replication::kEnabled)
      records.replicas[job["guest"].integer()].insert(job["target"].string());
  }
}

std::vector<BackupJob> decode_backup_jobs(io::Json jobs) {
  std::vector<BackupJob> found;
  for (const io::Json row : jobs.elements()) {
    if (row["enabled"].present() && !row["enabled"].flag()) continue;
    BackupJob job{.name = row["id"].string(),
                  .node = row["node"].string(),
                  .pool = row["pool"].string(),
                  .all = row["all"].flag() && row["vmid"].text().empty(),
                  .next_run = row["next-run"].integer()};
    for (const std::string& number : words_in(row[job.all ? "exclude" : "vmid"].text(), ",; "))
      job.listed.insert(number_in(number));
    found.push_back(std::move(job));
  }
  return found;
}

void decode_tasks(io::Json tasks, Activity& activity) {
  for (const io::Json task : tasks.elements()) {
    try {
      add_task(task, activity);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the other tasks still count.
    }
  }
}

void decode_hidden_guests(io::Json ha_status, Records& records) {
  for (const io::Json row : ha_status.elements()) {
    if (row["type"].text() != "service" || !records.nodes.contains(row["node"].string())) continue;
    const std::int64_t number = number_in(row["sid"].text());
    const std::string vm = fmt::format("qemu/{}", number);
    const std::string ct = fmt::format("lxc/{}", number);
    if (records.guests.contains(vm) || records.guests.contains(ct)) continue;
    const bool container = row["sid"].text().starts_with("ct:");
    const bool stopped = row["state"].text() == "stopped" || row["state"].text() == "disabled";
    records.guests[container ? ct : vm] = {.node = row["node"].string(),
                                           .status = stopped ? "stopped" : "unknown",
                                           .container = container,
                                           .hidden = true};
  }
}

}  // namespace evenkeel::proxmox
