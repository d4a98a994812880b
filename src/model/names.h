#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "model/cluster.h"
#include "model/history.h"
#include "model/insight.h"
#include "model/outcome.h"
#include "model/plan.h"
#include "model/policy.h"

/// How enumerators are spelt in flags and saved files. Each list is in its enum's order. Users type and store
/// these words, so none may change.
namespace evenkeel {

template <typename... Words>
constexpr auto spelt(Words... words) {
  return std::array<std::string_view, sizeof...(Words)>{words...};
}

constexpr auto names(Goal /*tag*/) { return spelt("mend", "balance", "pack"); }
constexpr auto names(Figure /*tag*/) { return spelt("requests", "actual"); }
constexpr auto names(Survive /*tag*/) { return spelt("none", "node"); }
constexpr auto names(Unit /*tag*/) { return spelt("millicores", "bytes", "count"); }
constexpr auto names(Fit /*tag*/) { return spelt("always", "when-packing", "never"); }
constexpr auto names(Power /*tag*/) { return spelt("on", "off", "unknown", "booting", "stopping"); }
constexpr auto names(Shrink /*tag*/) { return spelt("wait", "move"); }
constexpr auto names(Order /*tag*/) { return spelt("count", "load", "label"); }
constexpr auto names(FilterKind /*tag*/) { return spelt("placement", "taint", "hardware", "pin"); }
constexpr auto names(HouseRuleKind /*tag*/) { return spelt("apart", "together", "pin", "ignore", "allow"); }
constexpr auto names(Match /*tag*/) {
  return spelt("in", "not-in", "exists", "absent", "above", "below", "never");
}
constexpr auto names(RuleKind /*tag*/) { return spelt("apart", "near", "spread", "together"); }
constexpr auto names(ActionKind /*tag*/) {
  return spelt("move", "close", "open", "power-on", "power-off", "grow", "evict", "start");
}
constexpr auto names(Verdict /*tag*/) { return spelt("approved", "rejected"); }
constexpr auto names(Health /*tag*/) { return spelt("ok", "warning", "broken"); }
constexpr auto names(Outcome /*tag*/) {
  return spelt("under-way", "done", "missed", "failed", "overtaken", "cancelled", "interrupted");
}
constexpr auto names(Obstacle /*tag*/) {
  return spelt("closed", "other-pool", "filter", "capacity", "rule", "max-load");
}
constexpr auto names(Mend /*tag*/) {
  return spelt("placement", "apart", "together", "taints", "spread", "pod-affinity");
}
constexpr auto names(ProtectionKind /*tag*/) {
  return spelt("never", "unjudged", "rooted", "drain-only", "downtime", "stateful", "local-storage", "jobs",
               "system-critical", "stopped", "scratch");
}

template <typename Enum>
[[nodiscard]] constexpr std::string_view name_of(Enum value) {
  return names(Enum{}).at(index(value));
}

/// The enumerator that is spelt exactly so, or nothing.
template <typename Enum>
[[nodiscard]] constexpr std::optional<Enum> named(std::string_view name) {
  const auto all = names(Enum{});
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all.at(i) == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace evenkeel
