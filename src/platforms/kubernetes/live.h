#pragma once

#include <optional>

#include "model/newcomer.h"
#include "model/readings.h"
#include "platforms/kubernetes/client.h"

namespace evenkeel::kubernetes {

/// Lists everything that decides placement. A listing that fails, wholly or in part, throws
/// InputError: it never gives an emptier cluster.
[[nodiscard]] Cluster list_cluster(Client& client, bool surge, const std::optional<Newcomer>& newcomer = {});

/// One sample from `metrics.k8s.io` for each read().
class MetricsApi final : public UsageSource {
 public:
  explicit MetricsApi(Client& client) : client_(&client) {}

  [[nodiscard]] Readings read() override;

 private:
  Client* client_;
};

}  // namespace evenkeel::kubernetes
