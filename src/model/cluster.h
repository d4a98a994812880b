#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/boxed.h"
#include "model/amount.h"
#include "model/descheduling_task.h"
#include "model/ids.h"
#include "model/jobs/job_request.h"
#include "model/labels.h"
#include "model/rule.h"

/// The one model into which every platform is lowered: nodes, workloads, and the rules between them. It is
/// plain data, which the planner, the checker and the reports only read.
namespace evenkeel {

/// Money is in millionths of any one currency, so that a sum is the same in any order.
using Money = std::int64_t;
inline constexpr Money kOneUnit = 1'000'000;

enum class Unit : std::uint8_t { kMillicores, kBytes, kCount };
/// Whether a load is taken from what workloads request or from what they are measured to use.
enum class Figure : std::uint8_t { kRequested, kMeasured };
/// When the requests for a resource must stay within a node's capacity.
enum class Fit : std::uint8_t { kAlways, kWhenPacking, kNever };

struct Resource {
  std::string name;
  Unit unit = Unit::kCount;
  Fit requests_fit = Fit::kAlways;
  bool measured_use_fits = false;

  bool operator==(const Resource&) const = default;
};

/// Every cluster lists these two first. Only they can be measured.
inline constexpr ResourceId kCpu{0};
inline constexpr ResourceId kMemory{1};
/// The use of CPU and of memory, indexed by those two ids.
using Reading = std::array<Amount, 2>;

enum class Power : std::uint8_t { kOn, kOff, kUnknown, kBooting, kStopping };

/// What is known of a node's power besides its state. Times are in seconds.
struct PowerInfo {
  /// How long the node has had no work, and how long it has been in its present power state.
  std::int64_t idle = 0;
  std::int64_t in_state = kLargestAmount;
  std::int64_t idle_watts = 0;
  /// `power disable` has exempted the node from its pool.
  bool disabled = false;
  /// If set, why the node may not be stopped, or woken, for now.
  std::string not_to_stop;
  std::string not_to_wake;
  /// Sentences about the node that a plan passes on to the operator.
  std::string notice;
  /// Opening the node has just failed, so others are opened in its place.
  bool failed_to_open = false;

  bool operator==(const PowerInfo&) const = default;
};

/// Why a node takes no new work.
struct Closure {
  std::string reason;   ///< It follows "it is", as in "cordoned".
  bool ours = false;    ///< evenkeel made it, and so may lift it.
  bool drains = false;  ///< The work on the node is to leave.

  bool operator==(const Closure&) const = default;
};

/// The purposes for which evenkeel closes a node for longer than a move, as its marks spell them.
inline constexpr std::string_view kForMaintenance = "maintenance";
inline constexpr std::string_view kForSpare = "spare";
/// The closure that evenkeel's mark with this purpose stands for.
[[nodiscard]] Closure our_closure(std::string_view purpose);

struct Node {
  std::string name;
  Labels labels;
  Table<ResourceId, Amount> capacity;
  /// Measured use that belongs to no workload. It is empty when the node has no reading.
  std::optional<Reading> own_use;
  Power power = Power::kOn;
  std::optional<Closure> closure;
  /// The autoscaler that manages this node, if any.
  std::string manager;
  /// If set, why work leaves this node only for a drain.
  std::string undisturbed;
  /// Emptying the node gains nothing, because it is never switched off.
  bool permanent = false;
  /// If set, why the node gets no arrivals although it is open. The text follows "it is".
  std::string aside;
  /// Little or none of the work may run on the node, so its load is not compared with that of nodes on which
  /// more may.
  bool outside_spread = false;
  /// Names the set of nodes with which this one can exchange work. It is empty where the cluster is one such
  /// set, and for a node on which no work may run.
  std::string node_set;
  /// If set, why the node is never switched off.
  std::string vital;
  /// If set, why the node is switched off only when its pool lists it under `also-stop`.
  std::string holds_data;
  /// The node's votes in the cluster's quorum.
  std::int64_t votes = 0;
  /// What an hour of the node costs, if that is known.
  std::optional<Money> price;
  PowerInfo power_info;

