#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "platforms/kubernetes/decode/records.h"

/// Decides which pods a descheduler plugin looks at, which of them it wants evicted, and which its evictor
/// protects. Times are in Unix seconds.
namespace evenkeel::kubernetes {

/// Returns whether the plugin looks at the pod, going by its namespace, labels, owners and requests. No
/// plugin looks at a terminating pod, and only one that evicts looks at a finished pod.
[[nodiscard]] bool concerns(const PluginConfig& plugin, const PodLife& pod);
/// Returns whether the pod's age, state and restarts make the plugin evict it. This is false for plugins that
/// move pods.
[[nodiscard]] bool condemns(const PluginConfig& plugin, const PodLife& pod, std::int64_t now);
[[nodiscard]] std::int64_t restarts_of(const PluginConfig& plugin, const PodLife& pod);

/// Applies an evictor's protections to the pods of one cluster.
class EvictorFilter {
 public:
  /// Throws InputError if the evictor names a priority class that the cluster lacks.
  EvictorFilter(const Evictor& evictor, const Records& records, std::int64_t now);

  /// Says why the pod may not be moved or evicted. The text is empty if it may.
  [[nodiscard]] std::string_view objection_to(const PodLife& pod) const;

 private:
  [[nodiscard]] bool protects(Protected kind) const;
  [[nodiscard]] std::string_view protection_of(const PodLife& pod) const;
  [[nodiscard]] bool has_protected_claim(const PodLife& pod) const;
  [[nodiscard]] bool has_budget(const PodShape& shape) const;

  const Evictor& evictor_;
  const Records& records_;
  std::int64_t now_;
  std::int64_t priority_below_;
  std::map<std::string_view, std::int64_t> replicas_;
};

}  // namespace evenkeel::kubernetes
