#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "io/time.h"
#include "model/load_metric.h"
#include "power/powered.h"

namespace evenkeel::power {
namespace {

constexpr std::int64_t kMostFailures = 3;
constexpr std::int64_t kFirstBackOff = 300;
/// A reservation of processors is booked in pieces, so that it can spread over nodes.
constexpr std::int64_t kMostPieces = 4096;

void add_reservation(const std::string& name, const Reservation& reservation, Cluster& cluster) {
  constexpr Amount kGibibyte = Amount{1} << 30;
  const auto [millicores, memory] = reservation.size;
  Profile profile{.needs_empty_node = reservation.nodes > 0};
  std::int64_t pieces = reservation.nodes;
  if (pieces == 0) {
    pieces = std::clamp<std::int64_t>(
        millicores > 0 ? (millicores + 999) / 1000 : (memory + kGibibyte - 1) / kGibibyte, 1, kMostPieces);
    profile.requests = {{kCpu, millicores / pieces}, {kMemory, memory / pieces}};
  }
  for (const FilterId id : cluster.filters.ids()) {
    if (cluster.filters[id].kind == FilterKind::kTaint) profile.filters.push_back(id);
  }
  const ProfileId shared = cluster.profiles.add(std::move(profile));
  // A tilde sorts last, so the workloads stay in order.
  for (std::int64_t piece = 0; piece < std::min(pieces, kMostPieces); ++piece) {
    cluster.workloads.add({.name = fmt::format("~reserved/{}-{:04}", name, piece + 1), .profile = shared});
  }
}

std::string retry_text(std::int64_t time) {
  return fmt::format(
      "It is left alone until {}, or until evenkeel power reset. evenkeel history has the cause.",
      io::utc_time(time));
}

std::string_view what_has_failed(const NodeMemory& memory) {
  if (memory.power == Power::kUnknown) return "It has not come up, although its power may be on.";
  return memory.may_go_off ? "It has not shut down, and gets no work in case it still does."
                           : "Switching it has failed.";
}

}  // namespace

/// Brings one observation and our notes into agreement.
class Powered::Annotation {
 public:
  Annotation(Powered& powered, Cluster& cluster)
      : powered_(powered),
        cluster_(cluster),
        now_(powered.now()),
        states_(powered.state_store().read(kStates)),
        disabled_(powered.state_store().read(kDisabled)),
        resets_(powered.state_store().read(kResets)),
        failed_openings_(powered.state_store().read(kFailedOpenings)) {}

  void run() {
    const NodeSet used = nodes_in_use(cluster_, positions_of(cluster_));
    std::vector<std::string> doubtful;
    for (const Node& node : cluster_.nodes) {
      const auto state = powered_.know(node) == nullptr ? states_.end() : states_.find(node.name);
      if (node.power == Power::kOn && state != states_.end() && state->second.starts_with("off"))
        doubtful.push_back(node.name);
    }
    statuses_ = powered_.statuses(doubtful);
    for (const NodeId id : cluster_.nodes.ids()) {
      if (const Known* known = powered_.know(cluster_.nodes[id]))
        annotate(cluster_.nodes[id], *known, used[id]);
    }
    for (const auto& [node, text] : states_) {
      if (!cluster_.find_node(node)) changes_[node] = "";
    }
    const state::Notes expired = show_failed_openings();
    count_incoming();
    for (const auto& [name, text] : powered_.state_store().read(kReservations)) {
      if (const Reservation reservation = Reservation::parse(text); reservation.until > now_)
        add_reservation(name, reservation, cluster_);
    }
    if (!powered_.journal_) return;
    if (!changes_.empty()) powered_.state_store().post(kStates, changes_);
    if (!expired.empty()) powered_.state_store().post(kFailedOpenings, expired);
    for (auto& reset : resets_) reset.second.clear();
    if (!resets_.empty()) powered_.state_store().post(kResets, resets_);
  }

