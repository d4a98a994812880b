#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/json/json.h"
#include "model/cluster.h"
#include "model/labels.h"
#include "platforms/kubernetes/descheduler/plugin_config.h"

/// Kubernetes objects, cut down to what decides placement. decode() fills these records and lower() reads
/// them, so a watch can keep them up to date without rebuilding the model.
namespace evenkeel::kubernetes {

/// These two protections keep a pod from moving, but not from being evicted by a descheduler plugin.
inline constexpr std::string_view kOfDaemonSet = "DaemonSet pod";
inline constexpr std::string_view kOwnerless = "no controller would recreate it";

/// The owner's kind for a pod of a DaemonSet that a manifest adds. It must find room like any other pod.
inline constexpr std::string_view kNewDaemonSet = "new DaemonSet";

/// Amounts of resources, sorted by the resource's name.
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
  /// It has `tolerationSeconds`.
  bool expires = false;

  auto operator<=>(const Toleration&) const = default;
};

struct NodeTerm {
  Selector labels;
  /// These requirements apply to the node's name.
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
  /// If this is unset, the query matches no pod.
  std::optional<Selector> selector;
  std::vector<std::string> namespaces;
  std::optional<Selector> namespace_selector;

  auto operator<=>(const PodQuery&) const = default;
};

struct PodTerm {
  PodQuery pods;
  std::string topology_key;
  /// This is zero for a required term.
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
  /// Holds a port's address. An empty variant clashes with every other.
  std::string variant;
  /// Two uses that are both shareable do not clash.
  bool shareable = false;

  auto operator<=>(const Exclusive&) const = default;
};

struct Owner {
  /// Identifies the owner by its UID, or failing that by its namespace, kind and name.
  std::string key;
  std::string kind;
  std::string name;

  auto operator<=>(const Owner&) const = default;
};

/// The other programs that move pods or remove nodes.
enum class Controller : std::uint8_t { kNone, kClusterAutoscaler, kDescheduler };

/// What a pod does for KubeVirt. An attachment pod mounts the volumes that were hot-plugged into a machine.
enum class MachinePart : std::uint8_t { kNone, kLauncher, kAttachment };

/// What only some nodes' container runtimes can do. The scheduler does not ask, but the kubelet does.
enum class RuntimeFeature : std::uint8_t { kUserNamespaces, kRecursiveReadOnly, kStrictGroups };

/// All of a pod's placement data but its name and node. Replicas share one shape, which keeps a large cluster
/// small in memory.
struct PodShape {
  Owner owner;
  /// Tells apart the kinds of pod that one operator owns, such as a head and its workers. Otherwise it is
  /// empty.
  std::string role;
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
  /// Those of the claims that are made afresh for each pod.
  std::vector<std::string> ephemeral_claims;
  /// The CSI drivers of its inline volumes.
  std::vector<std::string> inline_drivers;
  /// For each inline disk of an old built-in kind, the driver against whose limit it counts.
  std::vector<std::string> inline_disks;
  /// The operating system that `spec.os` or the pod's own label names, if any.
  std::string system;
  std::string runtime_class;
  std::vector<RuntimeFeature> runtime_features;
  /// Lists the protections that follow from the pod alone. Lowering adds those that depend on other objects.
  std::vector<Protection> protections;
  std::int32_t priority = 0;
  Controller controller = Controller::kNone;
  MachinePart machine_part = MachinePart::kNone;
  bool per_node = false;
  bool writes_claims = false;
  bool pending = false;
  bool ready = false;
  bool terminating = false;
  /// The pod names evenkeel as its scheduler.
  bool ours_to_place = false;

  /// Pods are replicas of each other if this is the same.
  [[nodiscard]] std::string replica_set() const { return owner.key + role; }
  auto operator<=>(const PodShape&) const = default;
};

struct PodRecord {
  /// Points into Records::shapes.
  const PodShape* shape = nullptr;
  /// This is empty while the pod waits for a node.
  std::string node;
  /// The pod is not bound yet, but the scheduler keeps room for it on `node`.
  bool is_nominated = false;

  bool operator==(const PodRecord&) const = default;
};

/// The restarts and states of a pod's regular, init or ephemeral containers.
struct ContainerLives {
  std::int64_t restarts = 0;
  /// These list the reasons that the waiting and the terminated containers give.
  std::vector<std::string> waiting;
  std::vector<std::string> terminated;
  std::vector<std::int64_t> exit_codes;
};

/// The age and state of a pod that is on a node, which only descheduler plugins ask about. Times are in Unix
/// seconds.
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
  /// The pod has the descheduler's `evict` annotation, which overrides the evictor's protections.
  bool invites_eviction = false;
  bool has_local_storage = false;
  bool has_device_claims = false;

  [[nodiscard]] bool has_finished() const { return phase == "Succeeded" || phase == "Failed"; }
};

