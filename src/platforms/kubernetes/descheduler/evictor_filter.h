#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "platforms/kubernetes/decode/records.h"

/// Which pods a chore is about. Times are in Unix seconds.
namespace evenkeel::kubernetes {

/// By its namespace, labels and owners.
[[nodiscard]] bool concerns(const PluginConfig& plugin, const PodLife& pod);
/// For a chore that evicts.
[[nodiscard]] bool condemns(const PluginConfig& plugin, const PodLife& pod, std::int64_t now);
[[nodiscard]] std::int64_t restarts_of(const PluginConfig& plugin, const PodLife& pod);

/// An evictor, resolved against one cluster.
class EvictorFilter {
 public:
  /// Throws InputError if the evictor names a priority class that the cluster lacks.
  EvictorFilter(const Evictor& evictor, const Records& records, std::int64_t now);

  /// Why the pod may not be taken, or nothing.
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
