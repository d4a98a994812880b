#pragma once

#include <optional>

#include "platform/platform.h"
#include "platforms/proxmox/ha/cluster_store.h"
#include "platforms/proxmox/ha/maintenance.h"
#include "platforms/proxmox/inventory.h"

/// A live Proxmox VE cluster. Nothing in it can carry a mark of ours, so closures and the lock are kept by a
/// ClusterStore.
namespace evenkeel::proxmox {

class Proxmox final : public platform::Platform,
                      public platform::Mover,
                      public platform::LazyDetails,
                      public platform::NodeLifecycle {
 public:
  struct Setup {
    Settings settings;
    double request_timeout = 60;
    std::string state_folder;
    Inventory::Setup inventory;
    std::optional<NewWorkload> new_workload;
    bool is_daemon = false;
  };

  explicit Proxmox(Setup setup)
      : setup_(std::move(setup)),
        api_(setup_.settings, setup_.request_timeout),
        inventory_(api_, setup_.inventory),
        state_store_({setup_.settings.cluster_folder, setup_.state_folder, setup_.settings.is_local(),
                      setup_.is_daemon},
                     [this] { return identity(); }),
        maintenance_(api_, inventory_, state_store_, setup_.settings, setup_.inventory.host) {}

  [[nodiscard]] Cluster observe() override;
  [[nodiscard]] platform::Mover* mover() override { return this; }
  [[nodiscard]] platform::LazyDetails* details() override { return this; }
  [[nodiscard]] platform::NodeLifecycle* lifecycle() override { return this; }
  [[nodiscard]] std::optional<Cluster> fetch_details(const std::vector<Step>& steps) override;
  [[nodiscard]] std::string identity() override;
  [[nodiscard]] History history() override;
  [[nodiscard]] std::string stopped_workload(bool to_start) override;
  [[nodiscard]] state::StateStore& state_store() override { return state_store_; }
  [[nodiscard]] std::string boot_id(const std::string& node) override;
  [[nodiscard]] std::shared_ptr<const platform::PowerDriver> power_driver(const std::string& node) override;
  [[nodiscard]] std::string objection_to_stopping(const std::string& node) override;
  [[nodiscard]] platform::MaintenanceMode* maintenance_mode() override { return &maintenance_; }
  [[nodiscard]] std::string obstacle_to_rebooting() override;
  [[nodiscard]] std::vector<Diagnosis> diagnose() override;
  [[nodiscard]] platform::Pace usual_pace() const override {
    return {.step_timeout = 3600, .parallel = 2, .parallel_per_node = 1};
  }
  [[nodiscard]] std::string maintenance_blocker(const std::string& leaving) override;
  [[nodiscard]] std::optional<std::int64_t> booted_at(const std::string& node) override;
  std::string prepare(const Cluster& cluster, const Plan& plan) override;
  [[nodiscard]] std::string dry_run(const Step& step) override;
  [[nodiscard]] std::unique_ptr<platform::Actuator> acquire() override;

 private:
  class Acting;

  Setup setup_;
  Api api_;
  Inventory inventory_;
  ClusterStore state_store_;
  HaMaintenance maintenance_;
  std::string identity_;
  /// The stopped guest that `place` is about, if any.
  std::string starter_;
};

}  // namespace evenkeel::proxmox
