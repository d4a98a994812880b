#pragma once

#include "model/readings.h"
#include "platforms/kubernetes/api/client.h"

/// Measured usage from metrics-server, for clusters without a Prometheus.
namespace evenkeel::kubernetes {

/// Each read() takes one sample of all nodes and pods from `metrics.k8s.io`.
class MetricsApi final : public UsageSource {
 public:
  explicit MetricsApi(Client& client) : client_(&client) {}

  [[nodiscard]] Readings read() override;

 private:
  Client* client_;
};

}  // namespace evenkeel::kubernetes
