#include "platforms/proxmox/platform.h"

#include <fmt/core.h>

#include "io/os/machine.h"
#include "platforms/proxmox/act/migration.h"
#include "platforms/proxmox/act/migration_request.h"
#include "platforms/proxmox/ha/start.h"
#include "state/folder_lock.h"
#include "state/journal.h"
#include "state/move_log.h"

namespace evenkeel::proxmox {

class Proxmox::Acting final : public platform::Actuator {
 public:
  explicit Acting(Proxmox& cluster)
      : cluster_(cluster),
        lock_(cluster.setup_.state_folder, cluster.identity()),
        cluster_lock_(cluster.state_store_.lock()) {}

  std::unique_ptr<platform::Operation> begin(const Step& step) override {
    if (step.kind == ActionKind::kMove) return migration(movers(), step);
    if (step.kind == ActionKind::kStart) return guest_start(cluster_.api_, cluster_.state_store_, step);
    return platform::at_once([this, step] {
      if (!read_membership(cluster_.api_).quorate) return platform::Progress{.note = "waiting for quorum"};
      const std::string_view purpose = step.spare ? kForSpare : kForMaintenance;
      if (!step.spare || cluster_.state_store_.read_one(kClosed, step.node) != kForMaintenance) {
        if (step.kind == ActionKind::kOpen && !cluster_.maintenance_.leave(step.node))
          return platform::Progress{.note = "waiting for HA to end its maintenance"};
        cluster_.state_store_.post(
            kClosed, {{step.node, std::string(step.kind == ActionKind::kClose ? purpose : "")}});
      }
      return platform::Progress{Outcome::kDone};
    });
  }

  std::unique_ptr<platform::Operation> adopt(const Entry& entry) override {
    return entry.step.kind == ActionKind::kMove ? adopted_migration(movers(), entry) : nullptr;
  }

  void require() override {
    if (cluster_lock_) cluster_lock_->require();
  }

  void tick() override {
    require();
    resources_.reset();
  }

  std::vector<std::string> clean_up() override { return cluster_.maintenance_.clean_up(); }

  void reboot(const std::string& node) override {
    const io::Reply reply = cluster_.api_.post(node_path(node) + "/status", {{"command", "reboot"}});
    // A node that is going down may not get to answer.
    const bool lost = is_lost(reply);
    if (!reply.ok() && !lost) cluster_.api_.fail("reboot " + node, reply);
  }

 private:
  Movers movers() {
    return {cluster_.api_, cluster_.inventory_, cluster_.setup_.settings, [this]() -> const Records& {
              if (!resources_) resources_ = read_resources(cluster_.api_);
              return *resources_;
            }};
  }

  Proxmox& cluster_;
  state::FolderLock lock_;
  /// Null unless the notes are shared with other nodes.
  std::unique_ptr<ClusterLock> cluster_lock_;

  std::optional<Records> resources_;
};

Cluster Proxmox::observe() {
  inventory_.refresh();
  Records& records = inventory_.records();
  identity_ = identity_of(records.name);
  records.closures = state_store_.read(kClosed);
  maintenance_.discount_our_own(records);
  add_recent_starts(state_store_, records);
  if (!starter_.empty()) {
    records.starting.insert(starter_);
  } else if (setup_.new_workload) {
    add_new_workload(*setup_.new_workload, records);
  }
  return lower(records, inventory_.interest());
}

std::optional<Cluster> Proxmox::fetch_details(const std::vector<Step>& steps) {
  std::vector<std::string> guests;
  for (const Step& step : steps) guests.push_back(step.workload);
  if (!inventory_.examine(guests)) return std::nullopt;
  return lower(inventory_.records(), inventory_.interest());
}

std::string Proxmox::identity() {
  if (identity_.empty()) identity_ = identity_of(read_membership(api_).name);
  return identity_;
}

std::string Proxmox::stopped_workload(bool to_start) {
  starter_ = stopped_guest(read_resources(api_), setup_.new_workload.value_or(NewWorkload{}).existing);
  if (to_start) require_right_to_start(api_, starter_);
  return starter_;
}

History Proxmox::history() {
  History history;
  if (state::Journal::exists_in(setup_.state_folder))
    history.moved_at = state::Journal(setup_.state_folder).arrivals(identity());
  // The moves of a copy on another node are in no journal of this one.
  state::MoveLog(state_store_, io::unix_seconds()).add_to(history);
  return history;
}

std::string Proxmox::prepare(const Cluster& cluster, const Plan& /*plan*/) {
  if (inventory_.records().quorate) return {};
  throw InputError(fmt::format(
      "{} has no quorum, so nothing was done. Bring its nodes back: see pvecm status.", cluster.name));
}

std::string Proxmox::dry_run(const Step& step) {
  if (step.kind != ActionKind::kMove) return {};
  // A second move of one guest starts from where it is not yet.
  const auto guest = inventory_.records().guests.find(step.workload);
  return guest == inventory_.records().guests.end() || guest->second.node == step.from
             ? objection_to(api_, inventory_, step)
             : "";
}

std::unique_ptr<platform::Actuator> Proxmox::acquire() { return std::make_unique<Acting>(*this); }

}  // namespace evenkeel::proxmox
