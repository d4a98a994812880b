#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "platforms/proxmox/lowering.h"

namespace evenkeel::proxmox {
namespace {

const NodeDetails& details_of(const Records& records, const std::string& node) {
  static const NodeDetails unknown;
  const auto found = records.node_details.find(node);
  return found == records.node_details.end() ? unknown : found->second;
}

void lower_processor(Lowering& lowering, WorkloadId id, const std::string& type) {
  const Records& records = lowering.records;
  if (runs_anywhere(type)) return;
  if (type == "x86-64-v3" || type == "x86-64-v4") {
    const std::string flag = type.ends_with('3') ? "avx2" : "avx512f";
    lowering.confine(id, "CPU type " + type, [&](const Node& host) {
      return std::ranges::count(words_in(details_of(records, host.name).cpu_flags, " "), flag) > 0;
    });
    return;
  }
  // The API does not say what a named CPU model needs, so only a host with the same processor as the present
  // one is sure to do.
  const std::string& home = lowering.guests[id]->node;
  const NodeDetails& own = details_of(records, home);
  lowering.confine(
      id, fmt::format("CPU type {}, which needs the processor of {}", type, home), [&](const Node& host) {
        const NodeDetails& other = details_of(records, host.name);
        return host.name == home || (!own.cpu_model.empty() && other.cpu_model == own.cpu_model &&
                                     other.cpu_flags == own.cpu_flags);
      });
}

void lower_mapping(Lowering& lowering, WorkloadId id, const std::string& name) {
  const auto mapping = lowering.records.mappings.find(name);
  if (mapping == lowering.records.mappings.end()) {
    lowering.protect(id, ProtectionKind::kUnjudged,
                     "has a mapping that cannot be read without Mapping.Audit");
  } else if (lowering.guests[id]->running() && !mapping->second.moves_live) {
    lowering.protect(id, ProtectionKind::kNever,
                     "has a mapped device or folder that cannot move while it runs");
  } else {
    lowering.confine(id, "mapping " + name,
                     [&](const Node& host) { return mapping->second.nodes.contains(host.name); });
  }
}

void lower_bridge(Lowering& lowering, WorkloadId id, const std::string& bridge) {
  // If a node's bridges are unknown, a VM may try it, since its migration would fail before it has left. A
  // container may not, since it is shut down by then.
  const bool careful = lowering.guests[id]->container;
  lowering.confine(id, fmt::format("need for bridge {}{}", bridge, careful ? " in a container" : ""),
                   [&](const Node& host) {
                     const auto& bridges = details_of(lowering.records, host.name).bridges;
                     return bridges && !bridges->empty() ? bridges->contains(bridge) : !careful;
                   });
}

}  // namespace

bool runs_anywhere(std::string_view cpu_type) {
  return cpu_type.empty() || cpu_type.starts_with("kvm") || cpu_type.starts_with("qemu") ||
         cpu_type.starts_with("x86-64-v2");
}

void lower_hardware(Lowering& lowering) {
  for (const WorkloadId id : lowering.guests.ids()) {
    const GuestRecord& guest = *lowering.guests[id];
    const bool moves_live = guest.running() && !guest.container;
    if (const Amount needed = guest.millicores; !guest.container && needed > 0) {
      lowering.confine(id, "need for " + count_of(needed / 1000, "thread"), [&](const Node& host) {
        return host.capacity[kCpu] >= needed || host.capacity[kCpu] == 0;
      });
    }
    if (const int major = details_of(lowering.records, guest.node).major_version; moves_live && major > 0) {
      lowering.confine(id, fmt::format("need for Proxmox VE {} or later", major), [&](const Node& host) {
        const int other = details_of(lowering.records, host.name).major_version;
        return other == 0 || other >= major;
      });
    }
    const GuestDetails* details = lowering.details(id);
    if (details == nullptr) continue;
    for (const std::string& tie : details->ties) lowering.protect(id, ProtectionKind::kNever, tie);
    for (const std::string& tie : details->live_ties) {
      if (guest.running())
        lowering.protect(id, ProtectionKind::kNever, tie + ", so it cannot move while it runs");
    }
    for (const std::string& mapping : details->mappings) lower_mapping(lowering, id, mapping);
    for (const std::string& bridge : details->bridges) lower_bridge(lowering, id, bridge);
    if (moves_live) lower_processor(lowering, id, details->cpu_type);
  }
}

}  // namespace evenkeel::proxmox
