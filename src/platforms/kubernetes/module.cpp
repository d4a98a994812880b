#include "platforms/kubernetes/module.h"

#include <fmt/core.h>

#include "base/text.h"
#include "io/os/machine.h"
#include "platforms/kubernetes/act/webhook.h"
#include "platforms/kubernetes/decode/chatter.h"
#include "platforms/kubernetes/decode/dump_reader.h"
#include "platforms/kubernetes/descheduler/import.h"
#include "platforms/kubernetes/descheduler/section.h"
#include "platforms/kubernetes/lower/lower.h"
#include "platforms/kubernetes/lower/manifest.h"
#include "platforms/kubernetes/options.h"
#include "platforms/kubernetes/platform.h"
#include "platforms/kubernetes/suggestions.h"

namespace evenkeel::kubernetes {
namespace {

Access access_for(const Options& options) {
  LoadingRules where{.explicit_file = options.kubeconfig,
                     .context = options.context,
                     .search_path = io::environment_variable("KUBECONFIG"),
                     .service_host = io::environment_variable("KUBERNETES_SERVICE_HOST"),
                     .service_port = io::environment_variable("KUBERNETES_SERVICE_PORT")};
  if (where.search_path.empty()) where.search_path = io::environment_variable("HOME") + "/.kube/config";
  auto access = find_access(where);
  if (!access) throw platform::NoCluster("no kubeconfig was found");
  return std::move(*access);
}

class ObjectDumps final : public platform::DumpReader {
 public:
  ObjectDumps(platform::Request request, std::optional<Descheduling> descheduling)
      : request_(std::move(request)),
        descheduling_(std::move(descheduling)),
        reader_(io::unix_seconds(), descheduling_.has_value()) {}

  [[nodiscard]] bool recognises(io::Json object) const override {
    return kubernetes::DumpReader::recognises(object);
  }
  void add(const io::Piece& piece, io::Json object) override { reader_.add(piece, object); }
  Cluster finish() override {
    if (request_.new_workload) add_new_workload(*request_.new_workload, reader_.records());
    try {
      add_manifests(request_.manifests, io::unix_seconds(), reader_.records());
    } catch (const InputError& error) {
      // The caller would blame the dump for an InputError.
      throw PolicyError(error.what());
    }
    return lower_once(reader_.records(), request_.policy.surge, descheduling_, io::unix_seconds());
  }

 private:
  platform::Request request_;
  std::optional<Descheduling> descheduling_;
  kubernetes::DumpReader reader_;
};

struct GateSidecar final : platform::Sidecar {
  GateSidecar(const Options& options, const platform::Say& complain)
      : webhook(access_for(options), options.gate_webhook, complain) {}

  GateWebhook webhook;
};

class KubernetesModule final : public platform::PlatformModule {
 public:
  [[nodiscard]] platform::Description describe() const override {
    using enum config::Feature;
    return {.name = "Kubernetes",
            .features = {kMoves, kSurge, kMeasuredUsage, kUsageHistory, kPlacing, kManifests},
            .is_default = true,
            .variables = {{"KUBECONFIG", "Where the default source is described, as for kubectl"}},
            .dumps = platform::DumpKind{"a Kubernetes object",
                                        "kubectl get nodes,pods,pdb,pvc,pv,csinodes,namespaces -A -o json",
                                        DumpReader::kRemedy,
                                        chatter(),
                                        {kMoves, kSurge, kMeasuredUsage, kPlacing, kManifests}},
            .pool_labels = node_pool_labels(),
            .has_namespaces = true};
  }

  config::Catalogue catalogue() override {
    return {flags_for(options_),
            {descheduling_section(options_.acting.descheduling)},
            {{"a DeschedulerPolicy", import_descheduler}}};
  }

  [[nodiscard]] std::unique_ptr<platform::Platform> connect(
      const platform::Request& request, const platform::Environment& environment) const override {
    Measuring measuring = measuring_for(options_, request, environment.host);
    const auto ask = [token = options_.prometheus.token_file, timeout = request.timeout](
                         const std::string& url, const std::string& query) {
      return usage::Prometheus({url, token}, timeout).by_node(query);
    };
    return std::make_unique<Kubernetes>(
        Kubernetes::Setup{access_for(options_), request.timeout, settings_for(request), request.policy.surge,
                          std::move(measuring), environment.host, request.new_workload, ask, request.repeated,
                          request.manifests});
  }

  [[nodiscard]] std::unique_ptr<platform::DumpReader> dump_reader(
      const platform::Request& request) const override {
    return std::make_unique<ObjectDumps>(request, settings_for(request).descheduling);
  }

  [[nodiscard]] std::vector<config::Suggestion> suggestions(const Cluster& cluster,
                                                            const platform::Request& request,
                                                            bool is_live) const override {
    if (!is_live) return suggestions_for(cluster, nullptr);
    Client client(access_for(options_), request.timeout);
    return suggestions_for(cluster, &client);
  }

  [[nodiscard]] std::string objection_to_moving() const override {
    const auto& policy = options_.acting.descheduling;
    if (!policy || policy->unknown_filters.empty()) return {};
    return fmt::format(
        "the policy has the filter {}, which may protect pods and which evenkeel does not know. Nothing was "
        "moved. Drop it from the file to go on without it.",
        some_of(policy->unknown_filters));
  }

  [[nodiscard]] std::unique_ptr<platform::Sidecar> start_sidecar(
      const platform::Say& complain) const override {
    return options_.gate_webhook.empty() ? nullptr : std::make_unique<GateSidecar>(options_, complain);
  }

 private:
  [[nodiscard]] Settings settings_for(const platform::Request& request) const {
    Settings settings = options_.acting;
    if (!request.with_sections) settings.descheduling.reset();
    return settings;
  }

  Options options_;
};

}  // namespace

std::unique_ptr<platform::PlatformModule> make_module() { return std::make_unique<KubernetesModule>(); }

}  // namespace evenkeel::kubernetes
