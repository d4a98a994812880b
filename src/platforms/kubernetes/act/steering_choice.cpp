#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "platforms/kubernetes/act/steering.h"
#include "platforms/kubernetes/act/webhook.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {
namespace {

/// From here up the scheduler scores only a sample of the nodes, which may lack the target.
constexpr std::size_t kSampledFrom = 100;

constexpr std::string_view kHowToInstall =
    "Install the gate with \"kubectl apply -f deploy/steering-gate.yaml\", whose first lines say what the "
    "API "
    "server needs";

}  // namespace

bool gate_is_installed(Client& client) {
  for (const char* version : {"v1", "v1beta1"}) {
    const auto exists = [&](std::string_view resource) {
      return client
          .fetch(fmt::format("/apis/admissionregistration.k8s.io/{}/{}/{}", version, resource, kSteeringName))
          .present();
    };
    if (exists("mutatingadmissionpolicies") && exists("mutatingadmissionpolicybindings")) return true;
  }
  // A webhook has no certificate until a daemon has served it.
  const io::Reply reply = client.get(std::string(kWebhookPath));
  return reply.ok() && reply.body.find("\"caBundle\"") != std::string::npos;
}

std::string obstacle_to_taints(const Cluster& cluster) {
  const auto managed =
      std::ranges::find_if(cluster.nodes, [](const Node& node) { return !node.manager.empty(); });
  if (managed != cluster.nodes.end()) return fmt::format("{} manages its nodes", managed->manager);
  return cluster.nodes.size() < kSampledFrom ? "" : fmt::format("it has {} nodes or more", kSampledFrom);
}

Steer choose_steering(Client& client, const Cluster& cluster, Steer asked) {
  if (asked != Steer::kAuto && asked != Steer::kGate) return asked;
  if (gate_is_installed(client)) return Steer::kGate;
  if (asked == Steer::kGate) {
    throw InputError(fmt::format("--steer gate: {} has no steering gate. {}.", cluster.name, kHowToInstall));
  }
  const std::string obstacle = obstacle_to_taints(cluster);
  if (obstacle.empty()) return Steer::kTaint;
  throw InputError(fmt::format(
      "moves would not land as planned: {} has no steering gate, and taints will not do because {}. "
      "{}, or choose a method with --steer.",
      cluster.name, obstacle, kHowToInstall));
}

}  // namespace evenkeel::kubernetes
