#pragma once

#include <functional>
#include <memory>

#include "platform/platform.h"
#include "platforms/proxmox/inventory.h"

/// Migrates one guest, and follows its task to the end even if a reply is lost or an earlier run began it.
namespace evenkeel::proxmox {

/// What the migrations of one run share.
struct Movers {
  Api& api;
  Inventory& inventory;
  const Settings& settings;
  /// The rows of `/cluster/resources`, at most one round of polls old.
  std::function<const Records&()> resources;
};

/// Done when the guest is on the target, however its task ended.
[[nodiscard]] std::unique_ptr<platform::Operation> migration(Movers movers, Step step);
/// Follows whatever an earlier run started, and starts nothing.
[[nodiscard]] std::unique_ptr<platform::Operation> adopted_migration(Movers movers, const Entry& entry);

}  // namespace evenkeel::proxmox
