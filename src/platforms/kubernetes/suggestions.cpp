#include "platforms/kubernetes/suggestions.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "io/yaml/yaml_writer.h"
#include "model/names.h"
#include "platforms/kubernetes/act/steering.h"

namespace evenkeel::kubernetes {
namespace {

using config::plain_key;
using config::Suggestion;

/// Returns nothing for a dump, or for an account that may only plan.
std::optional<bool> has_gate(Client* client) {
  if (client == nullptr) return std::nullopt;
  try {
    return gate_is_installed(*client);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool serves_admission_policies(Client& client) {
  return std::ranges::any_of(spelt("v1", "v1beta1"), [&](std::string_view version) {
    const io::Reply reply = client.get(fmt::format("/apis/admissionregistration.k8s.io/{}", version));
    return reply.ok() && reply.body.find("mutatingadmissionpolicies") != std::string::npos;
  });
}

void suggest_steering(const Cluster& cluster, Client* client, std::vector<Suggestion>& all) {
  const std::optional<bool> gate = has_gate(client);
  std::string comment = "How an evicted pod's replacement is sent to its planned node. ";
  if (gate == true) {
    all.push_back(
        {comment + "The steering gate is installed, and auto uses it.", {plain_key("steer", "auto")}, true});
    return;
  }
  comment += gate.has_value() ? "The steering gate is not installed. Without it, "
                              : "Whether the steering gate is installed could not be seen. Without it, ";
  const std::string obstacle = obstacle_to_taints(cluster);
  comment += obstacle.empty()
                 ? "auto steers by soft taints, which will do for this cluster, one target at a time."
                 : fmt::format("no pod can be moved in this cluster, because {}.", obstacle);
  const bool needs_webhook = client != nullptr && !serves_admission_policies(*client);
  if (!needs_webhook) comment += " Install it with kubectl apply -f deploy/steering-gate.yaml.";
  all.push_back({comment, {plain_key("steer", "auto")}, true});
  if (!needs_webhook) return;
  all.push_back(
      {"This API server has no mutating admission policies, so the daemon has to serve the gate. Apply "
       "deploy/steering-webhook.yaml, and set this.",
       {io::yaml_member("gate-webhook", io::yaml_text(":9743"))}});
}

}  // namespace

std::vector<std::string_view> node_pool_labels() {
  return {"karpenter.sh/nodepool",
          "eks.amazonaws.com/nodegroup",
          "alpha.eksctl.io/nodegroup-name",
          "cloud.google.com/gke-nodepool",
          "kubernetes.azure.com/agentpool",
          "doks.digitalocean.com/node-pool",
          "kops.k8s.io/instancegroup",
          "worker.gardener.cloud/pool",
          "nodepool",
          "pool"};
}

std::vector<Suggestion> suggestions_for(const Cluster& cluster, Client* client) {
  std::vector<Suggestion> all;
  suggest_steering(cluster, client, all);
  const auto is_only_replica = [](const Profile& profile) {
    return std::ranges::count(profile.protections, ProtectionKind::kDowntime, &Protection::kind) > 0;
  };
  if (std::ranges::any_of(cluster.profiles, is_only_replica)) {
    all.push_back(
        {"This starts each new pod before the old one goes, so that only replicas move without downtime. "
         "Pods that cannot run twice then stay.",
         {plain_key("surge", "true")}});
  }
  return all;
}

}  // namespace evenkeel::kubernetes
