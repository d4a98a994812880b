#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/new_workload.h"
#include "platforms/proxmox/records.h"
#include "platforms/proxmox/settings.h"

namespace evenkeel::proxmox {

/// What a plan is going to ask about.
struct Interest {
  std::vector<std::string> resources;
  bool configured_sizes = false;
  std::optional<Heat> hot_node;
  std::optional<Heat> hot_guest;
  bool stops_nodes = false;

  [[nodiscard]] bool in_disk() const;
  [[nodiscard]] bool in_pressure() const;
};

/// The model of a cluster. A pure function of its arguments.
[[nodiscard]] Cluster lower(const Records& records, const Interest& interest);

[[nodiscard]] inline std::string identity_of(const std::string& cluster_name) {
  return "proxmox/" + cluster_name;
}
/// Whether every processor of the last fifteen years has what this CPU type shows its guest.
[[nodiscard]] bool runs_anywhere(std::string_view cpu_type);

void add_new_workload(const NewWorkload& new_workload, Records& records);

}  // namespace evenkeel::proxmox
