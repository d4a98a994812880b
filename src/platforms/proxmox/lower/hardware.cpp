#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "platforms/proxmox/lowering.h"

namespace evenkeel::proxmox {
namespace {

const NodeDetails& details_of(const Records& records, const std::string& node) {
  static const NodeDetails unknown;
  const auto found = records.node_details.find(node);
  return found == records.node_details.end() ? unknown : found->second;
}

/// What the generic CPU types need beyond x86-64-v2, as /proc/cpuinfo spells it.
constexpr std::string_view kFlagsOfV3 = "aes avx avx2 bmi1 bmi2 f16c fma abm movbe xsave";
constexpr std::string_view kFlagsOfV4 = "avx512f avx512bw avx512cd avx512dq avx512vl";

/// Returns whether a word in /proc/cpuinfo describes the host's kernel or its power management, which no
/// guest sees. Such words come and go with kernel updates and firmware settings.
bool is_hosts_own_flag(std::string_view flag) {
  constexpr auto kOwn = std::to_array<std::string_view>(
      {"aperfmperf", "cpb", "cpuid", "cpuid_fault", "dtherm", "epb", "hw_pstate", "ibpb_exit_to_user", "ida",
       "invpcid_single", "nopl", "pln", "pti", "pts", "rapl", "rep_good", "tsc_known_freq", "xtopology"});
  return flag.starts_with("hwp") || std::ranges::count(kOwn, flag) > 0;
}

bool has_flags_of(const NodeDetails& target, const NodeDetails& source) {
  return std::ranges::all_of(source.cpu_flags, [&](const std::string& flag) {
    return target.cpu_flags.contains(flag) || is_hosts_own_flag(flag);
  });
}

void lower_processor(Lowering& lowering, WorkloadId id, const std::string& type) {
  const Records& records = lowering.records;
  if (runs_anywhere(type)) return;
  if (type == "x86-64-v3" || type == "x86-64-v4") {
    const std::vector<std::string> needed =
        words_in(fmt::format("{} {}", kFlagsOfV3, type.ends_with('4') ? kFlagsOfV4 : ""), " ");
    lowering.confine(id, "CPU type " + type, [&](const Node& host) {
      const std::set<std::string>& flags = details_of(records, host.name).cpu_flags;
      return std::ranges::all_of(needed, [&](const std::string& flag) { return flags.contains(flag); });
    });
    return;
  }
  const bool passes_through = type == "host" || type == "max";
  if (passes_through && !lowering.guests[id]->running()) return;
  // The API does not say what a named model needs, but a processor that can do all that the present one can
  // is sure to do. A guest that sees the processor itself also needs the same model.
  const std::string& home = lowering.guests[id]->node;
  const NodeDetails& own = details_of(records, home);
  const std::string words = fmt::format("CPU type {}, which needs the {} of {}", type,
                                        passes_through ? "processor" : "CPU flags", home);
  lowering.confine(id, words, [&](const Node& host) {
    const NodeDetails& other = details_of(records, host.name);
    // Older versions do not give the vendor, but the flags vmx and svm tell vendors apart too.
    const bool same_vendor =
        own.cpu_vendor == other.cpu_vendor || own.cpu_vendor.empty() || other.cpu_vendor.empty();
    const bool alike = passes_through ? own.cpu_model == other.cpu_model : same_vendor;
    return host.name == home || (!own.cpu_flags.empty() && alike && has_flags_of(other, own));
  });
}

/// A start fails where the script is missing, and a container has been shut down by then.
void lower_hook_script(Lowering& lowering, WorkloadId id, const std::string& script) {
  const std::string storage = script.substr(0, script.find(':'));
  const std::string& home = lowering.guests[id]->node;
  const auto has_it = [&](const std::string& node) {
    const StorageRecord* there = lowering.storage(storage, node);
    if (there == nullptr || there->shared) return there != nullptr && there->available;
    const auto& snippets = details_of(lowering.records, node).snippets;
    return snippets.contains(storage) && snippets.at(storage).contains(script);
  };
  if (has_it(home)) {
    lowering.confine(id, "need for hook script " + script,
                     [&](const Node& host) { return has_it(host.name); });
  } else {
    lowering.protect(id, ProtectionKind::kUnjudged,
                     "has a local hook script that cannot be looked for without Datastore.Allocate");
  }
}

void lower_architecture(Lowering& lowering, WorkloadId id) {
  const auto& nodes = lowering.records.nodes;
  const auto home = nodes.find(lowering.guests[id]->node);
  if (home == nodes.end() || home->second.status != "online") return;
  const std::string& own = home->second.architecture;
  lowering.confine(id, fmt::format("need for an {} processor", own.empty() ? "x86" : own),
                   [&](const Node& host) { return nodes.at(host.name).architecture == own; });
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

void lower_configuration(Lowering& lowering, WorkloadId id, const GuestDetails& details) {
  if (details.unreadable) lowering.protect(id, ProtectionKind::kNever, "its configuration cannot be read");
  for (const std::string& tie : details.ties) lowering.protect(id, ProtectionKind::kNever, tie);
  for (const std::string& tie : details.live_ties) {
    if (lowering.guests[id]->running())
      lowering.protect(id, ProtectionKind::kNever, tie + ", so it cannot move while it runs");
  }
  for (const std::string& mapping : details.mappings) lower_mapping(lowering, id, mapping);
  for (const std::string& bridge : details.bridges) lower_bridge(lowering, id, bridge);
  if (!details.hook_script.empty()) lower_hook_script(lowering, id, details.hook_script);
  lower_processor(lowering, id, details.cpu_type);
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
    const GuestDetails* details = lowering.details(id);
    const Amount threads = details == nullptr ? 0 : std::min(details->threads, kLargestAmount / 1000);
    if (const Amount needed = std::max(guest.millicores, 1000 * threads); !guest.container && needed > 0) {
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
    lower_architecture(lowering, id);
    if (details != nullptr) lower_configuration(lowering, id, *details);
  }
}

}  // namespace evenkeel::proxmox
