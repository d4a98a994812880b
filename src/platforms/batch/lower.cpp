#include <fmt/core.h>

#include <algorithm>

#include "platforms/batch/state.h"

namespace evenkeel::batch {
namespace {

/// Pending jobs beyond this many for each processor of the cluster cannot need any more nodes.
constexpr std::int64_t kMostPiecesForEachCpu = 2;

Node lower_node(const std::string& name, const BatchNode& own) {
  Node node{
      .name = name, .labels = own.labels, .power = own.power, .manager = own.manager, .vital = own.vital};
  node.labels.emplace_back("node", name);
  std::ranges::sort(node.labels);
  node.labels.erase(std::ranges::unique(node.labels).begin(), node.labels.end());
  if (!own.unknown_state.empty()) {
    node.closure = Closure{fmt::format("in the state {}, which evenkeel leaves alone", own.unknown_state)};
  } else if (own.drain) {
    node.closure = own.purpose().empty() ? Closure{own.drain->state} : our_closure(own.purpose());
    node.closure->reason += fmt::format(" ({})", own.drain->reason);
  }
  return node;
}

class Lowering {
 public:
  Lowering(const BatchState& state, const Naming& naming, std::int64_t now)
      : state_(state),
        now_(now),
        cluster_{.name = state.name,
                 .identity = naming.identity_of(state.name),
                 .platform = std::string(naming.name),
                 .noun = "job",
                 .notes = state.notes,
                 .work_moves = false,
                 .knows_idle_times = state.knows_idle_times} {}

  Cluster run() {
    add_resource("cpu", Unit::kMillicores);
    add_resource("memory", Unit::kBytes);
    for (const auto& [name, node] : state_.nodes) add_node(name, node);
    cluster_.topologies.add(host_topology(cluster_.nodes.size()));
    add_running();
    add_pending();
    std::ranges::sort(workloads_, {}, &Workload::name);
    for (Workload& workload : workloads_) cluster_.workloads.add(std::move(workload));
    return std::move(cluster_);
  }

 private:
  ResourceId add_resource(const std::string& name, Unit unit = Unit::kCount) {
    if (const auto known = cluster_.find_resource(name)) return *known;
    for (Node& node : cluster_.nodes) node.capacity.add(0);
    return cluster_.resources.add({name, unit});
  }

  void add_requests(const Resources& resources, Profile& profile) {
    for (const auto& [name, count] : resources) profile.requests.push_back({add_resource(name), count});
  }

  void add_node(const std::string& name, const BatchNode& own) {
    Node& node = cluster_.nodes[cluster_.nodes.add(lower_node(name, own))];
    node.capacity = Table<ResourceId, Amount>(cluster_.resources.size());
    node.capacity[kCpu] = 1000 * own.cpus;
    node.capacity[kMemory] = std::max<Amount>(0, own.memory);
    for (const auto& [kind, count] : own.resources) {
      const ResourceId resource = add_resource(kind);
      node.capacity[resource] = count;
    }
    if (own.last_busy && !own.is_busy)
      node.power_info.idle = std::max<std::int64_t>(0, now_ - *own.last_busy);
  }

  /// A system gives a node's use as a whole, and may hide other people's jobs. So that figure is shared out
  /// among the jobs that are listed, or given to one unlisted job.
  void add_running() {
    std::map<std::string, std::vector<const RunningJob*>> jobs;
    for (const RunningJob& job : state_.running) {
      for (const std::string& node : job.nodes) jobs[node].push_back(&job);
    }
    const RunningJob unseen{.id = "unlisted"};
    for (const NodeId id : cluster_.nodes.ids()) {
      const std::string& name = cluster_.nodes[id].name;
      const BatchNode& node = state_.nodes.at(name);
      std::vector<const RunningJob*>& own = jobs[name];
      if (own.empty() && node.is_busy) own.push_back(&unseen);
      for (const RunningJob* job : own) {
        Profile profile{.requests = {{kCpu, 1000 * node.cpus_in_use / std::ssize(own)},
                                     {kMemory, node.memory_in_use / std::ssize(own)}},
                        .protections = {{ProtectionKind::kNever, "jobs never move"}},
                        .labels = job->labels};
        add_requests(job->resources, profile);
        workloads_.push_back({.name = fmt::format("job/{}@{}", job->id, name),
                              .profile = cluster_.profiles.add(std::move(profile)),
                              .node = id});
      }
    }
  }

