#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/new_workload.h"
#include "platforms/proxmox/records.h"
#include "platforms/proxmox/settings.h"

/// Turns Proxmox VE records into the platform-neutral model.
namespace evenkeel::proxmox {

/// What a plan is going to ask about, so that costly figures are fetched and lowered only when needed.
struct Interest {
  std::vector<std::string> resources;
  bool configured_sizes = false;
  std::optional<Heat> hot_node;
  std::optional<Heat> hot_guest;
  bool stops_nodes = false;
  StorageRules storage;
  /// The limit on each migration in bytes a second, or zero.
  std::int64_t bandwidth = 0;
  /// The plan provides for failures.
  bool survives = false;

  /// Returns whether `disk` or any `storage/NAME` is to be balanced.
  [[nodiscard]] bool in_disk() const;
  [[nodiscard]] bool in_pressure() const;
};

/// Builds the model. The result depends only on the arguments.
[[nodiscard]] Cluster lower(const Records& records, const Interest& interest);

[[nodiscard]] inline std::string identity_of(const std::string& cluster_name) {
  return "proxmox/" + cluster_name;
}
/// Returns whether this CPU type shows its guest only features that every current host has.
[[nodiscard]] bool runs_anywhere(std::string_view cpu_type);

/// Adds the guest that `evenkeel place` asks about. The tag `pool=NAME` sets its pool.
void add_new_workload(const NewWorkload& new_workload, Records& records);

}  // namespace evenkeel::proxmox
