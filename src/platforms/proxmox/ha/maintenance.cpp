#include "platforms/proxmox/ha/maintenance.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "io/os/clock.h"
#include "io/os/process.h"

namespace evenkeel::proxmox {
namespace {

/// By node: kEntered, or kLeaving once the order to leave has been given.
constexpr std::string_view kInMaintenance = "ha-maintenance";
constexpr const char* kEntered = "entered";
constexpr const char* kLeaving = "leaving";

/// The order passes the manager and the node's agent, which both work in rounds of ten seconds.
constexpr double kMaintenanceShows = 90;
constexpr double kCommandTimeout = 60;

/// The command may pass the name through a shell, as ssh does.
bool is_plain_name(const std::string& node) {
  const auto is_plain = [](unsigned char symbol) {
    return std::isalnum(symbol) != 0 || symbol == '-' || symbol == '.';
  };
  return !node.starts_with('-') && std::ranges::all_of(node, is_plain);
}

std::string by_hand(std::string_view verb, const std::string& node) {
  return fmt::format("ha-manager crm-command node-maintenance {} {}", verb, node);
}

}  // namespace

HaMaintenance::HaMaintenance(Api& api, Inventory& inventory, state::StateStore& store,
                             const Settings& settings, const platform::Host& host)
    : api_(&api), inventory_(&inventory), store_(&store), host_(&host), command_(settings.ha_manager) {
  if (command_.empty() && settings.is_local()) command_ = {"ha-manager"};
}

bool HaMaintenance::is_exposed(const std::string& node) {
  const Records& records = inventory_->records();
  const auto own = records.nodes.find(node);
  return !records.ha.guests.empty() && !records.ha.disarmed && own != records.nodes.end() &&
         own->second.status == "online" && !is_shown(node);
}

bool HaMaintenance::evacuates(const std::string& workload) {
  const HaRecords& ha = inventory_->records().ha;
  return ha.guests.contains(number_in(workload)) && !ha.disarmed;
}

std::string HaMaintenance::warning(const std::string& node) {
  const Records& records = inventory_->records();
  const bool fails_back = std::ranges::any_of(records.ha.guests, [&](const auto& entry) {
    const HaGuest& guest = entry.second;
    return guest.failback && guest.nodes && guest.nodes->priorities.contains(node) != guest.nodes->avoids;
  });
  std::vector<std::string> occasions{"when another node fails"};
  if (fails_back) occasions.emplace_back("when its rules prefer it");
  if (records.ha.balances) occasions.emplace_back("when its balancer finds the node empty");
  return fmt::format(
      "{} is not in HA maintenance, so HA may put guests there {}. {} To keep HA off it, give: {}", node,
      some_of(occasions),
      is_available()
          ? "evenkeel puts a node there only after --drain, and only if HA could move any guest of "
            "its own that is left to any other node."
          : "evenkeel would put it there with --proxmox local or --proxmox-ha-manager.",
      by_hand("enable", node));
}

bool HaMaintenance::is_shown(const std::string& node) {
  HaRecords ha;
  api_->get("/cluster/ha/status/current", [&](io::Json rows) { decode_ha_status(rows, ha); });
  return ha.in_maintenance.contains(node);
}

void HaMaintenance::request(const std::string& verb, const std::string& node) const {
  if (command_.empty() || !is_plain_name(node)) {
    throw InputError(
        fmt::format("HA maintenance cannot be changed for {} from here. Give --proxmox-ha-manager, "
                    "or on a node: {}",
                    node, by_hand(verb, node)));
  }
  io::Program program{command_};
  program.words.insert(program.words.end(), {"crm-command", "node-maintenance", verb, node});
  const auto exit = io::Process(program).wait(kCommandTimeout);
  if (exit && exit->status == 0) return;
  throw InputError(fmt::format("\"{}\" ended with {}. Check --proxmox-ha-manager.", join(program.words, " "),
                               exit ? exit->complaint() : "no answer"));
}

void HaMaintenance::enter(const std::string& node, double timeout) {
  // The note comes first, so that a run that is killed leaves nothing unowned.
  store_->post(kInMaintenance, {{node, kEntered}});
  host_->say(fmt::format("Putting {} in HA maintenance.", node));
  request("enable", node);
  io::SystemClock clock;
  const double start = clock.now();
  const auto await = [&](double seconds, const auto& is_over) {
    while (!is_over()) {
      if (clock.now() - start >= seconds || host_->interrupted()) return false;
      clock.sleep(std::clamp((clock.now() - start) / 4, 0.1, 3.0));
    }
    return true;
  };
  if (!await(kMaintenanceShows, [&] { return is_shown(node); }))
    throw InputError(fmt::format("HA does not show {} as in maintenance yet. See ha-manager status", node));
  // A guest that a strict rule keeps there never leaves, so the wait ends once HA has been still for a while.
  double stirred_at = clock.now();
  await(timeout, [&] {
    bool is_left = false;
    for (const auto& [id, guest] : read_resources(*api_).guests) {
      if (guest.node != node || !evacuates(id)) continue;
      const bool moves = guest.ha_state == "migrate" || guest.ha_state == "relocate";
      if (moves) stirred_at = clock.now();
      is_left = is_left || moves || guest.running();
    }
    return !is_left || clock.now() - stirred_at >= kMaintenanceShows;
  });
}

bool HaMaintenance::leave(const std::string& node) {
  const std::string stage = store_->read_one(kInMaintenance, node);
  if (stage.empty()) return true;
  // HA may not show an order to enter yet, so the opposite one is given wherever that is possible.
  if (stage != kLeaving && (is_available() || is_shown(node))) {
    request("disable", node);
    store_->post(kInMaintenance, {{node, kLeaving}});
  }
  // A node that is down goes on showing its last mode until it boots.
  if (is_shown(node) && read_membership(*api_).online.contains(node)) return false;
  store_->post(kInMaintenance, {{node, ""}});
  return true;
}

std::vector<std::string> HaMaintenance::clean_up() {
  std::vector<std::string> found;
  for (const auto& [node, stage] : store_->read(kInMaintenance)) {
    if (stage == kEntered && store_->read_one(kClosed, node) == kForMaintenance) {
      found.push_back(
          fmt::format("found {0} closed and in HA maintenance, which evenkeel apply --open {0} ends", node));
    } else if (leave(node)) {
      found.push_back(fmt::format("took {} out of HA maintenance", node));
    } else {
      found.push_back(fmt::format("asked HA to take {} out of maintenance", node));
    }
  }
  return found;
}

void HaMaintenance::discount_our_own(Records& records) {
  const state::Notes entered = store_->read(kInMaintenance);
  for (const auto& closure : records.closures) {
    const auto node = records.nodes.find(closure.first);
    // With shutdown_policy=migrate, a node shows as in maintenance from any shutdown until its next boot.
    if (node == records.nodes.end() || (node->second.status == "online" && !entered.contains(node->first)))
      continue;
    if (node->second.ha_state == "maintenance") node->second.ha_state.clear();
    if (records.ha.in_maintenance.erase(node->first) > 0) records.ha.in_our_maintenance.insert(node->first);
  }
}

}  // namespace evenkeel::proxmox