 private:
  void annotate(Node& node, const Known& known, bool used) {
    const auto stored = states_.find(node.name);
    const NodeMemory before = stored == states_.end() ? NodeMemory{} : NodeMemory::parse(stored->second);
    NodeMemory memory = before;
    if (resets_.contains(node.name)) {
      memory.failures = 0;
      memory.by_hand = false;
      if (memory.power == Power::kUnknown) memory.power = Power::kOff;
    }
    const bool is_spare = node.is_spare();
    reconcile(node, known, is_spare, memory);
    if (memory.power != before.power) {
      memory.since = now_;
      powered_.log(node.name, memory.power);
    }
    if (node.capacity[kCpu] > 0) memory.size[0] = node.capacity[kCpu];
    if (node.capacity[kMemory] > 0) memory.size[1] = node.capacity[kMemory];
    node.capacity[kCpu] = memory.size[0];
    node.capacity[kMemory] = memory.size[1];

    const bool idle = !used && memory.power == Power::kOn && node.power == Power::kOn;
    // Where the platform knows how long a node has been idle, it knows better.
    if (!cluster_.knows_idle_times) {
      if (!idle || memory.idle_since == 0) memory.idle_since = idle ? now_ : 0;
      node.power_info.idle = idle ? now_ - memory.idle_since : 0;
    }
    node.power_info.in_state = now_ - memory.since;
    node.power_info.idle = std::min(node.power_info.idle, node.power_info.in_state);
    show(node, known, is_spare, memory);
    if (memory != before) changes_[node.name] = memory.text();
  }

  /// Notices what has happened without us.
  void reconcile(const Node& node, const Known& known, bool is_spare, NodeMemory& memory) {
    const bool seems_up = node.power == Power::kOn;
    const auto overdue = [&](double timeout) {
      return static_cast<double>(now_ - memory.since) > 2 * timeout + 60;
    };
    memory.may_go_off = memory.may_go_off && is_spare;
    if (memory.may_go_off && memory.power == Power::kOn && !seems_up) {
      memory = {.power = Power::kOff, .size = memory.size, .old_boot_id = memory.old_boot_id};
    }
    // No run is following it, or the journal that held it has been lost.
    if (memory.power == Power::kBooting && overdue(known.drivers->boot_timeout))
      memory.power = Power::kUnknown;
    if (memory.power == Power::kStopping && overdue(known.drivers->off_timeout))
      memory.power = seems_up ? Power::kOn : Power::kOff;
    if (memory.power == Power::kUnknown && seems_up) {
      const std::string boot_id = powered_.lifecycle()->boot_id(node.name);
      if (!boot_id.empty() && boot_id != memory.old_boot_id) memory = {.size = memory.size};
    }
    if (memory.power != Power::kOff || !seems_up) return;
    // A platform takes a while to miss a node, so only the driver can tell at once.
    const Answer& status = statuses_[node.name];
    if (status.on.value_or(!is_spare || overdue(known.drivers->off_timeout)))
      memory = {.by_hand = known.drivers->remove.empty(), .size = memory.size};
  }

