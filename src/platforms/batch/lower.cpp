#include <fmt/core.h>

#include <algorithm>

#include "platforms/batch/state.h"

namespace evenkeel::batch {
namespace {

/// The count of processors in thousandths. It saturates, since a request can be absurd.
Amount millicores_in(Amount cpus) { return 1000 * std::clamp<Amount>(cpus, 0, kLargestAmount / 1000); }

std::int64_t count_within(std::int64_t count, std::int64_t most = kAnyCount) {
  return std::clamp<std::int64_t>(count, 1, most);
}

/// What any one node of the layout must offer.
std::vector<Request> least_of(const Layout& layout) {
  std::vector<Request> least = layout.per_node;
  for (const Portion& portion : layout.portions) {
    const std::int64_t times = layout.most_nodes == 1 ? portion.count : portion.least_per_node;
    for (const Request& request : portion.each) {
      const Amount amount = std::min(request.amount, kLargestAmount / times) * times;
      const auto known = std::ranges::find(least, request.resource, &Request::resource);
      if (known == least.end()) {
        least.push_back({request.resource, amount});
      } else {
        known->amount = std::max(known->amount, amount);
      }
    }
  }
  return least;
}

/// Whether one node must take all of it, so that plain requests and filters say all that there is to say.
bool is_for_one_node(const Layout& layout) {
  const auto is_whole = [&](const Portion& portion) {
    return portion.least_per_node <= portion.count && portion.count <= portion.most_per_node &&
           (layout.most_nodes == 1 || portion.count == portion.least_per_node);
  };
  return layout.least_nodes == 1 && layout.quotas.empty() && std::ranges::all_of(layout.portions, is_whole);
}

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
  // Without a boot id, only its absence and return can show that a node has booted.
  if (own.boot_id.empty() && own.responds && !own.purpose().empty())
    node.power_info.not_to_wake = "its batch system has yet to notice that it is off";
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
    const auto repeated = std::ranges::unique(workloads_, {}, &Workload::name);
    workloads_.erase(repeated.begin(), repeated.end());
    for (Workload& workload : workloads_) cluster_.workloads.add(std::move(workload));
    return std::move(cluster_);
  }

 private:
  ResourceId add_resource(const std::string& name, Unit unit = Unit::kCount) {
    if (const auto known = cluster_.find_resource(name)) return *known;
    for (Node& node : cluster_.nodes) node.capacity.add(0);
    return cluster_.resources.add({name, unit});
  }

  std::vector<Request> requests_for(const Amounts& amounts) {
    std::vector<Request> requests;
    const auto add = [&](ResourceId resource, Amount amount) {
      if (amount > 0) requests.push_back({resource, std::min(amount, kLargestAmount)});
    };
    add(kCpu, millicores_in(amounts.cpus));
    add(kMemory, amounts.memory);
    for (const auto& [name, count] : amounts.resources) {
      if (count > 0) add(add_resource(name), count);
    }
    return requests;
  }

  void add_node(const std::string& name, const BatchNode& own) {
    Node& node = cluster_.nodes[cluster_.nodes.add(lower_node(name, own))];
    node.capacity = Table<ResourceId, Amount>(cluster_.resources.size());
    node.capacity[kCpu] = millicores_in(own.cpus);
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
      const std::vector<Request> in_use =
          requests_for({node.cpus_in_use, node.memory_in_use, node.resources_in_use});
      for (std::int64_t at = 0; const RunningJob* job : own) {
        Profile profile{.requests = in_use,
                        .protections = {{ProtectionKind::kNever, "jobs never move"}},
                        .labels = job->labels};
        for (Request& request : profile.requests) request.amount = (request.amount + at) / std::ssize(own);
        workloads_.push_back({.name = fmt::format("job/{}@{}", job->id, name),
                              .profile = cluster_.profiles.add(std::move(profile)),
                              .node = id});
        ++at;
      }
    }
  }

  void add_pending() {
    std::int32_t rank = 0;
    for (const PendingJob& job : state_.pending) {
      Profile profile = profile_of(job);
      profile.priority = --rank;
      workloads_.push_back(
          {.name = workload_name(job), .profile = cluster_.profiles.add(std::move(profile))});
    }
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

  Layout layout_of(const Shape& shape, bool lacks_nodes) {
    Layout layout{.least_nodes = count_within(shape.least_nodes),
                  .most_nodes = count_within(shape.most_nodes),
                  .per_node = requests_for(shape.per_node),
                  .exclusive = shape.exclusive};
    for (const Constraint& constraint : shape.constraints) layout.filters.push_back(filter(constraint));
    for (const auto& [count, constraint] : shape.partial_constraints)
      layout.quotas.push_back({filter(constraint), count_within(count)});
    for (const Tasks& tasks : shape.tasks) {
      layout.portions.push_back({requests_for(tasks.each), count_within(tasks.count),
                                 count_within(tasks.least_per_node, kMostPerNode),
                                 count_within(tasks.most_per_node)});
    }
    // Our sums may say that it fits beside running work, but the system knows more and says that it does not.
    if (lacks_nodes && is_for_one_node(layout)) {
      layout.filters.push_back(filter({"wait for a node that is not in use", [&](const std::string& name) {
                                         const BatchNode& node = state_.nodes.at(name);
                                         return !node.is_busy || !node.purpose().empty();
                                       }}));
    }
    return layout;
  }

  Profile profile_of(const PendingJob& job) {
    Profile profile{.gang = true, .job = {.copies = count_within(job.copies, kMostCopies)}};
    if (!job.hold.empty()) profile.protections.push_back({ProtectionKind::kUnjudged, job.hold});
    std::vector<Component>& components = profile.job.components;
    for (const std::vector<Shape>& shapes : job.components) {
      Component& component = components.emplace_back();
      for (const Shape& shape : shapes)
        component.push_back(layout_of(shape, job.lacks_nodes && job.components.size() == 1));
    }
    // A job that says nothing of its needs fits nowhere.
    if (components.empty()) components.emplace_back();
    if (components.front().empty()) return profile;
    const Layout& first = components.front().front();
    profile.requests = least_of(first);
    profile.needs_empty_node = first.exclusive;
    for (const FilterId id : first.filters) {
      const auto has_it = [&](const Layout& layout) { return std::ranges::count(layout.filters, id) > 0; };
      if (std::ranges::all_of(components.front(), has_it)) profile.filters.push_back(id);
    }
    profile.gang = components.size() > 1 || components.front().size() > 1 || !is_for_one_node(first);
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
