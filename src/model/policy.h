#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/house_rules.h"
#include "model/power.h"

/// The goals and limits of a plan, as flags and the configuration give them. They name no platform.
namespace evenkeel {

/// A policy that makes no sense, by itself or for this cluster. The message gives the remedy.
class PolicyError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A load or a difference between loads, in millionths of a node's capacity.
using Share = std::int64_t;
inline constexpr Share kPoint = 10'000;
inline constexpr Share kFull = 100 * kPoint;

enum class Goal : std::uint8_t { kMend, kBalance, kPack };
enum class Mend : std::uint8_t { kPlacement, kApart, kTogether, kTaints, kSpread, kPodAffinity };
enum class Survive : std::uint8_t { kNone, kNode };

/// What the operator asks of a plan.
struct Policy {
  /// An unset goal means balance, but only mend on nodes that an autoscaler manages.
  std::optional<Goal> goal;
  std::vector<Mend> mend{Mend::kPlacement, Mend::kApart, Mend::kTogether};
  std::vector<std::string> resources{"cpu", "memory"};
  /// An unset figure means the platform's default.
  std::optional<Figure> usage;
  /// The next four are the flags of the same names.
  Share threshold = 10 * kPoint;
  Share min_load = 0;
  Share max_load = 90 * kPoint;
  std::int64_t max_moves = 25;
  std::vector<std::string> drain;
  /// Nothing moves but for the drain, which then also takes jobs and system-critical work, as `kubectl drain`
  /// does. Only the command `drain` sets this, and no plan file can.
  bool only_drains = false;
  std::vector<std::string> open;
  std::string relieve;
  std::string selector;
  std::string group_by;
  std::vector<ProtectionKind> allow;
  Survive survive = Survive::kNone;
  /// What fails at once: so many nodes, or all those with one value of this label.
  std::int64_t survive_count = 1;
  std::string survive_label;
  /// The next three shape how a cluster is observed. With `surge`, a replacement starts before the
  /// workload that it replaces stops.
  bool surge = false;
  /// Seconds for which a workload that has moved stays put.
  std::int64_t cooldown = 0;
  HouseRules house;
  std::vector<PowerPool> pools;
  /// If set, a pool closes and stops no nodes but these, since nobody has approved of more.
  struct Approved {
    std::vector<std::string> closing;
    std::vector<std::string> stopping;

    bool operator==(const Approved&) const = default;
  };
  std::optional<Approved> approved;
  /// The operator has named the nodes to switch, so the pools' sizes, floors and timers give way. Only
  /// `power on` and `power off` set this, and no plan file can.
  bool overrides_pools = false;
  /// Where the daemon has cut the policy down for a while, these say why and until when: why the goal is not
  /// balance, and why `max_moves` is lower than was asked for. Each is a clause, and only shapes messages.
  std::string balance_waits;
  std::string moves_wait;

  /// The search's length, in percent of the default.
  std::int64_t effort = 100;
  std::uint64_t seed = 1;

  [[nodiscard]] bool mends(Mend kind) const {
    return relieve.empty() && std::ranges::find(mend, kind) != mend.end();
  }
  /// Scratch space is local storage too, so allowing that allows both.
  [[nodiscard]] bool allows(ProtectionKind kind) const {
    return std::ranges::count(allow, kind) > 0 ||
           (kind == ProtectionKind::kScratch && allows(ProtectionKind::kLocalStorage));
  }
  /// Why a plan that has used all its moves makes no more, as a clause.
  [[nodiscard]] std::string out_of_moves() const {
    return moves_wait.empty() ? "no move is left under --max-moves" : moves_wait;
  }
  bool operator==(const Policy&) const = default;
};

/// The `--mend` word that covers a kind of rule.
[[nodiscard]] constexpr Mend mend_for(RuleKind kind) {
  switch (kind) {
    case RuleKind::kApart:
      return Mend::kApart;
    case RuleKind::kNear:
      return Mend::kPodAffinity;
    case RuleKind::kSpread:
      return Mend::kSpread;
    case RuleKind::kTogether:
      break;
  }
  return Mend::kTogether;
}

[[nodiscard]] constexpr Mend mend_for(FilterKind kind) {
  return kind == FilterKind::kTaint ? Mend::kTaints : Mend::kPlacement;
}

}  // namespace evenkeel
