#include "platforms/kubernetes/live.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/documents.h"
#include "io/error.h"
#include "io/machine.h"
#include "platforms/kubernetes/decode.h"
#include "platforms/kubernetes/lower.h"

namespace evenkeel::kubernetes {
namespace {

constexpr int kOk = 200;
constexpr int kForbidden = 403;
constexpr int kNotFound = 404;
constexpr int kGone = 410;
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

/// Gives the token for the next page, which is empty after the last.
std::string read_page(const Listing& listing, std::string body, Records& records) {
  constexpr std::string_view kRemedy = "Check that the kubeconfig's server is a Kubernetes API server.";
  const std::string name = fmt::format("the reply from {}", listing.path);
  const std::int64_t now = io::unix_seconds();
  io::ByteSource source = io::ByteSource::of_text(name, std::move(body));
  io::JsonParser parser;
  std::optional<std::string> next;
  io::split_json(source, [&](const io::Piece& piece) {
    io::at_place(name, piece.line, kRemedy, [&] {
      const io::Json value = parser.parse_padded(piece.text);
      if (piece.role == io::Piece::Role::kItem) {
        decode(value, listing.kind, now, records);
      } else if (value["kind"].text() == fmt::format("{}List", listing.kind)) {
        next = value["metadata"]["continue"].string();
      }
    });
  });
  if (!next) throw io::InputError(fmt::format("{} is not a {}List. {}", name, listing.kind, kRemedy));
  return *next;
}

/// False if the listing expired before its end and may be begun again.
bool read_list(Client& client, const Listing& listing, bool last_attempt, Records& records) {
  records.kinds.emplace(listing.kind);
  for (std::string token;;) {
    io::Reply reply =
        client.get(fmt::format("{}?limit=500&continue={}", listing.path, io::url_encoded(token)));
    if (reply.status == kGone && !last_attempt) return false;
    if (reply.status != kOk) client.fail(fmt::format("list {}", listing.path), reply);
    std::string next = read_page(listing, std::move(reply.body), records);
    if (next.empty()) return true;
    if (next == token)
      throw io::InputError(fmt::format("{} repeats one page. Check for a caching proxy.", listing.path));
    token = std::move(next);
  }
}

}  // namespace

Readings MetricsApi::read() {
  Records records;
  read_list(*client_, {"NodeMetrics", "/apis/metrics.k8s.io/v1beta1/nodes"}, true, records);
  read_list(*client_, {"PodMetrics", "/apis/metrics.k8s.io/v1beta1/pods"}, true, records);
  return {std::move(records.node_usage), std::move(records.pod_usage)};
}

Cluster observe(Client& client) {
  for (int attempt = 1;; ++attempt) {
    Records records;
    const auto read = [&](const Listing& listing) {
      return read_list(client, listing, attempt == kMostAttempts, records);
    };
    if (!std::ranges::all_of(kListings, read)) continue;

    const io::Reply status =
        client.get("/api/v1/namespaces/kube-system/configmaps/cluster-autoscaler-status");
    if (status.status != kOk && status.status != kNotFound && status.status != kForbidden) {
      client.fail("look for cluster-autoscaler", status);
    }
    records.has_cluster_autoscaler = status.status == kOk;
    Cluster cluster = lower(records);
    cluster.name = client.name();
    if (status.status == kForbidden) cluster.gaps.emplace_back("cluster-autoscaler's status (not permitted)");
    return cluster;
  }
}

}  // namespace evenkeel::kubernetes
