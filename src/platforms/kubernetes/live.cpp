#include "platforms/kubernetes/live.h"

#include <algorithm>
#include <array>

#include "io/machine.h"
#include "platforms/kubernetes/decode.h"
#include "platforms/kubernetes/lower.h"

namespace evenkeel::kubernetes {
namespace {

using namespace io::http;

constexpr int kMostAttempts = 3;

struct Listing {
  std::string_view kind;
  std::string_view path;
};

/// The lists are not one snapshot. Pods come first, so that whatever they refer to is listed after
/// them and is not missed for being new.
constexpr std::array kListings{
    Listing{"Pod", "/api/v1/pods"},
    Listing{"Node", "/api/v1/nodes"},
    Listing{"PodDisruptionBudget", "/apis/policy/v1/poddisruptionbudgets"},
    Listing{"PersistentVolumeClaim", "/api/v1/persistentvolumeclaims"},
    Listing{"PersistentVolume", "/api/v1/persistentvolumes"},
    Listing{"CSINode", "/apis/storage.k8s.io/v1/csinodes"},
    Listing{"Namespace", "/api/v1/namespaces"},
};
constexpr Listing kDeployments{"Deployment", "/apis/apps/v1/deployments"};

bool read_list(Client& client, const Listing& listing, bool may_expire, Records& records) {
  records.kinds.emplace(listing.kind);
  const std::int64_t now = io::unix_seconds();
  return client.list(
      listing.kind, listing.path, [&](io::Json item) { decode(item, listing.kind, now, records); },
      may_expire);
}

}  // namespace

Readings MetricsApi::read() {
  Records records;
  read_list(*client_, {"NodeMetrics", "/apis/metrics.k8s.io/v1beta1/nodes"}, false, records);
  read_list(*client_, {"PodMetrics", "/apis/metrics.k8s.io/v1beta1/pods"}, false, records);
  return {std::move(records.node_usage), std::move(records.pod_usage)};
}

Cluster list_cluster(Client& client, bool surge, const std::optional<Newcomer>& newcomer) {
  for (int attempt = 1;; ++attempt) {
    Records records;
    const auto read = [&](const Listing& listing) {
      return read_list(client, listing, attempt < kMostAttempts, records);
    };
    if (!std::ranges::all_of(kListings, read) || (surge && !read(kDeployments))) continue;

    const io::Reply status =
        client.get("/api/v1/namespaces/kube-system/configmaps/cluster-autoscaler-status");
    if (status.status != kOk && status.status != kNotFound && status.status != kForbidden) {
      client.fail("look for cluster-autoscaler", status);
    }
    records.has_cluster_autoscaler = status.status == kOk;
    if (newcomer) add_newcomer(*newcomer, records);
    Cluster cluster = lower(records, surge);
    cluster.name = client.name();
    if (status.status == kForbidden) cluster.gaps.emplace_back("cluster-autoscaler's status (not permitted)");
    return cluster;
  }
}

}  // namespace evenkeel::kubernetes
