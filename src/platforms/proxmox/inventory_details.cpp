#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "io/os/machine.h"
#include "platforms/proxmox/inventory.h"

namespace evenkeel::proxmox {
namespace {

/// History is read for as many guests as a plan has moves by default. In a longer plan, noise in the smaller
/// guests averages out.
constexpr std::size_t kMostSmoothed = 25;
/// The cluster's list of tasks is short. While it shows fewer migrations than this, a few nodes are asked for
/// theirs.
constexpr std::size_t kEnoughMigrations = 5;
constexpr std::size_t kMostArchives = 3;

}  // namespace

GuestDetails Inventory::read_details(const std::string& id, const GuestRecord& guest, bool about_to_move) {
  const std::string path = guest_path(guest.node, id);
  GuestDetails details;
  const std::string failure = api_->try_get(path + "/config", {{"current", "1"}}, [&](io::Json config) {
    details = decode_config(config, guest.container);
  });
  if (means_no_answer(failure)) ++unanswered_[guest.node];
  if (!failure.empty()) return {.unreadable = true};
  if ((details.has_snapshots || about_to_move) && !guest.container) {
    const std::string refusal = api_->try_get(
        path + "/migrate", {}, [&](io::Json answer) { decode_local_disks(answer["local_disks"], details); });
    // An account without VM.Migrate may not ask, but it can still see what a plan would be.
    details.unreadable = !refusal.empty() && !refusal.ends_with("(HTTP 403)");
  }
  read_missing_sizes(id, guest.node, details);
  return details;
}

void Inventory::read_missing_sizes(const std::string& id, const std::string& node, GuestDetails& details) {
  std::set<std::string> storages;
  for (const Volume& volume : details.volumes) {
    const StorageRecord* storage = records_.storage(volume.storage, node);
    if (volume.size == 0 && !volume.iso && volume.kind != VolumeKind::kCloudInit && storage != nullptr &&
        !storage->shared)
      storages.insert(volume.storage);
  }
  for (const std::string& storage : storages) {
    const std::string path = fmt::format("{}/storage/{}/content", node_path(node), io::url_encoded(storage));
    api_->try_get(path, {{"vmid", std::to_string(number_in(id))}}, [&](io::Json rows) {
      for (const io::Json row : rows.elements()) {
        const auto volume = std::ranges::find(details.volumes, row["volid"].text(), &Volume::id);
        if (volume != details.volumes.end() && volume->size == 0)
          volume->size = row["size"].integer_within(0, kLargestAmount);
      }
    });
  }
}

bool Inventory::is_silent(const std::string& node) const {
  // One call that fails may be down to its guest.
  const auto guests = unanswered_.find(node);
  return guests != unanswered_.end() && guests->second > 1;
}

bool Inventory::has_changed(const std::string& guest) {
  const auto known = records_.guest_details.find(guest);
  if (known == records_.guest_details.end()) return false;
  GuestDetails fresh = read_details(guest, records_.guests.at(guest), true);
  if (fresh.unreadable || fresh == known->second) return false;
  known->second = std::move(fresh);
  return true;
}

bool Inventory::examine(const std::vector<std::string>& guests) {
  std::vector<std::string> fresh;
  unanswered_.clear();
  bool processors = false;
  bool bridges = false;
  std::set<std::string> mapping_kinds;
  for (const std::string& id : guests) {
    const auto guest = records_.guests.find(id);
    if (guest == records_.guests.end() || guest->second.node.empty() || guest->second.hidden) continue;
    if (!records_.guest_details.contains(id)) {
      // A call to a node that does not answer takes half a minute to fail, so it is not made for every guest.
      const std::string& node = guest->second.node;
      const bool is_up = records_.nodes.contains(node) && records_.nodes.at(node).status != "offline";
      records_.guest_details[id] = is_up && !is_silent(node) ? read_details(id, guest->second, false)
                                                             : GuestDetails{.unreadable = true};
      fresh.push_back(id);
    }
    const GuestDetails& details = records_.guest_details[id];
    processors = processors || !runs_anywhere(details.cpu_type);
    bridges = bridges || !details.bridges.empty();
    if (!details.hook_script.empty())
      read_snippets(details.hook_script.substr(0, details.hook_script.find(':')));
    for (const std::string& name : details.mappings) {
      if (!records_.mappings.contains(name) && version_ >= 8)
        mapping_kinds.insert(name.substr(0, name.find('/')));
    }
  }
  for (const std::string& kind : mapping_kinds) read_mappings(kind);
  examine_nodes(processors, bridges);
  read_past_migrations(fresh);
  smooth(fresh);
  return !fresh.empty();
}

void Inventory::examine_all() {
  std::vector<std::string> guests;
  for (const auto& guest : records_.guests) guests.push_back(guest.first);
  examine(guests);
  examine_nodes(true, true);
}

void Inventory::read_past_migrations(const std::vector<std::string>& guests) {
  auto& known = records_.activity.past_migrations;
  for (const std::string& id : guests) {
    if (known.size() >= kEnoughMigrations || archives_read_.size() >= kMostArchives) return;
    const std::string& node = records_.guests.at(id).node;
    if (records_.guest_details.at(id).unreadable || !archives_read_.insert(node).second) continue;
    api_->try_get(node_path(node) + "/tasks", {{"typefilter", "qmigrate"}},
                  [&](io::Json tasks) { decode_tasks(tasks, archived_); });
    known.insert(archived_.past_migrations.begin(), archived_.past_migrations.end());
  }
}

void Inventory::read_mappings(const std::string& kind) {
  api_->try_get("/cluster/mapping/" + kind, {}, [&](io::Json rows) {
    for (const io::Json row : rows.elements()) {
      Mapping& mapping = records_.mappings[kind + "/" + row["id"].string()];
      mapping.moves_live = kind == "pci" && row["live-migration-capable"].flag();
      for (const io::Json entry : row["map"].elements())
        mapping.nodes.insert(properties(entry.text())["node"]);
    }
  });
}

void Inventory::read_snippets(const std::string& storage) {
  for (const auto& node : records_.nodes) {
    const StorageRecord* there = records_.storage(storage, node.first);
    if (node.second.status != "online" || there == nullptr || there->shared) continue;
    const auto [entry, is_new] = records_.node_details[node.first].snippets.try_emplace(storage);
    if (!is_new) continue;
    std::set<std::string>& snippets = entry->second;
    api_->try_get(fmt::format("{}/storage/{}/content", node_path(node.first), io::url_encoded(storage)),
                  {{"content", "snippets"}}, [&](io::Json rows) {
                    for (const io::Json row : rows.elements()) snippets.insert(row["volid"].string());
                  });
  }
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
        details.cpu_vendor = status["cpuinfo"]["vendor"].string();
        const std::vector<std::string> flags = words_in(status["cpuinfo"]["flags"].text(), " ");
        details.cpu_flags = {flags.begin(), flags.end()};
        details.major_version = major_in(status["pveversion"].text());
      });
    }
    if (!bridges || details.bridges) continue;
    api_->try_get(node_path(name) + "/network", {{"type", "any_bridge"}},
                  [&](io::Json rows) { details.bridges = decode_bridges(rows); });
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
