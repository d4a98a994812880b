#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/words.h"
#include "platforms/proxmox/records.h"

namespace evenkeel::proxmox {
namespace {

constexpr std::string_view kPinTag = "plb_pin_";

Reading rounded(const Use& use) { return {std::llround(1000 * use.cores), use.memory}; }

bool is_dormant(const GuestRecord& guest) { return guest.is_template || guest.status == "stopped"; }

/// The second and third spellings are those of ProxLB 1.0.
std::optional<RuleKind> group_kind(std::string_view tag) {
  if (tag.starts_with("plb_affinity") || tag.starts_with("plb_include_")) return RuleKind::kTogether;
  if (tag.starts_with("plb_anti_affinity") || tag.starts_with("plb_exclude_") ||
      tag.starts_with("plb_antiaffinity_")) {
    return RuleKind::kApart;
  }
  return std::nullopt;
}

std::vector<Protection> protections_of(const GuestRecord& guest) {
  std::vector<Protection> found;
  const auto never = [&](bool applies, const char* words) {
    if (applies) found.push_back({Guard::kNever, words});
  };
  const std::string& ha = guest.ha_state;
  never(guest.is_template, "template");
  never(!guest.lock.empty(), "locked");
  never(std::ranges::any_of(guest.tags, [](const auto& tag) { return tag.starts_with("plb_ignore"); }),
        "tagged plb_ignore");
  never(!ha.empty() && ha != "started" && ha != "stopped" && ha != "ignored", "HA is busy with it");
  never(guest.status != "running" && guest.status != "stopped", "neither running nor stopped");
  never(guest.memory == 0, "of unknown size");
  if (guest.status == "stopped") {
    found.push_back({Guard::kStopped, "stopped"});
  } else if (guest.container) {
    found.push_back({Guard::kDowntime, "container that restarts when moved"});
  }
  return found;
}

Node lower_node(const std::string& name, const NodeRecord& record) {
  Node node{.name = name, .labels = {{"node", name}}};
  node.capacity.add(record.millicores);
  node.capacity.add(record.memory);
  if (record.status != "online") node.power = record.status == "offline" ? Power::kOff : Power::kUnknown;
  if (record.ha_state == "maintenance") {
    node.closure = Closure{.reason = "in maintenance", .drains = true};
  } else if (record.ha_state == "fence" || record.ha_state == "gone" || record.ha_state == "unknown") {
    node.closure = Closure{.reason = "given up by HA"};
  }
  return node;
}

class Lowering {
 public:
  explicit Lowering(const Records& records) : records_(records) {}

  Cluster run() {
    cluster_.resources.add({"cpu", Unit::kMillicores, Fit::kNever, false});
    cluster_.resources.add({"memory", Unit::kBytes, Fit::kWhenPacking, true});
    for (const auto& [name, record] : records_.nodes) {
      cluster_.nodes.add(lower_node(name, record));
      own_use_.add(record.use);
    }
    cluster_.topologies.add(host_topology(cluster_.nodes.size()));
    std::int64_t elsewhere = 0;
    for (const auto& [id, guest] : records_.guests) {
      const auto node = cluster_.find_node(guest.node);
      if (node) add_guest(id, guest, *node);
      if (!node) ++elsewhere;
    }
    for (const NodeId node : own_use_.ids()) {
      if (const auto& use = own_use_[node]) cluster_.nodes[node].own_use = rounded(*use);
    }
    cluster_.gaps.emplace_back("local disks, passed-through devices, CPU models, bridges or HA rules");
    if (elsewhere > 0) {
      cluster_.gaps.push_back(
          fmt::format("the nodes of {}, which are left out", count_of(elsewhere, "guest")));
    }
    return std::move(cluster_);
  }

 private:
  void add_guest(const std::string& id, const GuestRecord& guest, NodeId node) {
    Profile profile{
        .protections = protections_of(guest), .dormant = is_dormant(guest), .keeps_identity = true};
    Workload workload{.name = id, .alias = guest.name, .node = node, .disk = guest.disk};
    if (!profile.dormant) {
      profile.requests = {{kCpu, guest.millicores}, {kMemory, guest.memory}};
    }
    if (!profile.dormant && guest.use) {
      workload.measured = rounded(*guest.use);
      // What is left is the host's own. Page sharing can make it negative.
      if (auto& own = own_use_[node]) *own = {own->cores - guest.use->cores, own->memory - guest.use->memory};
    }
    add_pins(guest, profile);
    add_groups(guest, profile);
    if (!guest.container && guest.millicores > 0) {
      const Amount needed = guest.millicores;
      profile.filters.push_back(filter(
          FilterKind::kHardware, "need for " + count_of(needed / 1000, "thread"),
          [&](const Node& host) { return host.capacity[kCpu] >= needed || host.capacity[kCpu] == 0; }));
    }
    workload.profile = cluster_.profiles.add(std::move(profile));
    cluster_.workloads.add(std::move(workload));
  }

  void add_pins(const GuestRecord& guest, Profile& profile) {
    std::vector<std::string> pins;
    for (const std::string& tag : guest.tags) {
      if (tag.starts_with(kPinTag)) pins.push_back(tag.substr(kPinTag.size()));
    }
    if (pins.empty()) return;
    profile.filters.push_back(
        filter(FilterKind::kPlacement, "pin to " + join(pins, " or "),
               [&](const Node& host) { return std::ranges::count(pins, lower_case(host.name)) > 0; }));
  }

  void add_groups(const GuestRecord& guest, Profile& profile) {
    for (const std::string& tag : guest.tags) {
      const auto kind = group_kind(tag);
      if (!kind) continue;
      const bool apart = kind == RuleKind::kApart;
      const auto [at, fresh] = rules_.try_emplace(tag);
      if (fresh) {
        at->second = cluster_.rules.add({.kind = *kind,
                                         .words = (apart ? "anti-affinity group " : "affinity group ") + tag,
                                         .listed = true,
                                         .yields_when_crowded = apart});
      }
      // A guest that is not running stays on the group's list without holding the others.
      profile.memberships.push_back({at->second, !profile.dormant, !profile.dormant});
    }
  }

  template <typename Passes>
  FilterId filter(FilterKind kind, const std::string& words, Passes passes) {
    const auto [at, fresh] = filters_.try_emplace(words);
    if (!fresh) return at->second;
    Filter made{kind, words};
    for (const Node& node : cluster_.nodes) made.allowed.add(passes(node));
    return at->second = cluster_.filters.add(std::move(made));
  }

  const Records& records_;
  Cluster cluster_{.platform = "Proxmox VE", .noun = "guest", .default_figure = Figure::kMeasured};
  Table<NodeId, std::optional<Use>> own_use_;
  std::map<std::string, RuleId> rules_;
  std::map<std::string, FilterId> filters_;
};

}  // namespace

Cluster lower(const Records& records) { return Lowering(records).run(); }

}  // namespace evenkeel::proxmox
