#include "platforms/kubernetes/api/metrics.h"

#include "platforms/kubernetes/decode/decode.h"

namespace evenkeel::kubernetes {

Readings MetricsApi::read() {
  Records records;
  const auto read_list = [&](std::string_view kind, std::string_view path) {
    client_->list(kind, path, [&](io::Json item) { decode(item, kind, 0, records); });
  };
  read_list("NodeMetrics", "/apis/metrics.k8s.io/v1beta1/nodes");
  read_list("PodMetrics", "/apis/metrics.k8s.io/v1beta1/pods");
  return {std::move(records.node_usage), std::move(records.pod_usage)};
}

}  // namespace evenkeel::kubernetes