  /// Whether evenkeel closed the node for lack of demand, and so may open it again.
  [[nodiscard]] bool is_spare() const { return closure && closure->ours && !closure->drains; }
  bool operator==(const Node&) const = default;
};

/// What would lift a protection.
enum class ProtectionKind : std::uint8_t {
  kNever,
  /// The workload never moves, and where it could go cannot be judged either.
  kUnjudged,
  /// The workload cannot move, but a policy may evict it.
  kRooted,
  kDrainOnly,
  kDowntime,
  kStateful,
  kLocalStorage,
  kJobs,
  kSystemCritical,
  kStopped,
  /// Its only local storage is made afresh for each replacement.
  kScratch,
};

/// Whether `--allow` lifts a protection of this kind.
[[nodiscard]] constexpr bool has_flag(ProtectionKind kind) { return kind > ProtectionKind::kDrainOnly; }

struct Protection {
  ProtectionKind kind = ProtectionKind::kNever;
  std::string words;  ///< A noun phrase that holds no name: "only replica".

  auto operator<=>(const Protection&) const = default;
};

struct Preference {
  FilterId filter{};
  std::int32_t weight = 0;

  auto operator<=>(const Preference&) const = default;
};

/// What becomes of a workload whose node fails, on a platform that does not simply schedule it anew.
struct Failover {
  /// If set, why the platform does not start it again: "HA does not manage it".
  std::string unmanaged;
  /// Room is kept for it all the same, so that someone can start it by hand.
  bool needs_room = true;
  /// What it needs of a node is known in full.
  bool examined = true;
  /// What it needs of a node. The platform heeds no other filter, while a person heeds the profile's too.
  std::vector<FilterId> filters;
  /// The platform chooses among the nodes of the first of these of which any is left.
  std::vector<FilterId> ranks;

  bool operator==(const Failover&) const = default;
};

/// The volumes that a further replica would mount too, instead of getting its own.
struct SharedStorage {
  /// Where they can be reached.
  std::vector<FilterId> filters;
  /// One of them is attached to one node at a time.
  bool is_single_node = false;

  bool operator==(const SharedStorage&) const = default;
};

/// All that interchangeable workloads have in common.
struct Profile {
  std::vector<Request> requests;
  std::vector<FilterId> filters;
  std::vector<Preference> preferences;
  std::vector<Membership> memberships;
  std::vector<BudgetId> budgets;
  std::vector<Protection> protections;
  /// What house rules choose workloads by.
  Labels labels;
  /// What an operator calls the thing that these workloads are replicas of, such as "shop/web". It may be
  /// empty.
  std::string owner;
  /// If set, why nothing would start such a workload again after the loss of its node.
  std::string not_restarted;
  std::int32_t priority = 0;
  /// The workload runs on every node, so it neither moves nor keeps a node in use.
  bool per_node = false;
  /// The workload is not running, so it keeps no node in use either.
  bool dormant = false;
  /// The workload is still the same one after a move, so one plan may move it twice.
  bool keeps_identity = false;
  /// The waiting workloads with this profile start all at once or not at all.
  bool gang = false;
  bool needs_empty_node = false;
  /// All that a waiting batch job needs. Its `requests` and `filters` then say only what any one of its nodes
  /// must offer.
  JobRequest job;
  /// If unset, a failure leaves the workload waiting for a node, under all its rules.
  Boxed<Failover> failover;
  Boxed<SharedStorage> shared_storage;
  /// If set, a scenario has added a per-node workload, and this one waits for room on the node of this name.
  Boxed<std::string> intended_node;

  /// Whether such a workload keeps its node in use.
  [[nodiscard]] bool occupies() const { return !per_node && !dormant; }
  /// Returns zero for a resource that is not requested.
  [[nodiscard]] Amount request(ResourceId resource) const;
  bool operator==(const Profile&) const = default;
};

/// No move is expected to take more seconds, so that sums over a plan cannot overflow.
inline constexpr std::int64_t kLongestMove = 1'000'000'000;

/// What one move of a workload is expected to take.
struct MoveCost {
  /// The bytes to copy.
  Amount memory = 0;
  Amount disk = 0;
  /// The seconds that the move lasts, and for how many of them the workload is down.
  std::int64_t seconds = 0;
  std::int64_t downtime = 0;
  /// The cluster has no past move of this kind to go by.
  bool is_guess = false;

