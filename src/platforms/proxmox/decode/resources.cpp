#include "platforms/proxmox/decode.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace evenkeel::proxmox {
namespace {

Amount bytes(io::Json value) { return value.integer_within(0, kLargestAmount); }

double modest_number(io::Json value) {
  constexpr double kLargest = 100'000;
  const double number = value.number();
  if (number < 0 || number > kLargest) value.fail(fmt::format("must be from 0 to {}", kLargest));
  return number;
}

Amount millicores(io::Json row) { return std::llround(1000 * modest_number(row["maxcpu"])); }

/// A container's figure is a difference of counters that begin again when it restarts, so for one round it
/// can be far below zero. A VM's own threads can take it somewhat above one.
bool has_sound_cpu(io::Json row) {
  constexpr double kHighest = 16;
  return row["cpu"].number() >= 0 && row["cpu"].number() <= kHighest;
}

std::optional<Use> use_of(io::Json row) {
  // A guest's `mem` is its own view; `memhost` is what a move frees.
  const Amount on_host = bytes(row["memhost"]);
  if (!row["cpu"].present() || (on_host == 0 && !row["mem"].present())) return std::nullopt;
  return Use{has_sound_cpu(row) ? row["cpu"].number() * modest_number(row["maxcpu"]) : 0,
             on_host > 0 ? on_host : bytes(row["mem"])};
}

std::vector<std::string> split_tags(std::string_view text) {
  std::vector<std::string> tags = words_in(lower_case(text), ";, \t\r\n");
  std::ranges::sort(tags);
  tags.erase(std::ranges::unique(tags).begin(), tags.end());
  return tags;
}

template <typename Record>
void store(std::map<std::string, Record>& table, const std::string& key, const Record& record) {
  if (table.try_emplace(key, record).first->second != record) {
    throw InputError("it appears twice, with different content");
  }
}

void add_node(io::Json row, Records& records) {
  if (row["online"].present() && !row["status"].present()) {
    records.nodes.try_emplace(
        row.required("name").string(),
        NodeRecord{.status = row["online"].flag() ? "online" : "offline", .sketchy = true});
    return;
  }
  if (const auto known = records.nodes.find(row["node"].string());
      known != records.nodes.end() && known->second.sketchy)
    records.nodes.erase(known);
  store(records.nodes, row.required("node").string(),
        NodeRecord{.status = row.required("status").string(),
                   .ha_state = row["hastate"].string(),
                   .millicores = millicores(row),
                   .memory = bytes(row["maxmem"]),
                   .use = has_sound_cpu(row) ? use_of(row) : std::nullopt,
                   .architecture = row["host-arch"].text() == "x86_64" ? "" : row["host-arch"].string(),
                   .uptime = row["uptime"].integer()});
}

void add_guest(io::Json row, Records& records) {
  const std::string_view type = row["type"].text();
  const std::string id =
      row["id"].present() ? row["id"].string() : fmt::format("{}/{}", type, row.required("vmid").integer());
  store(records.guests, id,
        GuestRecord{.name = row["name"].string(),
                    .node = row.required("node").string(),
                    .status = row.required("status").string(),
                    .ha_state = row["hastate"].string(),
                    .lock = row["lock"].string(),
                    .pool = row["pool"].string(),
                    .tags = split_tags(row["tags"].text()),
                    .millicores = millicores(row),
                    .memory = bytes(row["maxmem"]),
                    .disk = bytes(row["maxdisk"]),
                    .use = use_of(row),
                    .container = type == "lxc",
                    .is_template = row["template"].flag(),
                    .reports_own_view = type == "qemu" && bytes(row["memhost"]) == 0,
                    .lacks_cpu_reading = !has_sound_cpu(row)});
}

void add_storage(io::Json row, Records& records) {
  const std::string_view content = row["content"].text();
  const bool vms = content.find("images") != std::string_view::npos;
  const bool containers = content.find("rootdir") != std::string_view::npos;
  if (!row["storage"].present() || !row["node"].present()) return;
  store(records.storages[row["storage"].string()], row["node"].string(),
        StorageRecord{.type = row["plugintype"].string(),
                      .shared = row["shared"].flag(),
                      .available = row["status"].text() == "available",
                      .holds_guests = vms || containers,
                      .size = std::clamp<Amount>(row["maxdisk"].integer(), 0, kLargestAmount),
                      .used = std::clamp<Amount>(row["disk"].integer(), 0, kLargestAmount),
                      .holds_vms = vms,
                      .holds_containers = containers});
}

}  // namespace

bool is_resource_row(io::Json value) {
  return value["type"].present() && (value["id"].present() || value["node"].present());
}

void decode(io::Json row, Records& records) {
  const std::string_view type = row.required("type").text();
  try {
    if (type == "node") {
      add_node(row, records);
    } else if (type == "qemu" || type == "lxc") {
      add_guest(row, records);
    } else if (type == "cluster") {
      records.name = row["name"].string();
      records.quorate = row["quorate"].flag();
    } else if (type == "storage" && !row["vmid"].present()) {
      add_storage(row, records);
    } else if (row["vmid"].present() || row["id"].text().starts_with("node/")) {
      row["type"].fail(fmt::format("must be node, qemu or lxc here, not \"{}\"", type));
    }
  } catch (const io::JsonError& error) {
    throw io::JsonError(fmt::format("{}: {}", row["id"].present() ? row["id"].text() : type, error.what()),
                        error.lines_down);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", row["id"].present() ? row["id"].text() : type, error.what()));
  }
}

void decode_live(io::Json row, Records& records) {
  try {
    decode(row, records);
  } catch (const InputError& error) {
    const std::string node = row["node"].string();
    if (row["vmid"].present()) {
      // A guest that might be anywhere would make every node look emptier than it is.
      if (node.empty()) throw;
      records.guests[row.required("id").string()] = {
          .node = node, .status = "unknown", .container = row["type"].text() == "lxc"};
    } else if (row["type"].text() == "node") {
      if (node.empty()) throw;
      records.nodes[node] = {.status = "unknown"};
    }
    records.notes.push_back(fmt::format("The API's row for {}. It is left alone.", error.what()));
  }
}

}  // namespace evenkeel::proxmox
