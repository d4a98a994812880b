#pragma once

#include <functional>
#include <memory>
#include <string>

#include "platform/operation.h"
#include "platforms/kubernetes/act/move.h"

/// Moves a KubeVirt machine with a VirtualMachineInstanceMigration that names the target. Nothing is evicted,
/// and nothing needs steering.
namespace evenkeel::kubernetes {

/// The members are as in Movers.
struct Migrators {
  Client& client;
  Traffic& traffic;
  std::function<void()> require_lock;
  std::function<void(const std::string&)> remember;
};

[[nodiscard]] bool is_launcher(const Pod& pod);

/// The operation is done when the machine runs in a new launcher and the old one has ended. If it is
/// abandoned, it withdraws a migration that is still waiting, and lets one go on that has its target.
[[nodiscard]] std::unique_ptr<platform::Operation> machine_move(Migrators with, Step step,
                                                                const Pod& launcher);
/// Follows the migration of a journal entry, or returns null if the entry names none.
[[nodiscard]] std::unique_ptr<platform::Operation> adopted_machine_move(Migrators with, const Entry& entry);

/// Returns KubeVirt's objection to migrating the machine now, or an empty text. It changes nothing.
[[nodiscard]] std::string objection_to_migration(Client& client, const Pod& launcher,
                                                 const std::string& target);

}  // namespace evenkeel::kubernetes
