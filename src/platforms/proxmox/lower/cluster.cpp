#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/house_rules.h"
#include "platforms/proxmox/lowering.h"

namespace evenkeel::proxmox {
namespace {

Reading rounded(const Use& use) { return {std::llround(1000 * use.cores), use.memory}; }

std::vector<Protection> protections_of(const GuestRecord& guest) {
  std::vector<Protection> found;
  const auto never = [&](bool applies, const char* words) {
    if (applies) found.push_back({ProtectionKind::kNever, words});
  };
  const std::string& ha = guest.ha_state;
  never(guest.hidden, "hidden from this account, which needs VM.Audit on it");
  never(guest.is_template, "template");
  never(!guest.lock.empty(), "locked");
  never(!ha.empty() && ha != "started" && ha != "stopped" && ha != "ignored", "HA is busy with it");
  never(!guest.running() && guest.status != "stopped", "neither running nor stopped");
  never(guest.memory == 0, "of unknown size");
  if (guest.lacks_cpu_reading && guest.running())
    found.push_back({ProtectionKind::kDrainOnly, "without a CPU reading for the moment"});
  if (guest.status == "stopped") {
    found.push_back({ProtectionKind::kStopped, "stopped"});
  } else if (guest.container) {
    found.push_back({ProtectionKind::kDowntime, "container that restarts when moved"});
  }
  return found;
}

Labels labels_of(const GuestRecord& guest) {
  Labels labels{{"type", guest.container ? "ct" : "vm"}, {"status", guest.status}};
  if (!guest.pool.empty()) labels.emplace_back(kPoolLabel, guest.pool);
  for (const std::string& tag : guest.tags) labels.emplace_back(std::string(kTagPrefix) + tag, "");
  std::ranges::sort(labels);
  return labels;
}

Node lower_node(const std::string& name, const NodeRecord& record, const Records& records) {
  Node node{.name = name, .labels = {{"node", name}}};
  node.capacity.add(record.millicores);
  node.capacity.add(record.memory);
  if (record.status != "online") node.power = record.status == "offline" ? Power::kOff : Power::kUnknown;
  if (record.ha_state == "maintenance" || records.ha.in_maintenance.contains(name)) {
    node.closure = Closure{.reason = "in maintenance", .drains = true};
  } else if (const auto ours = records.closures.find(name); ours != records.closures.end()) {
    node.closure = our_closure(ours->second);
  } else if (record.ha_state == "fence" || record.ha_state == "gone" || record.ha_state == "unknown") {
    node.closure = Closure{.reason = "given up by HA"};
  }
  return node;
}

void lower_guests(Lowering& lowering) {
  Cluster& cluster = lowering.cluster;
  Table<NodeId, std::optional<Use>> own_use;
  for (const auto& entry : lowering.records.nodes) own_use.add(entry.second.use);
  std::int64_t elsewhere = 0;
  for (const auto& [id, guest] : lowering.records.guests) {
    const auto node = cluster.find_node(guest.node);
    if (!node && (id != NewWorkload::kName || cluster.nodes.empty())) {
      ++elsewhere;
      continue;
    }
    Profile profile{.protections = protections_of(guest),
                    .labels = labels_of(guest),
                    .dormant = guest.is_template || guest.status == "stopped",
                    .keeps_identity = true};
    Workload workload{.name = id, .node = node, .disk = guest.disk};
    if (!guest.name.empty()) cluster.aliases.emplace(id, guest.name);
    if (!profile.dormant) profile.requests = {{kCpu, guest.millicores}, {kMemory, guest.memory}};
    if (!profile.dormant && guest.use) {
      workload.measured = rounded(*guest.use);
      // What is left after the guests is the host's own use. Page sharing can make it negative.
      if (auto& own = own_use[node.value_or(NodeId{})]; node && own)
        *own = {own->cores - guest.use->cores, own->memory - guest.use->memory};
    }
    workload.profile = cluster.profiles.add(std::move(profile));
    cluster.workloads.add(std::move(workload));
    lowering.guests.add(&guest);
  }
  for (const NodeId node : own_use.ids()) {
    if (const auto& use = own_use[node]) cluster.nodes[node].own_use = rounded(*use);
  }
  if (elsewhere > 0)
    cluster.gaps.push_back(fmt::format("the nodes of {}, which are left out", count_of(elsewhere, "guest")));
}

void lower_what_keeps_nodes_on(Lowering& lowering) {
  const Records& records = lowering.records;
  Cluster& cluster = lowering.cluster;
  const auto holds = [&](const std::string& node, std::string_view what) {
    if (const auto id = cluster.find_node(node))
      cluster.nodes[*id].holds_data = fmt::format("it has {}, and also-stop does not name it", what);
  };
  for (const GuestRecord* guest : lowering.guests) {
    if (guest->is_template || guest->status == "stopped") holds(guest->node, "stopped guests or templates");
  }
  for (const auto& jobs : records.replication_jobs) {
    for (const auto& job : jobs.second) holds(job.first, "replicas");
  }
  for (Node& node : cluster.nodes) {
    if (records.activity.backups.contains(node.name)) node.vital = "a backup is running on it";
    if (records.ceph_hosts.contains(node.name)) {
      holds(node.name, "Ceph daemons");
      if (!records.ceph_objection.empty()) node.vital = records.ceph_objection;
    }
    if (!records.hidden_work.empty()) node.vital = records.hidden_work;
  }
  for (const auto& [node, votes] : records.votes) {
    if (const auto id = cluster.find_node(node)) cluster.nodes[*id].votes = votes;
  }
  cluster.spare_votes = records.spare_votes;
}

}  // namespace

void add_new_workload(const NewWorkload& new_workload, Records& records) {
  GuestRecord guest{
      .status = "running", .millicores = new_workload.millicores, .memory = new_workload.memory};
  for (const std::string& tag : new_workload.tags) {
    if (tag.starts_with("pool=")) {
      guest.pool = tag.substr(tag.find('=') + 1);
    } else if (std::ranges::count(guest.tags, lower_case(tag)) == 0) {
      guest.tags.push_back(lower_case(tag));
    }
  }
  // vCPUs are overcommitted as a rule, so counting each as busy would refuse every large guest.
  guest.use = Use{0, new_workload.memory};
  records.guests[std::string(NewWorkload::kName)] = std::move(guest);
}

Cluster lower(const Records& records, const Interest& interest) {
  Lowering lowering{records,
                    interest,
                    {.name = records.name,
                     .platform = "Proxmox VE",
                     .noun = "guest",
                     .default_figure = Figure::kMeasured,
                     .notes = records.notes}};
  Cluster& cluster = lowering.cluster;
  if (!records.quorate) cluster.notes.emplace_back("The cluster has no quorum, so nothing can be applied.");
  if (records.live) {
    cluster.identity = identity_of(records.name);
  } else {
    cluster.gaps.emplace_back("local disks, passed-through devices, CPU models, bridges or HA rules");
  }
  cluster.resources.add({"cpu", Unit::kMillicores, Fit::kNever, false});
  cluster.resources.add({"memory", Unit::kBytes, Fit::kWhenPacking, true});
  for (const auto& [name, record] : records.nodes) cluster.nodes.add(lower_node(name, record, records));
  cluster.topologies.add(host_topology(cluster.nodes.size()));
  lower_guests(lowering);
  for (const auto step :
       {lower_memory, lower_starts, lower_tags, lower_ha, lower_hardware, lower_storage, lower_move_costs,
        lower_backups, lower_other_loads, lower_what_keeps_nodes_on, lower_failover})
    step(lowering);
  return std::move(lowering.cluster);
}

}  // namespace evenkeel::proxmox
