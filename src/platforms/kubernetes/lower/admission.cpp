#include <algorithm>
#include <array>
#include <set>

#include "platforms/kubernetes/decode/pod.h"
#include "platforms/kubernetes/lower/lowering.h"

// The scheduler's yes is not the last word. The kubelet refuses what its runtime cannot run, and the taint
// controller evicts a pod whose toleration has run out.
namespace evenkeel::kubernetes {
namespace {

/// Whether a pod that tolerates the taint would still not last on its node.
bool is_tolerated_in_vain(const PodShape& shape, const Taint& taint) {
  const Toleration* toleration = toleration_of(shape, taint);
  if (toleration == nullptr) return false;
  const bool admits_only_critical =
      taint.key == "node.kubernetes.io/disk-pressure" || taint.key == "node.kubernetes.io/pid-pressure";
  return (taint.effect == "NoExecute" && toleration->expires) ||
         (admits_only_critical && shape.priority < kSystemCritical);
}

class Runtimes {
 public:
  explicit Runtimes(Lowering& lowering) : lowering_(lowering) {
    for (const NodeRecord* node : lowering.nodes)
      reported_.insert(node->runtime_features.begin(), node->runtime_features.end());
    for (const Workload& pod : lowering.cluster.workloads) {
      const PodShape& shape = *lowering.shapes[pod.profile];
      if (!pod.node || !shape.ready) continue;
      const NodeId node = *pod.node;
      for (const RuntimeFeature feature : shape.runtime_features) proven_.emplace(feature, node);
      if (!shape.runtime_class.empty()) narrow(shape.runtime_class, lowering.nodes[node]->runtime_handlers);
    }
  }

  void add(ProfileId profile) {
    const PodShape& shape = *lowering_.shapes[profile];
    for (const RuntimeFeature feature : shape.runtime_features) require_feature(profile, feature);
    if (const auto known = handlers_.find(shape.runtime_class); known != handlers_.end())
      require_handlers(profile, known->first, known->second);
  }

 private:
  /// A class's handler is not in the pod, but it is among those of every node that runs a pod of the class.
  void narrow(const std::string& runtime_class, const std::set<std::string>& own) {
    if (own.empty()) return;
    std::set<std::string>& candidates = handlers_.try_emplace(runtime_class, own).first->second;
    std::erase_if(candidates, [&](const std::string& handler) { return !own.contains(handler); });
  }

  /// A node that reports no handlers passes, since nothing is known against it.
  void require_handlers(ProfileId profile, const std::string& runtime_class,
                        const std::set<std::string>& candidates) {
    const auto passes = [&](NodeId node) {
      const std::set<std::string>& own = lowering_.nodes[node]->runtime_handlers;
      if (own.empty()) return true;
      return candidates.contains(runtime_class) ? own.contains(runtime_class)
                                                : std::ranges::includes(own, candidates);
    };
    lowering_.cluster.profiles[profile].filters.push_back(
        lowering_.filter(FilterKind::kHardware, "need for the runtime of class " + runtime_class, passes));
  }

  void require_feature(ProfileId profile, RuntimeFeature feature) {
    constexpr std::array kWords{"need for user namespaces", "need for recursive read-only mounts",
                                "need for supplementalGroupsPolicy: Strict"};
    if (!reported_.contains(feature)) return;
    lowering_.cluster.profiles[profile].filters.push_back(
        lowering_.filter(FilterKind::kHardware, kWords.at(index(feature)), [&](NodeId node) {
          return lowering_.nodes[node]->runtime_features.contains(feature) ||
                 proven_.contains({feature, node});
        }));
  }

  Lowering& lowering_;
  /// The features that some node reports, and the nodes on which a ready pod uses each.
  std::set<RuntimeFeature> reported_;
  std::set<std::pair<RuntimeFeature, NodeId>> proven_;
  /// For each runtime class, the handlers that it may stand for.
  std::map<std::string, std::set<std::string>> handlers_;
};

}  // namespace

void lower_admission(Lowering& lowering) {
  const TaintFilters taints = taint_filters(lowering, false);
  Runtimes runtimes(lowering);
  for (const ProfileId profile : lowering.shapes.ids()) {
    runtimes.add(profile);
    for (const auto& [taint, filter] : taints) {
      if (is_tolerated_in_vain(*lowering.shapes[profile], taint))
        lowering.cluster.profiles[profile].filters.push_back(filter);
    }
  }
}

}  // namespace evenkeel::kubernetes