  void show(Node& node, const Known& known, bool is_spare, const NodeMemory& memory) {
    PowerInfo& power_info = node.power_info;
    const Driver& driver = known.driver;
    const bool wakes = driver && driver->can(PowerCommand::kOn);
    power_info.disabled = disabled_.contains(node.name);
    power_info.idle_watts = std::llround(known.drivers->machine_of(node.name).idle_watts);
    if (!powered_.setup_.own_node.empty() && is_host(node.name, powered_.setup_.own_node))
      node.vital = "it hosts evenkeel";
    if (memory.power != Power::kOn) {
      if (node.power == Power::kOn && cluster_.spare_votes) *cluster_.spare_votes -= node.votes;
      node.power = memory.power == Power::kUnknown ? Power::kOff : memory.power;
      // Whoever opened it while it was off wants it in use, which it can be only if we wake it.
      if (!node.closure) node.closure = our_closure(kForSpare);
      if (!node.closure->ours)
        power_info.notice =
            "evenkeel stopped it, but its mark is gone, so it is left alone. evenkeel power on wakes it.";
    } else if (node.power != Power::kOn && node.manager.empty() && (is_spare || known.pool->power_off)) {
      power_info.notice =
          "It is down, and evenkeel did not stop it, so it is left alone. evenkeel power on wakes it.";
      power_info.not_to_wake = "evenkeel did not stop it";
    }
    if (memory.power == Power::kOn && node.power != Power::kOn && !node.manager.empty())
      power_info.not_to_wake = "another controller manages it";
    if (!wakes) power_info.not_to_wake = "it has no driver that can wake it";
    if (!driver || !(driver->can(PowerCommand::kShutDown) ||
                     (known.drivers->force_off && driver->can(PowerCommand::kCut)))) {
      power_info.not_to_stop = "it has no driver that can shut it down";
    }
    if (!wakes && known.drivers->grow.empty())
      power_info.not_to_stop = "it has no driver that could wake it again";
    if (power_info.disabled)
      power_info.not_to_stop = power_info.not_to_wake = "evenkeel power disable has been given for it";
    if (memory.by_hand) {
      power_info.not_to_stop = "someone else switched it on";
      power_info.notice =
          "Someone else switched it on, so it is left on. evenkeel power reset hands it back.";
    }
    show_failures(node, memory);
  }

  void show_failures(Node& node, const NodeMemory& memory) {
    PowerInfo& power_info = node.power_info;
    if (memory.failures >= kMostFailures) {
      power_info.not_to_stop = power_info.not_to_wake = "it is in quarantine";
      power_info.notice =
          "Switching it has failed three times, so it is left alone. Mend it, and give evenkeel power reset.";
    } else if (memory.failures > 0 && now_ < memory.failed_at + (kFirstBackOff << (memory.failures - 1))) {
      power_info.not_to_stop = power_info.not_to_wake = "switching it has just failed";
      power_info.notice =
          fmt::format("{} {}", what_has_failed(memory),
                      retry_text(memory.failed_at + (kFirstBackOff << (memory.failures - 1))));
      // Work must not be sent to a node whose shutdown may only be slow.
      if (memory.may_go_off && node.power == Power::kOn) {
        node.power = Power::kStopping;
        if (cluster_.spare_votes) *cluster_.spare_votes -= node.votes;
      }
    }
  }

  /// Returns the changes that drop the notes which have served.
  state::Notes show_failed_openings() {
    state::Notes expired;
    for (const auto& [name, note] : failed_openings_) {
      const std::int64_t retry = parse_number<std::int64_t>(note).value_or(0) + kFirstBackOff;
      const std::optional<NodeId> id = cluster_.find_node(name);
      if (!id || now_ >= retry || resets_.contains(name) || !cluster_.nodes[*id].is_spare()) {
        expired[name] = "";
        continue;
      }
      cluster_.nodes[*id].power_info.failed_to_open = true;
      cluster_.nodes[*id].power_info.notice = "Opening it has failed. " + retry_text(retry);
    }
    return expired;
  }

  void count_incoming() {
    for (const auto& [name, note] : powered_.state_store().read(kGrowths)) {
      std::string_view text = note;
      std::int64_t missing = take_number(text);
      for (const Node& node : cluster_.nodes) {
        const Known* known = powered_.know(node);
        if (known != nullptr && known->pool->name == name && node.power == Power::kOn) --missing;
      }
      if (missing > 0 && take_number(text) > now_) cluster_.incoming[name] = missing;
    }
  }

  Powered& powered_;
  Cluster& cluster_;
  std::int64_t now_;
  state::Notes states_;
  state::Notes disabled_;
  state::Notes resets_;
  state::Notes failed_openings_;
  state::Notes changes_;
  std::map<std::string, Answer> statuses_;
};

Cluster Powered::annotated(Cluster cluster) {
  cluster_name_ = cluster.name;
  keeps_quorum_ = cluster.spare_votes.has_value();
  Annotation(*this, cluster).run();
  return cluster;
}

}  // namespace evenkeel::power
