#pragma once

#include "model/readings.h"
#include "platforms/nomad/api.h"
#include "platforms/nomad/records.h"

/// Reads a live cluster. A node or a job takes a request of its own, and is read again only once it changes.
namespace evenkeel::nomad {

class Inventory {
 public:
  explicit Inventory(Api& api) : api_(api) {}

  /// Returns the nodes, allocations and jobs as they are now, without evenkeel's own closures.
  [[nodiscard]] Records read();
  [[nodiscard]] std::map<std::string, NodeRecord> read_nodes();
  /// Takes a request for each node and each allocation. What does not answer has no reading.
  [[nodiscard]] Readings read_usage(const Records& records);
  /// Nomad lists nothing of a namespace that the token lacks, and gives no error either.
  [[nodiscard]] bool sees_any_namespace();

 private:
  Api& api_;
  std::map<std::string, NodeRecord> nodes_;
  std::map<JobKey, JobRecord> jobs_;
};

[[nodiscard]] std::string node_path(const std::string& id);
[[nodiscard]] std::string allocation_path(const std::string& id);

}  // namespace evenkeel::nomad