  void add_pending() {
    std::int64_t room = 0;
    for (const auto& entry : state_.nodes) room += kMostPiecesForEachCpu * entry.second.cpus;
    std::int32_t rank = 0;
    for (const PendingJob& job : state_.pending) {
      Profile profile = profile_of(job);
      profile.priority = --rank;
      const bool held = !job.hold.empty();
      for (std::int64_t task = 0; task < (held ? 1 : job.tasks) && (task == 0 || room > 0); ++task) {
        add_pieces(job, task, profile, held ? 1 : job.nodes);
        room -= held ? 0 : job.cpus;
      }
    }
  }

  /// A job becomes one waiting workload for each node that it needs.
  void add_pieces(const PendingJob& job, std::int64_t task, Profile profile, std::int64_t pieces) {
    if (pieces > 1) {
      profile.gang = true;
      profile.memberships.push_back({cluster_.rules.add({.words = "need for nodes of its own"}), true, true});
    }
    std::int64_t made = 0;
    const auto add = [&](std::int64_t count, std::optional<FilterId> also) {
      if (made == pieces) return;
      Profile own = profile;
      if (also) own.filters.push_back(*also);
      const ProfileId shared = cluster_.profiles.add(std::move(own));
      for (const std::int64_t end = made + std::min(count, pieces - made); made < end; ++made) {
        workloads_.push_back(
            {.name = fmt::format(
                 "job/{}{}{}", job.id, job.tasks > 1 ? fmt::format("#{}", task + 1) : "",
                 pieces > 1 ? fmt::format(".{:0{}}", made + 1, std::to_string(pieces).size()) : ""),
             .profile = shared});
      }
    };
    // The choosiest pieces come first, so that the others do not take their nodes.
    for (const auto& [count, constraint] : job.partial_constraints) add(count, filter(constraint));
    add(pieces, std::nullopt);
  }

  FilterId filter(const Constraint& constraint) {
    const auto [at, fresh] = filters_.try_emplace(constraint.words);
    if (fresh) {
      Filter made{FilterKind::kPlacement, constraint.words};
      for (const auto& entry : state_.nodes) made.allowed.add(constraint.allows(entry.first));
      at->second = cluster_.filters.add(std::move(made));
    }
    return at->second;
  }

  Profile profile_of(const PendingJob& job) {
    Profile profile{
        .requests = {{kCpu, 1000 * ((job.cpus + job.nodes - 1) / job.nodes)}, {kMemory, job.memory}},
        .needs_empty_node = job.exclusive};
    add_requests(job.resources, profile);
    if (!job.hold.empty()) profile.protections.push_back({ProtectionKind::kUnjudged, job.hold});
    for (const Constraint& constraint : job.constraints) profile.filters.push_back(filter(constraint));
    // Our sums may say that it fits beside running work, but the system knows more and says that it does not.
    if (job.lacks_nodes && job.nodes == 1) {
      profile.filters.push_back(filter({"wait for a node that is not in use", [&](const std::string& name) {
                                          const BatchNode& node = state_.nodes.at(name);
                                          return !node.is_busy || !node.purpose().empty();
                                        }}));
    }
    return profile;
  }

  const BatchState& state_;
  std::int64_t now_;
  Cluster cluster_;
  std::vector<Workload> workloads_;
  std::map<std::string, FilterId> filters_;
};

}  // namespace

Cluster lower(const BatchState& state, const Naming& naming, std::int64_t now) {
  return Lowering(state, naming, now).run();
}

}  // namespace evenkeel::batch
