#pragma once

#include "model/readings.h"
#include "platforms/kubernetes/api/client.h"

namespace evenkeel::kubernetes {

/// One sample from `metrics.k8s.io` for each read().
class MetricsApi final : public UsageSource {
 public:
  explicit MetricsApi(Client& client) : client_(&client) {}

  [[nodiscard]] Readings read() override;

 private:
  Client* client_;
};

}  // namespace evenkeel::kubernetes
