#include "platforms/proxmox/inventory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "io/os/clock.h"
#include "io/os/machine.h"

#include "platforms/proxmox/privileges.h"

namespace evenkeel::proxmox {
namespace {

/// Guests' details are kept this long. Configurations seldom change, and each move checks its own again.
constexpr std::int64_t kDetailsSeconds = 600;
constexpr std::int64_t kHistoryStep = 60;
/// History is read for as many guests as a plan has moves by default. In a longer plan, noise in the smaller
/// guests averages out.
constexpr std::size_t kMostSmoothed = 25;

Parameters last_hour() { return {{"timeframe", "hour"}, {"cf", "AVERAGE"}}; }

}  // namespace

int major_in(std::string_view version) {
  return static_cast<int>(number_in(version.substr(0, version.find('.'))));
}

Records read_resources(Api& api) {
  Records records;
  api.get("/cluster/resources", [&](io::Json rows) {
    for (const io::Json row : rows.elements()) decode(row, records);
    if (records.nodes.empty()) rows.fail("it lists no nodes");
  });
  return records;
}

void Inventory::check_privileges() {
  api_->get("/version", [&](io::Json version) { version_ = major_in(version.required("version").text()); });
  notes_.clear();
  std::vector<std::string> fatal;
  for (const Lack& lack : missing_privileges(*api_, version_)) {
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
void Inventory::await_figures() {
  std::int64_t last_move = 0;
  api_->get("/cluster/tasks", [&](io::Json tasks) {
    for (const io::Json task : tasks.elements()) {
      const std::string_view type = task["type"].text();
      if (type == "qmigrate" || type == "vzmigrate")
        last_move = std::max(last_move, task["endtime"].integer());
    }
  });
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

void Inventory::refresh() {
  const bool renews = io::unix_seconds() - details_since_ > kDetailsSeconds;
  if (renews) check_privileges();
  await_figures();
  Records fresh = read_resources(*api_);
  const Membership membership = read_membership(*api_);
  fresh.live = true;
  fresh.name = membership.name;
  fresh.quorate = membership.quorate;
  fresh.notes = notes_;
  if (renews) {
    details_since_ = io::unix_seconds();
    smoothed_.clear();
  } else {
    fresh.node_details = records_.node_details;
    fresh.guest_details = records_.guest_details;
  }
  records_ = std::move(fresh);
  read_rules();
  if (setup_.interest.stops_nodes) read_what_keeps_nodes_on(membership);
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
  api_->get("/cluster/ha/status/current", [&](io::Json rows) { decode_ha_status(rows, ha); });
  api_->get("/cluster/ha/resources", [&](io::Json rows) { groups = decode_ha_resources(rows, ha); });
  if (!groups.empty()) {
    const std::string refusal =
        api_->try_get("/cluster/ha/groups", {}, [&](io::Json rows) { decode_ha_groups(rows, groups, ha); });
    if (!refusal.empty() && refusal.find("migrated to rules") == std::string::npos) {
      throw Outage(fmt::format("{}: cannot read the HA groups: {}. Try again.", api_->name(), refusal));
    }
  }
  if (!ha.guests.empty() && version_ >= 9)
    api_->get("/cluster/ha/rules", [&](io::Json rows) { decode_ha_rules(rows, ha); });
  api_->get("/cluster/replication", [&](io::Json jobs) {
    for (const io::Json job : jobs.elements()) {
      if (job["disable"].flag() || job["remove_job"].present()) continue;
      records_.replicas[job["guest"].integer()].insert(job["target"].string());
    }
  });
}

void Inventory::read_what_keeps_nodes_on(const Membership& membership) {
  const Votes votes = membership.clustered ? read_votes(*api_, membership) : Votes{{{membership.name, 1}}};
  records_.votes = votes.by_node;
  // One vote is kept in reserve, since a cluster that loses quorum resets its HA nodes.
  records_.spare_votes = votes.spare - 1;
  const std::string refusal = api_->try_get("/cluster/ceph/metadata", {}, [&](io::Json metadata) {
    for (const char* kind : {"mon", "mgr", "mds", "osd"}) {
      const io::Json daemons = metadata[kind];
      for (const io::Json daemon : daemons.is_array() ? daemons.elements() : daemons.members())
        records_.ceph_hosts.insert(daemon["hostname"].string());
    }
  });
  if (refusal.empty() || means_no_ceph(refusal)) return;
  for (const auto& node : records_.nodes) records_.ceph_hosts.insert(node.first);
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
    api_->get(guest_path(node, type), [&](io::Json rows) {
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

bool Inventory::examine(const std::vector<std::string>& guests) {
  std::vector<std::string> fresh;
  bool processors = false;
  bool bridges = false;
  std::set<std::string> mapping_kinds;
  for (const std::string& id : guests) {
    const auto guest = records_.guests.find(id);
    if (guest == records_.guests.end() || guest->second.node.empty()) continue;
    if (!records_.guest_details.contains(id)) {
      GuestDetails details;
      const std::string refusal =
          api_->try_get(guest_path(guest->second.node, id) + "/config", {{"current", "1"}},
                        [&](io::Json config) { details = decode_config(config, guest->second.container); });
      if (!refusal.empty()) details.ties = {"its configuration cannot be read"};
      records_.guest_details[id] = std::move(details);
      fresh.push_back(id);
    }
    const GuestDetails& details = records_.guest_details[id];
    processors = processors || !runs_anywhere(details.cpu_type);
    bridges = bridges || !details.bridges.empty();
    for (const std::string& name : details.mappings) {
      if (!records_.mappings.contains(name) && version_ >= 8)
        mapping_kinds.insert(name.substr(0, name.find('/')));
    }
  }
  for (const std::string& kind : mapping_kinds) {
    api_->try_get("/cluster/mapping/" + kind, {}, [&](io::Json rows) {
      for (const io::Json row : rows.elements()) {
        Mapping& mapping = records_.mappings[kind + "/" + row["id"].string()];
        mapping.moves_live = kind == "pci" && row["live-migration-capable"].flag();
        for (const io::Json entry : row["map"].elements())
          mapping.nodes.insert(properties(entry.text())["node"]);
      }
    });
  }
  examine_nodes(processors, bridges);
  smooth(fresh);
  return !fresh.empty();
}

void Inventory::smooth(std::vector<std::string> guests) {
  std::erase_if(guests, [&](const std::string& id) { return !records_.guests[id].running(); });
  std::ranges::stable_sort(guests, std::greater{}, [&](const std::string& id) {
    return records_.guests[id].use.value_or(Use{}).cores;
  });
  for (const std::string& id : guests) {
    if (smoothed_.size() >= kMostSmoothed) break;
    Trend& trend = smoothed_[id];
    const auto since = std::llround(static_cast<double>(io::unix_seconds()) - setup_.window);
    api_->try_get(guest_path(records_.guests[id].node, id) + "/rrddata", last_hour(),
                  [&](io::Json rows) { trend = decode_history(rows, since); });
  }
  for (const auto& [id, trend] : smoothed_) {
    const auto found = records_.guests.find(id);
    if (found == records_.guests.end() || !trend.cpu) continue;
    GuestRecord& guest = found->second;
    if (guest.use) guest.use->cores = *trend.cpu * static_cast<double>(guest.millicores) / 1000;
  }
}

void Inventory::examine_nodes(bool processors, bool bridges) {
  for (const auto& [name, node] : records_.nodes) {
    if (node.status != "online") continue;
    NodeDetails& details = records_.node_details[name];
    if (processors && details.cpu_model.empty()) {
      api_->try_get(node_path(name) + "/status", {}, [&](io::Json status) {
        details.cpu_model = status["cpuinfo"]["model"].string();
        details.cpu_flags = status["cpuinfo"]["flags"].string();
        details.major_version = major_in(status["pveversion"].text());
      });
    }
    if (!bridges || details.bridges) continue;
    api_->try_get(node_path(name) + "/network", {{"type", "any_bridge"}}, [&](io::Json rows) {
      std::set<std::string>& found = details.bridges.emplace();
      for (const io::Json row : rows.elements()) found.insert(row["iface"].string());
    });
  }
}

int Inventory::major_version(const std::string& node) {
  int& major = records_.node_details[node].major_version;
  if (major == 0)
    api_->try_get(node_path(node) + "/version", {},
                  [&](io::Json version) { major = major_in(version["version"].text()); });
  return major;
}

}  // namespace evenkeel::proxmox
