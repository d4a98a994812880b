#include "platforms/nomad/inventory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "platforms/nomad/lowering.h"

namespace evenkeel::nomad {
namespace {

Amount rounded(io::Json number) {
  return std::llround(
      std::clamp(number.present() ? number.number() : 0, 0.0, static_cast<double>(kLargestAmount)));
}

}  // namespace

std::string node_path(const std::string& id) { return "node/" + io::url_encoded(id); }

std::string allocation_path(const std::string& id) { return "allocation/" + io::url_encoded(id); }

std::map<std::string, NodeRecord> Inventory::read_nodes() {
  std::map<std::string, std::int64_t> indexes;
  api_.list("nodes",
            [&](io::Json node) { indexes[node.required("ID").string()] = node["ModifyIndex"].integer(); });
  std::erase_if(nodes_, [&](const auto& known) {
    return !indexes.contains(known.first) || indexes[known.first] != known.second.modify_index;
  });
  for (const std::string& id : indexes | std::views::keys) {
    if (!nodes_.contains(id)) api_.get(node_path(id), [&](io::Json node) { nodes_[id] = decode_node(node); });
  }
  return nodes_;
}

Records Inventory::read() {
  Records records;
  // Work that is placed between the two lists then counts as waiting too, rather than as neither.
  std::map<JobKey, std::int64_t> indexes;
  api_.list("jobs?namespace=*", [&](io::Json job) {
    if (job["Status"].text() != "dead") indexes[key_of(job)] = job["JobModifyIndex"].integer();
    decode_summary(job["JobSummary"], records);
  });
  const std::string filter = io::url_encoded(R"(ClientStatus == "running" or ClientStatus == "pending")");
  api_.list("allocations?namespace=*&resources=true&task_states=false&filter=" + filter,
            [&](io::Json allocation) { decode_object(allocation, records); });
  for (const AllocationRecord& allocation : records.allocations | std::views::values)
    indexes.try_emplace(allocation.job, -1);
  std::erase_if(jobs_, [&](const auto& known) {
    return !indexes.contains(known.first) || indexes[known.first] != known.second.modify_index;
  });
  for (const JobKey& key : indexes | std::views::keys) {
    if (jobs_.contains(key)) continue;
    api_.get(fmt::format("job/{}?namespace={}", io::url_encoded(key.second), io::url_encoded(key.first)),
             [&](io::Json job) { jobs_[key] = decode_job(job); });
  }
  records.jobs = jobs_;
  records.nodes = read_nodes();
  return records;
}

Readings Inventory::read_usage(const Records& records) {
  Readings readings;
  const auto ask = [&](const std::string& path, const std::function<void(io::Json)>& read) {
    try {
      api_.get(path, read);
    } catch (const Outage&) {  // NOLINT(bugprone-empty-catch)
      // The server passes the request on to the client, which may be out of reach by itself.
    }
  };
  std::set<std::string> measured;
  for (const auto& [name, node] : nodes_by_name(records)) {
    if (node->status != "ready") continue;
    ask("client/stats?node_id=" + io::url_encoded(node->id), [&](io::Json stats) {
      readings.nodes[name] = {rounded(stats["CPUTicksConsumed"]), rounded(stats["Memory"]["Used"])};
      measured.insert(node->id);
    });
  }
  for (const auto& [name, allocation] : allocations_by_name(records)) {
    if (allocation->client_status != "running" || !measured.contains(allocation->node_id)) continue;
    ask("client/" + allocation_path(allocation->id) + "/stats", [&](io::Json stats) {
      const io::Json memory = stats["ResourceUsage"]["MemoryStats"];
      // Under cgroups v2 there is no RSS, and before its first sample a client has no time.
      const Amount bytes = rounded(memory["RSS"]) > 0 ? rounded(memory["RSS"]) : rounded(memory["Usage"]);
      if (stats["Timestamp"].integer() > 0)
        readings.workloads[name] = {rounded(stats["ResourceUsage"]["CpuStats"]["TotalTicks"]), bytes};
    });
  }
  return readings;
}

bool Inventory::sees_any_namespace() {
  return api_.send("GET", "allocations?namespace=evenkeel-no-such-namespace").status != io::http::kForbidden;
}

}  // namespace evenkeel::nomad
