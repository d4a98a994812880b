#pragma once

#include <list>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/cluster.h"
#include "platforms/kubernetes/decode/records.h"
#include "platforms/kubernetes/marks.h"

/// The state and the steps behind lower(). Only the files that lower Kubernetes records use this header.
namespace evenkeel::kubernetes {

/// The pods of one shape, including any whose nodes the input lacks.
struct Headcount {
  std::int32_t pods = 0;
  bool all_placed = true;
};

/// The model while it is being built. Each step below adds one kind of rule to it.
struct Lowering {
  const Records& records;
  bool surge = false;
  Cluster cluster;
  /// Holds the shape from which each profile was made.
  Table<ProfileId, const PodShape*> shapes;
  Table<NodeId, const NodeRecord*> nodes;
  /// Once the pods are lowered their records may be gone, and this is left of them.
  std::unordered_map<const PodShape*, Headcount> headcounts;
  /// Owns the shapes that are not among the records.
  std::list<PodShape> derived_shapes;

  /// Adds the resource if it is new, with `absent` as every node's capacity.
  ResourceId resource(const std::string& name, Amount absent = 0);
  void protect(ProfileId profile, ProtectionKind kind, std::string words);
  /// Makes a rule bind or count a profile, in addition to what it does to that profile already.
  void enrol(ProfileId profile, Membership membership);
  /// Returns the filter with this kind and these words. If it is new, it allows the nodes for which `passes`
  /// is true.
  template <typename Passes>
  FilterId filter(FilterKind kind, const std::string& words, Passes passes) {
    const auto [at, fresh] = filter_ids.try_emplace({kind, words});
    if (fresh) {
      count_pairs(nodes.size());
      NodeSet allowed;
      for (const NodeId node : nodes.ids()) allowed.add(passes(node));
      at->second = cluster.filters.add({kind, words, std::move(allowed)});
    }
    return at->second;
  }
  /// Returns a filter that allows the nodes which match any of the terms.
  [[nodiscard]] FilterId terms_filter(FilterKind kind, std::string_view what, const NodeTerms& terms);

  /// Counts work that grows with the square of the input. Throws InputError beyond io::kMostPairs, so that a
  /// huge input fails instead of hanging.
  void count_pairs(std::size_t more);

  std::map<std::pair<FilterKind, std::string>, FilterId> filter_ids;
  std::size_t pairs = 0;
};

/// Finds the profiles that a query matches without trying every one.
class PodIndex {
 public:
  explicit PodIndex(const Lowering& lowering);

  [[nodiscard]] std::vector<ProfileId> matching(const PodQuery& query) const;
  [[nodiscard]] bool matches(const PodQuery& query, ProfileId profile) const;
  /// Returns whether the query selects namespaces by labels while the input lacks some namespaces.
  [[nodiscard]] bool unanswerable(const PodQuery& query) const;

 private:
  [[nodiscard]] bool covers(const PodQuery& query, const std::string& name_space) const;

  const Lowering& lowering_;
  std::unordered_map<std::string, std::vector<ProfileId>> by_label_;
  std::unordered_map<std::string, std::vector<ProfileId>> by_namespace_;
  bool knows_namespaces_ = true;
};

/// cluster-autoscaler's taints, for a node that it is removing and for one that it may remove.
inline constexpr std::string_view kAutoscalerRemoval = "ToBeDeletedByClusterAutoscaler";
inline constexpr std::string_view kAutoscalerWarning = "DeletionCandidateOfClusterAutoscaler";

/// The first topology of every lowered cluster.
inline constexpr TopologyId kHosts{0};

/// Whether a term of a volume's affinity names single nodes, rather than a zone or a kind of node.
[[nodiscard]] bool names_hosts(const Requirement& need);
/// Returns the first of the pod's tolerations that matches, which is the one that counts, or null.
[[nodiscard]] const Toleration* toleration_of(const PodShape& shape, const Taint& taint);
[[nodiscard]] bool tolerates(const PodShape& shape, const Taint& taint);

/// Pairs each taint of any node with the filter that allows the nodes without it.
using TaintFilters = std::vector<std::pair<Taint, FilterId>>;
[[nodiscard]] TaintFilters taint_filters(Lowering& lowering, bool with_cordon);
/// Adds a shape's node selector, node affinities and untolerated taints to `profile`.
void add_node_rules(Lowering& lowering, const PodShape& shape, const TaintFilters& taints, Profile& profile);

/// Returns by pod name the shape that stands for each of KubeVirt's pods, where that is not its own: what the
/// machine would need on another node. It is null for an attachment pod, which counts as part of its
/// launcher.
[[nodiscard]] std::map<std::string, const PodShape*> shapes_of_machines(Lowering& lowering);

void lower_nodes(Lowering& lowering);
/// Marks the nodes that an autoscaler manages, and notes what it was recognised by.
void lower_controllers(Lowering& lowering);
/// Marks the nodes that run a storage daemon or have a local volume, which power pools then leave on.
void lower_data_holders(Lowering& lowering);
void lower_node_rules(Lowering& lowering);
/// Keeps pods to the operating systems and architectures that they are known to run on.
void lower_systems(Lowering& lowering);
/// Adds pod affinities, anti-affinities, spread constraints, and clashes of host ports and inline disks.
void lower_pod_rules(Lowering& lowering, const PodIndex& pods);
void lower_volumes(Lowering& lowering);
/// Keeps pods off the nodes that the scheduler would accept, but where they would be refused or evicted.
void lower_admission(Lowering& lowering);
/// Says which virtual machines can migrate, where to, and how many at once.
void lower_machines(Lowering& lowering, const PodIndex& pods);
/// Adds disruption budgets, and the protections and pacing that follow from the state of each owner's
/// replicas.
void lower_disruption(Lowering& lowering, const PodIndex& pods);
/// Adds a descheduler policy's tasks. No other step may follow it.
void lower_plugins(Lowering& lowering, const Descheduling& policy, std::int64_t now);

}  // namespace evenkeel::kubernetes
