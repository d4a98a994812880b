#pragma once

#include <string>
#include <vector>

#include "platform/platform.h"
#include "platforms/proxmox/inventory.h"

/// Puts nodes in HA maintenance and takes them out. The API has no route for that, so it takes `ha-manager`.
/// A note says which nodes evenkeel has put there, and it takes out no others.
namespace evenkeel::proxmox {

/// The notes on the nodes that evenkeel has closed, which hold the purpose.
inline constexpr std::string_view kClosed = "closed";

class HaMaintenance final : public platform::MaintenanceMode {
 public:
  /// The arguments must outlive it.
  HaMaintenance(Api& api, Inventory& inventory, state::StateStore& store, const Settings& settings,
                const platform::Host& host);

  [[nodiscard]] bool is_exposed(const std::string& node) override;
  [[nodiscard]] bool is_available() override { return !command_.empty(); }
  [[nodiscard]] bool evacuates(const std::string& workload) override;
  [[nodiscard]] std::string warning(const std::string& node) override;
  void enter(const std::string& node, double timeout) override;

  /// Takes the node out if evenkeel has put it in. Returns true once HA shows that, and may be repeated until
  /// then.
  [[nodiscard]] bool leave(const std::string& node);
  /// Takes out each node that is no longer closed, and says so. It also names those that still are.
  [[nodiscard]] std::vector<std::string> clean_up();
  /// Removes from the records the maintenance that only follows from what evenkeel has done, so that such a
  /// node shows as closed by evenkeel. The records must hold the closures.
  void discount_our_own(Records& records);

 private:
  [[nodiscard]] bool is_shown(const std::string& node);
  void request(const std::string& verb, const std::string& node) const;

  Api* api_;
  Inventory* inventory_;
  state::StateStore* store_;
  const platform::Host* host_;
  std::vector<std::string> command_;
};

}  // namespace evenkeel::proxmox
