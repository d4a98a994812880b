#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/cluster.h"

/// What must outlast a run, in the notes of a platform's StateStore. Times are in Unix seconds.
namespace evenkeel::power {

/// By node. Only the run that holds the lock writes it.
inline constexpr std::string_view kStates = "power";
/// By pool: the size that it has been asked to reach, and until when that is believed.
inline constexpr std::string_view kGrowths = "growth";
/// By node, when opening it last failed.
inline constexpr std::string_view kFailedOpenings = "unopened";
/// These three are orders from people, and need no lock. The first two are by node.
inline constexpr std::string_view kDisabled = "disabled";
inline constexpr std::string_view kResets = "reset";
inline constexpr std::string_view kReservations = "reserved";

struct NodeMemory {
  /// What we last did or saw. kUnknown after a boot that failed.
  Power power = Power::kOn;
  std::int64_t since = 0;
  /// Zero while it has work.
  std::int64_t idle_since = 0;
  /// Transitions that have failed in a row, and when the last one did.
  std::int64_t failures = 0;
  std::int64_t failed_at = 0;
  /// Someone else has switched it on.
  bool by_hand = false;
  /// It was told to shut down, and had not when we gave up. It may yet.
  bool may_go_off = false;
  /// Its size, which some platforms forget while it is off.
  Reading size{};
  /// Its boot id from before it was last woken.
  std::string old_boot_id;

  [[nodiscard]] static NodeMemory parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  bool operator==(const NodeMemory&) const = default;
};

/// Capacity that counts as waiting work until it expires.
struct Reservation {
  std::int64_t until = 0;
  std::int64_t nodes = 0;
  Reading size{};

  [[nodiscard]] static Reservation parse(std::string_view text);
  [[nodiscard]] std::string text() const;
};

/// Takes the next number, and the blank behind it, off the front.
std::int64_t take_number(std::string_view& text);

}  // namespace evenkeel::power
