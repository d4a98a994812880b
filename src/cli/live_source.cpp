#include "cli/live_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "io/error.h"
#include "io/machine.h"
#include "platforms/kubernetes/live.h"
#include "usage/average.h"

namespace evenkeel::cli {
namespace {

Readings measure(const Options& options, kubernetes::Client& client) {
  if (!options.prometheus.url.empty())
    return usage::Prometheus(options.prometheus, options.request_timeout).read();
  kubernetes::MetricsApi metrics(client);
  return usage::average(metrics, options.samples, [&] {
    if (io::errors_go_to_terminal())
      fmt::print(stderr, "Next sample of the metrics in {} s.\n", options.sample_interval);
    std::this_thread::sleep_for(std::chrono::duration<double>(options.sample_interval));
  });
}

}  // namespace

std::optional<Cluster> observe_live(const Options& options) {
  kubernetes::Whereabouts where{.explicit_file = options.kubeconfig,
                                .context = options.context,
                                .search_path = io::environment_variable("KUBECONFIG"),
                                .service_host = io::environment_variable("KUBERNETES_SERVICE_HOST"),
                                .service_port = io::environment_variable("KUBERNETES_SERVICE_PORT")};
  if (where.search_path.empty()) where.search_path = io::environment_variable("HOME") + "/.kube/config";
  const auto access = kubernetes::find_access(where);
  if (!access) return std::nullopt;
  kubernetes::Client client(*access, options.request_timeout);
  if (options.policy.usage != Figure::kMeasured) return kubernetes::observe(client);

  // Measuring takes a while, so it comes first and leaves the listing fresh.
  const Readings readings = measure(options, client);
  Cluster cluster = kubernetes::observe(client);
  attach(readings, cluster);
  if (std::ranges::none_of(cluster.nodes, [](const Node& node) { return node.own_use.has_value(); })) {
    throw io::InputError(fmt::format(
        "--usage actual: no node of {} has a reading. {}", cluster.name,
        options.prometheus.url.empty()
            ? "Check that kubectl top nodes works."
            : "Give --query node-cpu=... and node-memory=... whose label node is the node's name."));
  }
  return cluster;
}

}  // namespace evenkeel::cli
