#include <algorithm>

#include "base/text.h"
#include "platforms/proxmox/lowering.h"

namespace evenkeel::proxmox {
namespace {

constexpr std::string_view kPinTag = "plb_pin_";

/// Returns the kind of group that a ProxLB tag asks for. The second and third spellings are those of ProxLB
/// 1.0.
std::optional<RuleKind> group_kind(std::string_view tag) {
  if (tag.starts_with("plb_affinity") || tag.starts_with("plb_include_")) return RuleKind::kTogether;
  if (tag.starts_with("plb_anti_affinity") || tag.starts_with("plb_exclude_") ||
      tag.starts_with("plb_antiaffinity_")) {
    return RuleKind::kApart;
  }
  return std::nullopt;
}

}  // namespace

void lower_tags(Lowering& lowering) {
  std::map<std::string, RuleId> rules;
  for (const WorkloadId id : lowering.guests.ids()) {
    Profile& profile = lowering.profile(id);
    std::vector<std::string> pins;
    for (const std::string& tag : lowering.guests[id]->tags) {
      if (tag.starts_with("plb_ignore")) lowering.protect(id, ProtectionKind::kNever, "tagged plb_ignore");
      if (tag.starts_with(kPinTag)) pins.push_back(tag.substr(kPinTag.size()));
      const auto kind = group_kind(tag);
      if (!kind) continue;
      const bool apart = kind == RuleKind::kApart;
      const auto [at, fresh] = rules.try_emplace(tag);
      if (fresh) {
        at->second =
            lowering.cluster.rules.add({.kind = *kind,
                                        .words = (apart ? "anti-affinity group " : "affinity group ") + tag,
                                        .listed = true,
                                        .yields_when_crowded = apart});
      }
      // A guest that is not running is listed with its group, but the rule neither binds nor counts it.
      profile.memberships.push_back({at->second, !profile.dormant, !profile.dormant});
    }
    if (pins.empty()) continue;
    profile.filters.push_back(lowering.filter(
        FilterKind::kPin, "pin to " + join(pins, " or "),
        [&](const Node& host) { return std::ranges::count(pins, lower_case(host.name)) > 0; }));
  }
}

}  // namespace evenkeel::proxmox