/// A pod that waits for evenkeel to place it.
struct Applicant {
  std::string uid;
  /// Names the resource that matters most to the pod, if an annotation gives one.
  std::string resource;
  /// Holds the present message of its PodScheduled condition.
  std::string refusal;
};

struct NodeRecord {
  Labels labels;
  Amounts allocatable;
  std::vector<Taint> taints;
  /// The names of its runtime handlers. Older nodes report none.
  std::set<std::string> runtime_handlers;
  std::set<RuntimeFeature> runtime_features;
  /// How many volumes each CSI driver has attached, whether or not a pod still uses them.
  std::map<std::string, Amount> attached_volumes;
  /// Says why evenkeel closed the node, if it did.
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
  /// The budget has all the healthy pods that it asks for.
  bool met = false;
  bool unready_leave_freely = false;
  /// This is false for an unhealthyPodEvictionPolicy that evenkeel does not know.
  bool understood = true;

  bool operator==(const BudgetRecord&) const = default;
};

struct ClaimRecord {
  /// This is empty while the claim is unbound.
  std::string volume;
  bool deleting = false;
  std::string storage_class;
  /// It asks for access from one node only, whatever else its volume offers.
  bool single_writer = false;
  /// It is ReadWriteOncePod.
  bool single_pod = false;

  bool operator==(const ClaimRecord&) const = default;
};

struct VolumeRecord {
  std::optional<NodeTerms> node_affinity;
  Labels zone_labels;
  std::string driver;
  /// Names the claim that the volume is bound to, as `namespace/name`.
  std::string claim;
  bool one_node_only = false;
  /// The volume is a folder or a disk of whichever node mounts it.
  bool is_local = false;
  /// A node needs the driver in order to mount it. The old built-in kinds may do without.
  bool needs_driver = false;

  bool operator==(const VolumeRecord&) const = default;
};

/// A KubeVirt VirtualMachineInstance.
struct MachineRecord {
  std::string uid;
  std::string node;
  /// The model of processor that it asks for, such as `host-model`.
  std::string processor;
  /// Why it cannot be migrated now, as the words of a protection, or an empty text.
  std::string obstacle;
  /// Its own node selector names a host.
  bool is_pinned = false;

  bool operator==(const MachineRecord&) const = default;
};

/// The shape of the pod that was decoded last. The next pod of a list is mostly its replica.
struct LastShape {
  io::JsonMemo memo;
  const PodShape* shape = nullptr;
  /// A shape depends on the time, in Unix seconds, at which it is decoded.
  std::int64_t now = 0;
};

/// Everything read so far, keyed by `name` or `namespace/name`.
struct Records {
  Records() = default;
  // A copy's pods would point at the original's shapes.
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;
  ~Records() = default;

  std::map<std::string, NodeRecord> nodes;
  /// Pods and shapes are so many that each lie together, where their memory can be given back in one piece.
  std::pmr::unsynchronized_pool_resource pod_memory;
  std::pmr::map<std::string, PodRecord> pods{&pod_memory};
  std::pmr::unsynchronized_pool_resource shape_memory;
  std::pmr::set<PodShape> shapes{&shape_memory};
  /// Whoever erases shapes must reset this.
  LastShape last;
  std::map<std::string, Applicant> applicants;
  /// `lives` takes much memory, so it is filled only if this is set, as it is under a descheduler policy.
  bool keeps_lives = false;
  std::map<std::string, PodLife> lives;
  std::map<std::string, std::int64_t> priority_classes;
  /// Holds Prometheus' answers, by query and then by node.
  std::map<std::string, std::map<std::string, double>> answers;
  std::map<std::string, BudgetRecord> budgets;
  std::map<std::string, ClaimRecord> claims;
  std::map<std::string, VolumeRecord> volumes;
  /// Holds each node's CSI drivers, with how many volumes each may attach. kLargestAmount means no limit.
  std::map<std::string, Amounts> csi_drivers;
  std::map<std::string, Labels> namespaces;
  /// Says for each Deployment whether its strategy is Recreate.
  std::map<std::string, bool> recreates;
  std::map<std::string, MachineRecord> machines;
  /// Holds the key of the machine for each migration that has not ended.
  std::map<std::string, std::string> migrations;
  /// This is false where KubeVirt is too old to be told a migration's target.
  bool can_aim_migrations = true;
  std::map<std::string, Reading> node_usage;
  std::map<std::string, Reading> pod_usage;
  /// Lists the kinds that the input covered, even if only with an empty list.
  std::set<std::string, std::less<>> kinds;
  bool has_cluster_autoscaler = false;
  /// Holds the UID of the namespace kube-system, which lasts as long as the cluster.
  std::string identity;
};

}  // namespace evenkeel::kubernetes
