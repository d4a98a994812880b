#include "platforms/proxmox/inventory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "io/os/clock.h"
#include "io/os/machine.h"
#include "platforms/proxmox/ceph.h"
#include "platforms/proxmox/privileges.h"

namespace evenkeel::proxmox {
namespace {

/// Guests' details are kept this long. Configurations seldom change, and each move checks its own again.
constexpr std::int64_t kDetailsSeconds = 600;
constexpr std::int64_t kHistoryStep = 60;

}  // namespace

int major_in(std::string_view version) {
  return static_cast<int>(number_in(version.substr(0, version.find('.'))));
}

Records read_resources(Api& api) {
  Records records;
  api.get("/cluster/resources", [&](io::Json rows) {
    records = {};
    for (const io::Json row : rows.elements()) decode_live(row, records);
    if (records.nodes.empty()) rows.fail("it lists no nodes");
  });
  return records;
}

Activity read_activity(Api& api) {
  Activity activity;
  api.get("/cluster/tasks", [&](io::Json tasks) { decode_tasks(tasks, activity); });
  return activity;
}

std::string read_hidden_work(Api& api, const Records& records) {
  std::vector<std::string> paths = hidden_paths(api);
  for (const auto& guest : records.guests) std::erase(paths, fmt::format("/vms/{}", number_in(guest.first)));
  if (paths.empty()) return {};
  return fmt::format(
      "the role NoAccess hides {} from this account, so no node is known to be empty (give it "
      "VM.Audit there instead)",
      some_of(paths));
}

void Inventory::check_privileges() {
  api_->get("/version", [&](io::Json version) { version_ = major_in(version.required("version").text()); });
  notes_.clear();
  std::vector<std::string> fatal;
  for (const Lack& lack : missing_privileges(*api_, version_, !setup_.interest.storage.map.empty())) {
    if (lack.fatal || (setup_.needs_pools && lack.privilege == "Pool.Audit")) {
      fatal.push_back(fmt::format("{} ({})", lack.words(), lack.loss));
    } else {
      notes_.push_back(fmt::format("This account lacks {}: {}.", lack.words(), lack.loss));
    }
  }
  if (fatal.empty()) return;
  throw InputError(
      fmt::format("{}: this account lacks {}. evenkeel doctor prints the commands that grant what is needed.",
                  api_->name(), some_of(fatal, 8)));
}

/// Waits until the nodes' figures show the last migration. Right after one, the guest is listed on its new
/// node while both nodes' figures are still the old ones.
void Inventory::await_figures(std::int64_t last_move) {
  io::SystemClock clock;
  history_since_ =
      std::max<std::int64_t>(last_move + kHistoryStep, std::llround(clock.now() - setup_.window));
  // A task's end is rounded down to the second.
  const double due = std::min(static_cast<double>(last_move + 1), clock.now()) + setup_.lag;
  if (due - clock.now() > 2) {
    setup_.host.say(fmt::format("Waiting {} for the figures to show the last migration.",
                                duration_text(std::ceil(due - clock.now()))));
  }
  while (clock.now() < due && !setup_.host.interrupted()) clock.sleep(0.1);
}

void Inventory::keep_details(Records& fresh) const {
  fresh.guest_details = records_.guest_details;
  std::erase_if(fresh.guest_details, [&](const auto& entry) {
    return entry.second.unreadable || !fresh.guests.contains(entry.first);
  });
  // A node that has booted may have another kernel, version or network.
  for (const auto& [name, details] : records_.node_details) {
    const auto before = records_.nodes.find(name);
    const auto now = fresh.nodes.find(name);
    if (before != records_.nodes.end() && now != fresh.nodes.end() && now->second.status == "online" &&
        now->second.uptime >= before->second.uptime)
      fresh.node_details[name] = details;
  }
}

void Inventory::refresh() {
  const bool renews = io::unix_seconds() - details_since_ > kDetailsSeconds;
  if (renews) check_privileges();
  // This comes before the rest, since it chooses a host that has quorum.
  Membership membership = read_membership(*api_);
  const std::string host = api_->name();
  Activity activity = read_activity(*api_);
  await_figures(activity.last_migration_end);
  Records fresh = read_resources(*api_);
  if (api_->name() != host) {
    // The next host that answers may be cut off, and would show all the others as offline.
    membership = read_membership(*api_);
    activity = read_activity(*api_);
    fresh = read_resources(*api_);
  }
  // The last list of a node that is lost shows its tasks as running for good.
  std::erase_if(activity.backups,
                [&](const auto& entry) { return !membership.online.contains(entry.first); });
  activity.past_migrations.insert(archived_.past_migrations.begin(), archived_.past_migrations.end());
  fresh.activity = std::move(activity);
  fresh.read_at = io::unix_seconds();
  fresh.live = true;
  fresh.name = membership.name;
  fresh.quorate = membership.quorate;
  fresh.notes.insert(fresh.notes.begin(), notes_.begin(), notes_.end());
  if (renews) {
    details_since_ = io::unix_seconds();
    smoothed_.clear();
  } else {
    keep_details(fresh);
  }
  records_ = std::move(fresh);
  read_rules();
  if (setup_.interest.stops_nodes || setup_.interest.survives) read_what_keeps_nodes_on(membership);
  read_node_histories();
  std::vector<std::string> known;
  for (const auto& [id, guest] : records_.guests) {
    // Which disks are local shows only in each guest's configuration.
    if (setup_.interest.in_disk() || records_.guest_details.contains(id)) known.push_back(id);
  }
  examine(known);
}

void Inventory::read_rules() {
  HaRecords& ha = records_.ha;
  std::map<std::int64_t, std::string> groups;
  api_->get("/cluster/options", [&](io::Json options) { decode_options(options, ha); });
  api_->get("/cluster/ha/status/current", [&](io::Json rows) {
    decode_ha_status(rows, ha);
    decode_hidden_guests(rows, records_);
  });
  api_->get("/cluster/ha/resources", [&](io::Json rows) { groups = decode_ha_resources(rows, ha); });
  if (!groups.empty()) {
    const std::string refusal =
        api_->try_get("/cluster/ha/groups", {}, [&](io::Json rows) { decode_ha_groups(rows, groups, ha); });
    if (!refusal.empty() && refusal.find("migrated to rules") == std::string::npos) {
      throw Outage(fmt::format("{}: cannot read the HA groups: {}. Try again.", api_->name(), refusal));
    }
  }
  if (!ha.guests.empty() && version_ >= 9) {
    const std::string refusal =
        api_->try_get("/cluster/ha/rules", {}, [&](io::Json rows) { decode_ha_rules(rows, ha); });
    // Another host may have taken over that is older. While there is such a node, HA goes by its groups.
    if (!refusal.empty() && !means_no_route(refusal))
      throw Outage(fmt::format("{}: cannot read the HA rules: {}. Try again.", api_->name(), refusal));
  }
  api_->get("/cluster/replication", [&](io::Json jobs) { decode_replication(jobs, records_); });
  const std::string refusal = api_->try_get(
      "/cluster/backup", {}, [&](io::Json jobs) { records_.backup_jobs = decode_backup_jobs(jobs); });
  if (!refusal.empty()) records_.notes.push_back(fmt::format("The backup jobs cannot be read: {}.", refusal));
}

void Inventory::read_what_keeps_nodes_on(const Membership& membership) {
  const Votes votes = membership.clustered ? read_votes(*api_, membership) : Votes{{{membership.name, 1}}};
  records_.votes = votes.by_node;
  // The cluster must outlast the loss of one more voter, since without quorum its HA nodes reset.
  records_.spare_votes = votes.spare - std::max<std::int64_t>(1, votes.device_is_missing ? 0 : votes.device);
  records_.hidden_work = read_hidden_work(*api_, records_);
  const auto hosts = read_ceph_hosts(*api_);
  for (const auto& node : records_.nodes) {
    const auto is_it = [&](const std::string& host) { return is_host(node.first, host); };
    if (!hosts || std::ranges::any_of(*hosts, is_it)) records_.ceph_hosts.insert(node.first);
  }
  if (!records_.ceph_hosts.empty()) records_.ceph_objection = ceph_objection(*api_, membership, "");
}

void Inventory::read_node_histories() {
  std::set<bool> with_pressure;
  for (auto& [name, node] : records_.nodes) {
    if (node.status != "online" || !node.use) continue;
    Trend trend;
    // Without its history a node counts at its present figures.
    const std::string refusal = api_->try_get(node_path(name) + "/rrddata", last_hour(), [&](io::Json rows) {
      trend = decode_history(rows, history_since_);
    });
    if (trend.cpu) node.use->cores = *trend.cpu * static_cast<double>(node.millicores) / 1000;
    // Memory that is in use now must fit, whatever the mean.
    node.use->memory = std::max(node.use->memory, trend.memory.value_or(0));
    node.zfs_cache = trend.zfs_cache;
    if (refusal.empty()) with_pressure.insert(trend.pressures.has_value());
    if (!trend.pressures || !setup_.interest.in_pressure()) continue;
    records_.pressures[name] = *trend.pressures;
    read_guest_pressures(name);
  }
  // Only version 9 reports pressure, so a mix of answers reveals a cluster of mixed versions without another
  // call.
  if (with_pressure.size() > 1) examine_nodes(true, false);
}

void Inventory::read_guest_pressures(const std::string& node) {
  for (const std::string type : {"qemu", "lxc"}) {
    api_->try_get(guest_path(node, type), {}, [&](io::Json rows) {
      for (const io::Json row : rows.elements()) {
        Pressures& pressures = records_.pressures[fmt::format("{}/{}", type, row["vmid"].integer())];
        for (std::size_t at = 0; at < kPressures.size(); ++at) {
          const double some = row[fmt::format("pressure{}some", kPressures.at(at))].number();
          const io::Json full = row[fmt::format("pressure{}full", kPressures.at(at))];
          pressures.at(at) = {some, full.present() ? full.number() : some,
                              full.present() ? full.number() : some};
        }
      }
    });
  }
}

}  // namespace evenkeel::proxmox
