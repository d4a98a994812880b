#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/labels.h"
#include "platforms/kubernetes/descheduler/plugin_config.h"

/// Kubernetes objects, cut down to what decides placement.
namespace evenkeel::kubernetes {

/// The protections that keep a pod from moving, but not from being evicted by a chore.
inline constexpr std::string_view kOfDaemonSet = "DaemonSet pod";
inline constexpr std::string_view kOwnerless = "no controller would recreate it";

/// Sorted by resource name.
using Amounts = std::vector<std::pair<std::string, Amount>>;

struct Taint {
  std::string key;
  std::string value;
  std::string effect;

  auto operator<=>(const Taint&) const = default;
};

struct Toleration {
  std::string key;
  std::string value;
  std::string effect;
  bool any_value = false;

  auto operator<=>(const Toleration&) const = default;
};

struct NodeTerm {
  Selector labels;
  /// Requirements on the node's name.
  Selector name;

  auto operator<=>(const NodeTerm&) const = default;
};

/// A node passes if any one term holds.
using NodeTerms = std::vector<NodeTerm>;

struct PreferredNodes {
  NodeTerm term;
  std::int32_t weight = 0;

  auto operator<=>(const PreferredNodes&) const = default;
};

/// The pods that a rule counts.
struct PodQuery {
  /// Unset matches no pod.
  std::optional<Selector> selector;
  std::vector<std::string> namespaces;
  std::optional<Selector> namespace_selector;

  auto operator<=>(const PodQuery&) const = default;
};

struct PodTerm {
  PodQuery pods;
  std::string topology_key;
  /// Zero if required.
  std::int32_t weight = 0;

  auto operator<=>(const PodTerm&) const = default;
};

struct SpreadConstraint {
  PodTerm term;
  std::int32_t max_skew = 1;
  std::int32_t min_domains = 1;
  bool honours_affinity = true;
  bool honours_taints = false;

  auto operator<=>(const SpreadConstraint&) const = default;
};

/// Something on a node that pods cannot share: a host port or an inline disk.
struct Exclusive {
  std::string what;
  /// For a port, its address. Empty clashes with every variant.
  std::string variant;
  /// Two that are both shareable do not clash.
  bool shareable = false;

  auto operator<=>(const Exclusive&) const = default;
};

struct Owner {
  /// The UID, or failing that the namespace, kind and name.
  std::string key;
  std::string kind;
  std::string name;

  auto operator<=>(const Owner&) const = default;
};

/// All of a pod but its name and node. Replicas share one.
struct PodShape {
  Owner owner;
  std::string name_space;
  Labels labels;
  Amounts requests;
  Selector node_selector;
  std::optional<NodeTerms> node_affinity;
  std::vector<PreferredNodes> preferred_nodes;
  std::vector<Toleration> tolerations;
  std::vector<PodTerm> affinity;
  std::vector<PodTerm> anti_affinity;
  std::vector<SpreadConstraint> spread;
  std::vector<Exclusive> exclusives;
  std::vector<std::string> claims;
  /// Those that the pod shows by itself.
  std::vector<Protection> protections;
  std::int32_t priority = 0;
  bool per_node = false;
  bool writes_claims = false;
  bool pending = false;
  bool ready = false;
  bool terminating = false;
  /// It names evenkeel as its scheduler.
  bool ours_to_place = false;

  auto operator<=>(const PodShape&) const = default;
};

struct PodRecord {
  /// Points into Records::shapes.
  const PodShape* shape = nullptr;
  /// Empty while it waits.
  std::string node;

  bool operator==(const PodRecord&) const = default;
};

/// What one kind of a pod's containers has been through.
struct ContainerLives {
  std::int64_t restarts = 0;
  /// The reasons of those that are in these states.
  std::vector<std::string> waiting;
  std::vector<std::string> terminated;
  std::vector<std::int64_t> exit_codes;
};

/// What only chores ask about a pod that is on a node. Times are in Unix seconds.
struct PodLife {
  const PodShape* shape = nullptr;
  std::string node;
  std::string phase;
  std::string reason;
  std::optional<std::int64_t> created;
  std::optional<std::int64_t> started;
  ContainerLives containers;
  ContainerLives init_containers;
  ContainerLives ephemeral_containers;
  std::vector<Condition> conditions;
  std::vector<std::string> owner_kinds;
  std::multiset<std::string> images;
  std::vector<std::string> claims;
  std::string priority_class;
  bool invites_eviction = false;
  bool has_local_storage = false;
  bool has_device_claims = false;

  [[nodiscard]] bool has_finished() const { return phase == "Succeeded" || phase == "Failed"; }
};

/// A pod that waits for evenkeel to place it.
struct Applicant {
  std::string uid;
  /// The one that matters most to it, if it says.
  std::string resource;
  /// What its condition says now.
  std::string refusal;
};

struct NodeRecord {
  Labels labels;
  Amounts allocatable;
  std::vector<Taint> taints;
  /// Why evenkeel closed it, if it did.
  std::string closed_for;
  bool cordoned = false;
  bool ready = true;
  bool deleting = false;
  bool undisturbed = false;
  bool permanent = false;

  bool operator==(const NodeRecord&) const = default;
};

struct BudgetRecord {
  PodQuery pods;
  std::int32_t allowed = 0;
  /// It has all the healthy pods that it asks for.
  bool met = false;
  bool unready_leave_freely = false;
  bool understood = true;

  bool operator==(const BudgetRecord&) const = default;
};

struct ClaimRecord {
  /// Empty while unbound.
  std::string volume;
  bool deleting = false;
  std::string storage_class;

  bool operator==(const ClaimRecord&) const = default;
};

struct VolumeRecord {
  std::optional<NodeTerms> node_affinity;
  Labels zone_labels;
  std::string driver;
  /// `namespace/name` of the claim that it is bound to.
  std::string claim;
  bool one_node_only = false;

  bool operator==(const VolumeRecord&) const = default;
};

/// Everything read so far, keyed by `name` or `namespace/name`.
struct Records {
  Records() = default;
  // A copy's pods would point at the original's shapes.
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;
  ~Records() = default;

  std::map<std::string, NodeRecord> nodes;
  std::map<std::string, PodRecord> pods;
  std::set<PodShape> shapes;
  std::map<std::string, Applicant> applicants;
  /// They take room, so they are kept only where there are chores.
  bool keeps_lives = false;
  std::map<std::string, PodLife> lives;
  std::map<std::string, std::int64_t> priority_classes;
  /// Prometheus', by query and then by node.
  std::map<std::string, std::map<std::string, double>> answers;
  std::map<std::string, BudgetRecord> budgets;
  std::map<std::string, ClaimRecord> claims;
  std::map<std::string, VolumeRecord> volumes;
  /// By node, then by driver.
  std::map<std::string, Amounts> attach_limits;
  std::map<std::string, Labels> namespaces;
  /// For each Deployment, whether its strategy is Recreate.
  std::map<std::string, bool> recreates;
  std::map<std::string, Reading> node_usage;
  std::map<std::string, Reading> pod_usage;
  /// Kinds that the input covered, even if with an empty list.
  std::set<std::string, std::less<>> kinds;
  bool has_cluster_autoscaler = false;
  /// The UID of the namespace kube-system, which lasts as long as the cluster.
  std::string identity;
};

}  // namespace evenkeel::kubernetes
