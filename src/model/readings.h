#pragma once

#include <map>
#include <string>

#include "model/cluster.h"

/// Measured use of CPU and memory, and how it joins a cluster that holds only requests.
namespace evenkeel {

/// Measured use, by name. What has no entry is unknown, never idle.
struct Readings {
  std::map<std::string, Reading> nodes;
  std::map<std::string, Reading> workloads;

  bool operator==(const Readings&) const = default;
};

/// Where measurements come from. With none, loads are requests.
class UsageSource {
 public:
  UsageSource() = default;
  UsageSource(const UsageSource&) = delete;
  UsageSource& operator=(const UsageSource&) = delete;
  virtual ~UsageSource() = default;

  /// Returns the present use of nodes and workloads. Throws rather than return a part of what it has.
  [[nodiscard]] virtual Readings read() = 0;
};

/// Gives the workloads their readings, and each measured node what its workloads do not account for.
void attach(const Readings& readings, Cluster& cluster);

}  // namespace evenkeel
