#include "cli/live_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "io/os/clock.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "platforms/kubernetes/api/metrics.h"
#include "platforms/kubernetes/platform.h"
#include "platforms/proxmox/platform.h"
#include "platforms/simulated/drift.h"
#include "platforms/simulated/simulated.h"
#include "platforms/slurm/platform.h"
#include "power/powered.h"
#include "usage/average.h"

namespace evenkeel::cli {
namespace {

/// metrics-server scrapes each minute by default. The ready-made Prometheus rates span five.
constexpr double kMetricsLag = 60;
constexpr double kPrometheusLag = 300;
/// Its figures are refreshed every ten seconds.
constexpr double kProxmoxLag = 15;

void await_sample(double seconds, const platform::Host& host) {
  if (io::errors_go_to_terminal())
    host.say(fmt::format("Next sample of the metrics in {}.", duration_text(seconds)));
  io::SystemClock clock;
  for (const double due = clock.now() + seconds; clock.now() < due && !host.interrupted();) {
    clock.sleep(std::min(0.25, seconds));
  }
}

kubernetes::Measuring measuring(const Options& options, const platform::Host& host) {
  if (options.policy.usage != Figure::kMeasured) return {};
  if (!options.prometheus.url.empty()) {
    return {
        [settings = options.prometheus, timeout = options.request_timeout](kubernetes::Client& /*client*/) {
          return usage::Prometheus(settings, timeout).read();
        },
        kPrometheusLag, "Give --query node-cpu=... and node-memory=... whose label node is the node's name."};
  }
  return {[samples = options.samples, interval = options.sample_interval, host](kubernetes::Client& client) {
            kubernetes::MetricsApi metrics(client);
            return usage::average(metrics, samples, [&] { await_sample(interval, host); });
          },
          kMetricsLag, "Check that kubectl top nodes works."};
}

std::unique_ptr<platform::Platform> find_kubernetes(const Options& options, const platform::Host& host) {
  const auto ask = [token = options.prometheus.token_file, timeout = options.request_timeout](
                       const std::string& url, const std::string& query) {
    return usage::Prometheus({url, token}, timeout).by_node(query);
  };
  return std::make_unique<kubernetes::Kubernetes>(kubernetes::Kubernetes::Setup{
      kubernetes_access(options), options.request_timeout, options.kubernetes, options.policy.surge,
      measuring(options, host), host, options.new_workload, ask, options.unattended && !options.daemon.once});
}

std::unique_ptr<platform::Platform> find_proxmox(const Options& options, const platform::Host& host) {
  if (options.policy.surge)
    throw PolicyError("--surge is for Kubernetes. Drop it: a VM migrates without stopping anyway.");
  const bool needs_pools = std::ranges::any_of(options.policy.house.rules, [](const HouseRule& rule) {
    return !rule.workloads.pools.empty() || rule.workloads.labels.find(kPoolLabel) != std::string::npos;
  });
  return std::make_unique<proxmox::Proxmox>(
      proxmox::Proxmox::Setup{proxmox_access(options),
                              options.request_timeout,
                              state_folder(options),
                              {interest_of(options), options.prometheus.window_seconds,
                               options.settle.value_or(kProxmoxLag), needs_pools, host},
                              options.new_workload});
}

}  // namespace

kubernetes::Access kubernetes_access(const Options& options) {
  kubernetes::LoadingRules where{.explicit_file = options.kubeconfig,
                                 .context = options.context,
                                 .search_path = io::environment_variable("KUBECONFIG"),
                                 .service_host = io::environment_variable("KUBERNETES_SERVICE_HOST"),
                                 .service_port = io::environment_variable("KUBERNETES_SERVICE_PORT")};
  if (where.search_path.empty()) where.search_path = io::environment_variable("HOME") + "/.kube/config";
  auto access = kubernetes::find_access(where);
  if (!access) {
    throw PolicyError(
        fmt::format("no cluster was given, and no kubeconfig was found. Use --kubeconfig, --proxmox, -f FILE "
                    "or --demo. {}",
                    kHowToSave));
  }
  return std::move(*access);
}

proxmox::Settings proxmox_access(const Options& options) {
  proxmox::Settings settings = options.proxmox;
  const bool has_login = !(settings.token + settings.token_file + settings.user).empty();
  if (!has_login) settings.token = io::environment_variable("EVENKEEL_PROXMOX_TOKEN");
  if (settings.password.empty()) settings.password = io::environment_variable("EVENKEEL_PROXMOX_PASSWORD");
  return settings;
}

proxmox::Interest interest_of(const Options& options) {
  return {options.policy.resources, options.policy.usage == Figure::kRequested, options.proxmox.hot_node,
          options.proxmox.hot_guest, std::ranges::any_of(options.pools.pools, &PowerPool::power_off)};
}

std::string own_node(const Options& options) {
  const std::string given =
      options.own_node.empty() ? io::environment_variable("NODE_NAME") : options.own_node;
  return given.empty() ? io::host_name() : given;
}

std::unique_ptr<platform::Platform> find_platform(const Options& options, const platform::Host& host) {
  const bool proxmox = !options.proxmox.hosts.empty();
  const bool live = !options.kubeconfig.empty() || !options.context.empty();
  if (std::ranges::count(std::array{options.demo, !options.files.empty(), live, proxmox, options.slurm},
                         true) > 1) {
    throw PolicyError(
        "-f, --demo, --proxmox, --slurm and --kubeconfig or --context each name a cluster. Give one of "
        "them.");
  }
  if (!options.prometheus.url.empty() &&
      (options.demo || proxmox || !options.files.empty() || options.policy.usage != Figure::kMeasured)) {
    throw PolicyError(
        "--prometheus measures a live Kubernetes cluster. Give it with --usage actual, and without -f or "
        "--demo.");
  }
  if (options.kubernetes.descheduling && (options.demo || proxmox || options.slurm))
    throw PolicyError("a descheduler's policy is for Kubernetes. Drop -c, or name such a cluster.");
  if (!options.files.empty()) return nullptr;
  std::unique_ptr<platform::Platform> platform;
  if (options.demo) {
    platform = options.unattended ? simulated::drifting_demo()
                                  : std::make_unique<simulated::Simulation>(simulated::demo_cluster());
  } else if (options.slurm) {
    platform = std::make_unique<slurm::Slurm>(state_folder(options), options.request_timeout);
  } else {
    platform = proxmox ? find_proxmox(options, host) : find_kubernetes(options, host);
  }
  if (options.pools.pools.empty()) return platform;
  return std::make_unique<power::Powered>(
      std::move(platform), power::Powered::Setup{options.pools.pools, options.pools.gear, own_node(options),
                                                 options.demo ? options.state_dir : state_folder(options),
                                                 std::make_shared<io::SystemClock>()});
}

std::unique_ptr<platform::Platform> require_platform(const Options& options, const platform::Host& host) {
  if (auto platform = find_platform(options, host)) return platform;
  throw PolicyError("-f: this command needs a live cluster, not a dump. Drop -f, or try it with --demo.");
}

std::string state_folder(const Options& options) {
  if (!options.state_dir.empty()) return options.state_dir;
  if (const std::string state = io::environment_variable("XDG_STATE_HOME"); state.starts_with('/')) {
    return state + "/evenkeel";
  }
  const std::string home = io::environment_variable("HOME");
  // Root must share the packaged service's lock, closures and pause.
  if (const std::string shared = "/var/lib/evenkeel"; home == "/root" && io::is_folder(shared)) return shared;
  if (home.empty())
    throw PolicyError("neither HOME nor XDG_STATE_HOME is set, so give --state-dir for the journal.");
  return home + "/.local/state/evenkeel";
}

}  // namespace evenkeel::cli