  bool operator==(const MoveCost&) const = default;
};

struct Workload {
  std::string name;
  ProfileId profile{};
  /// The node is unset while the workload waits for one.
  std::optional<NodeId> node;
  std::optional<Reading> measured;
  Amount disk = 0;
  /// This is unset where the platform cannot tell.
  Boxed<MoveCost> move_cost;

  bool operator==(const Workload&) const = default;
};

/// A workload that is gone with a node that a scenario has lost.
struct LostWork {
  std::string name;
  std::string owner;
  std::string reason;

  bool operator==(const LostWork&) const = default;
};

/// One observation of a cluster. Nodes and workloads are sorted by name, so that the order of the
/// input never reaches a plan.
struct Cluster {
  std::string name;
  /// Tells this cluster from all others, whatever it is called here. It is empty if the input cannot.
  std::string identity;
  std::string platform;
  /// The platform's word for a workload: "pod".
  std::string noun = "workload";
  Figure default_figure = Figure::kRequested;
  /// What the input lacked or cannot show.
  std::vector<std::string> gaps;
  /// Whole sentences that a reader of any plan for it should see.
  std::vector<std::string> notes;
  /// The flags of the scenario that has edited the cluster. No plan for such a cluster may be executed.
  std::vector<std::string> assumes;
  std::vector<LostWork> lost;
  /// This is false on a batch system, where work can only be left to end.
  bool work_moves = true;
  /// The platform itself says how long each node has been idle.
  bool knows_idle_times = false;
  /// How many votes may go off. It is unset where there is no quorum to keep.
  std::optional<std::int64_t> spare_votes;
  /// How many votes can fail before the platform restarts nothing. It is unset where that is not known.
  std::optional<std::int64_t> failover_votes;
  /// By power pool, the nodes that have been asked for and have yet to join.
  std::map<std::string, std::int64_t> incoming;

  /// By name, what people call each workload whose name is only a number.
  std::map<std::string, std::string> aliases;

  Table<ResourceId, Resource> resources;
  Table<NodeId, Node> nodes;
  Table<WorkloadId, Workload> workloads;
  Table<ProfileId, Profile> profiles;
  Table<FilterId, Filter> filters;
  Table<TopologyId, Topology> topologies;
  Table<RuleId, Rule> rules;
  Table<BudgetId, Budget> budgets;
  /// If set, the operator's policy says what is a problem, and waiting work is none.
  std::optional<DeschedulingTasks> descheduling;

  [[nodiscard]] const Profile& profile_of(WorkloadId id) const { return profiles[workloads[id].profile]; }
  /// These look up an exact name. The first two rely on the sort order.
  [[nodiscard]] std::optional<NodeId> find_node(std::string_view wanted) const;
  [[nodiscard]] std::optional<WorkloadId> find_workload(std::string_view wanted) const;
  [[nodiscard]] std::optional<ResourceId> find_resource(std::string_view wanted) const;
  /// Returns an empty text for a workload that has no alias.
  [[nodiscard]] std::string alias_of(WorkloadId id) const;
  /// The name, with the alias where there is one: "qemu/100 (mail)".
  [[nodiscard]] std::string title(WorkloadId id) const;

  bool operator==(const Cluster&) const = default;
};

/// Where each workload is. Plans are worked out on these, so that a cluster is never copied.
using Positions = Table<WorkloadId, std::optional<NodeId>>;

[[nodiscard]] Positions positions_of(const Cluster& cluster);

/// Changes the profiles of these workloads, and of no others that share them.
void amend(Cluster& cluster, const std::vector<WorkloadId>& workloads,
           const std::function<void(Profile&)>& change);

/// The topology in which each node is a domain of its own.
[[nodiscard]] Topology host_topology(std::size_t nodes);

}  // namespace evenkeel
