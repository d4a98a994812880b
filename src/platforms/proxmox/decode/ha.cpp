#include "base/text.h"
#include "platforms/proxmox/decode.h"

namespace evenkeel::proxmox {
namespace {

bool flag_or(io::Json value, bool fallback) { return value.present() ? value.flag() : fallback; }

std::map<std::string, std::int64_t> priorities_in(io::Json nodes) {
  std::map<std::string, std::int64_t> priorities;
  for (const std::string& entry : words_in(nodes.text(), ",; ")) {
    const std::size_t colon = entry.find(':');
    priorities[entry.substr(0, colon)] = colon == std::string::npos ? 0 : number_in(entry);
  }
  return priorities;
}

bool has_errors(io::Json errors) {
  if (errors.is_object()) return !errors.members().empty();
  return errors.is_array() ? !errors.elements().empty() : !errors.text().empty();
}

}  // namespace

void decode_ha_status(io::Json rows, HaRecords& ha) {
  for (const io::Json row : rows.elements()) {
    const std::string_view type = row["type"].text();
    if (type == "master") ha.master = row["node"].string();
    if (type == "fencing") ha.disarmed = row["armed-state"].text().starts_with("disarm");
    if (type == "lrm" && row["status"].text().find("maintenance mode") != std::string_view::npos) {
      ha.in_maintenance.insert(row["node"].string());
    }
  }
}

std::map<std::int64_t, std::string> decode_ha_resources(io::Json rows, HaRecords& ha) {
  std::map<std::int64_t, std::string> groups;
  for (const io::Json row : rows.elements()) {
    if (row["state"].text() == "ignored") continue;
    const std::int64_t number = number_in(row.required("sid").text());
    ha.guests[number] = {.failback = flag_or(row["failback"], true),
                         .auto_rebalance = flag_or(row["auto-rebalance"], true)};
    if (!row["group"].text().empty()) groups[number] = row["group"].string();
  }
  return groups;
}

void decode_ha_groups(io::Json rows, const std::map<std::int64_t, std::string>& groups, HaRecords& ha) {
  for (const io::Json row : rows.elements()) {
    const HaNodes nodes{"HA group " + row["group"].string(), priorities_in(row["nodes"]),
                        row["restricted"].flag()};
    for (const auto& [number, group] : groups) {
      if (group != row["group"].text()) continue;
      ha.guests[number].nodes = nodes;
      ha.guests[number].failback = !row["nofailback"].flag();
    }
  }
}

void decode_ha_rules(io::Json rows, HaRecords& ha) {
  for (const io::Json row : rows.elements()) {
    if (row["disable"].flag() || has_errors(row["errors"])) continue;
    std::vector<std::int64_t> members;
    for (const std::string& resource : words_in(row["resources"].text(), ",; ")) {
      if (ha.guests.contains(number_in(resource))) members.push_back(number_in(resource));
    }
    const std::string name = "HA rule " + row["rule"].string();
    const bool negative = row["affinity"].text() == "negative";
    if (row["type"].text() == "resource-affinity") {
      ha.affinities.push_back({name, !negative, std::move(members)});
      continue;
    }
    // A rule of an unknown type is taken to allow no node, which keeps its guests where they are.
    const bool known = row["type"].text() == "node-affinity";
    for (const std::int64_t number : members) {
      ha.guests[number].nodes =
          known ? HaNodes{name, priorities_in(row["nodes"]), row["strict"].flag(), negative}
                : HaNodes{.words = name + " of an unknown type", .strict = true};
    }
  }
}

void decode_options(io::Json options, HaRecords& ha) {
  const io::Json crs = options["crs"];
  if (crs.is_object()) {
    ha.balances = crs["ha-auto-rebalance"].flag() && crs["ha"].present() && crs["ha"].text() != "basic";
  } else {
    auto parts = properties(crs.text());
    ha.balances = parts["ha-auto-rebalance"] == "1" && !parts["ha"].empty() && parts["ha"] != "basic";
  }
}

}  // namespace evenkeel::proxmox
