#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "io/limits.h"
#include "model/names.h"
#include "model/node_sets.h"
#include "model/questions/prices.h"
#include "platforms/nomad/lowering.h"

namespace evenkeel::nomad {
namespace {

/// Stands for no limit on a node's allocations.
constexpr Amount kManySlots = 10'000;

Labels labels_of(const NodeRecord& node) {
  Texts labels{{"datacenter", node.datacenter}, {"pool", node.pool}};
  if (!node.node_class.empty()) labels["class"] = node.node_class;
  for (const auto& [label, attribute] : std::initializer_list<std::pair<std::string_view, const char*>>{
           {kTypeLabel, "platform.aws.instance-type"},
           {kTypeLabel, "platform.gce.machine-type"},
           {kTypeLabel, "platform.azure.vm-size"},
           {kArchitectureLabel, "cpu.arch"},
           {"zone", "platform.aws.placement.availability-zone"},
           {"zone", "platform.gce.zone"},
           {"zone", "platform.azure.zone"}}) {
    if (node.attributes.contains(attribute)) labels.emplace(label, node.attributes.at(attribute));
  }
  for (const auto& entry : node.meta) {
    if (!entry.first.starts_with("connect.")) labels.insert(entry);
  }
  return {labels.begin(), labels.end()};
}

std::optional<Closure> closure_of(const NodeRecord& node, const Texts& closures) {
  if (const auto ours = closures.find(node.id); ours != closures.end()) return our_closure(ours->second);
  if (node.is_draining) return Closure{"being drained by Nomad"};
  return node.is_eligible ? std::nullopt : std::optional(Closure{"ineligible"});
}

void add_nodes(const Records& records, Lowering& lowering) {
  for (const auto& [name, record] : nodes_by_name(records)) {
    Node node{.name = name,
              .labels = labels_of(*record),
              .power = record->status == "ready" ? Power::kOn : Power::kUnknown,
              .closure = closure_of(*record, records.closures)};
    for (const Amount amount :
         {record->size.cpu, record->size.memory,
          record->most_allocations > 0 ? record->most_allocations : kManySlots, record->size.disk})
      node.capacity.add(amount);
    if (std::ranges::count(record->host_volumes | std::views::values, false) > 0)
      node.holds_data = "it has a writable host volume, and also-stop does not name it";
    lowering.cluster.nodes.add(std::move(node));
    lowering.nodes.add(record);
  }
}

/// Adds the workloads of one group, each with the profile that suits its state.
class WorkloadLowering {
 public:
  WorkloadLowering(Lowering& lowering, const JobKey& key, const JobRecord& job, const std::string& group)
      : lowering_(lowering),
        job_(job),
        group_(job.groups.at(group)),
        name_(fmt::format("{}/{}.{}", key.first, key.second, group)),
        shared_(lower_group(lowering, key, job, group)) {}

  void add_running(const std::string& name, const AllocationRecord& allocation, NodeId node) {
    Profile profile = shared_.profile;
    const Size size = allocation.size.value_or(group_.size);
    for (Request& request : profile.requests) {
      if (request.resource == kCpu) request.amount = size.cpu;
      if (request.resource == kMemory) request.amount = size.memory;
      if (request.resource == kDisk) request.amount = size.disk;
    }
    const bool is_ready =
        allocation.client_status == "running" && !allocation.is_leaving && allocation.is_healthy != false;
    ready_ += is_ready && !allocation.is_canary ? 1 : 0;
    if (allocation.is_leaving || job_.is_idle) {
      profile.protections = {{ProtectionKind::kNever, "being stopped"}};
      profile.not_restarted = "it is being stopped";
      profile.memberships.clear();
    } else if (allocation.is_canary || allocation.job_version != job_.version) {
      // Its replacement would run another version of the job.
      profile.protections.push_back({ProtectionKind::kDrainOnly, "unfinished update of its job"});
    } else if (!is_ready) {
      profile.protections.push_back({ProtectionKind::kDrainOnly, "not running healthily"});
    }
    for (const std::string& target : shared_.limited_properties)
      profile.filters.push_back(same_value(target, node));
    for (const Spread& spread : shared_.targeted_spreads)
      profile.preferences.push_back({same_value(spread.attribute, node), spread.weight});
    add(name, std::move(profile), node);
  }

  void add_waiting(std::int64_t count) {
    Profile profile = shared_.profile;
    if (!shared_.limited_properties.empty())
      profile.protections.push_back({ProtectionKind::kUnjudged, "distinct_property with a limit above one"});
    io::require_at_most(lowering_.cluster.workloads.size() + static_cast<std::size_t>(count),
                        io::kMostWorkloads, "allocations");
    for (std::int64_t number = 1; number <= count; ++number)
      add(fmt::format("{}+{}", name_, number), profile, std::nullopt);
  }

  /// A system job comes back to a node as soon as that is open and up, so its room is not free.
  void add_to_closed_nodes() {
    const Cluster& cluster = lowering_.cluster;
    for (const NodeId id : cluster.nodes.ids()) {
      const Node& node = cluster.nodes[id];
      const auto allows = [&](FilterId own) { return cluster.filters[own].allowed[id]; };
      if ((node.closure || node.power != Power::kOn) && !hosts_.contains(id) &&
          std::ranges::all_of(shared_.profile.filters, allows))
        add(fmt::format("{}@{}", name_, node.name), shared_.profile, id);
    }
  }

  /// As in a drain, no more than `max_parallel` of a service's allocations may be down at once.
  void add_budget() {
    if (job_.type != "service") return;
    const std::int64_t down = std::max<std::int64_t>(0, group_.count - ready_);
    const BudgetId budget = lowering_.cluster.budgets.add(
        {"migrate block of " + name_,
         static_cast<std::int32_t>(std::max<std::int64_t>(0, group_.max_parallel - down))});
    for (const ProfileId id : profiles_) lowering_.cluster.profiles[id].budgets = {budget};
  }

 private:
  FilterId same_value(const std::string& target, NodeId node) {
    const std::optional<std::string> value = value_of(target, *lowering_.nodes[node]);
    return lowering_.filter(FilterKind::kPlacement,
                            fmt::format("share of {} {}", target, value.value_or("unset")),
                            [&](const NodeRecord& other) { return value_of(target, other) == value; });
  }

  void add(std::string name, Profile profile, std::optional<NodeId> node) {
    Cluster& cluster = lowering_.cluster;
    const auto known =
        std::ranges::find_if(profiles_, [&](ProfileId id) { return cluster.profiles[id] == profile; });
    const ProfileId id =
        known != profiles_.end() ? *known : profiles_.emplace_back(cluster.profiles.add(std::move(profile)));
    cluster.workloads.add({.name = std::move(name), .profile = id, .node = node});
    if (node) hosts_.insert(*node);
  }

  Lowering& lowering_;
  const JobRecord& job_;
  const GroupRecord& group_;
  std::string name_;
  LoweredGroup shared_;
  std::vector<ProfileId> profiles_;
  std::set<NodeId> hosts_;
  std::int64_t ready_ = 0;
};

void add_stray(const std::string& name, const AllocationRecord& allocation, NodeId node, Cluster& cluster) {
  const Size size = allocation.size.value_or(Size{});
  const ProfileId profile = cluster.profiles.add(
      {.requests = {{kCpu, size.cpu}, {kMemory, size.memory}, {kSlots, 1}, {kDisk, size.disk}},
       .protections = {{ProtectionKind::kUnjudged, "its job is not in the input"}}});
  cluster.workloads.add({.name = name, .profile = profile, .node = node});
}

/// Each address of a node has ports of its own, so allocations that Nomad has put side by side with one
/// static port break no rule. They may still go only to nodes on which the port is free.
void accept_shared_ports(Lowering& lowering) {
  Cluster& cluster = lowering.cluster;
  std::map<RuleId, std::map<NodeId, std::vector<WorkloadId>>> holders;
  for (const WorkloadId id : cluster.workloads.ids()) {
    for (const Membership& member : cluster.profile_of(id).memberships) {
      const std::optional<NodeId> node = cluster.workloads[id].node;
      if (node && cluster.rules[member.rule].words.starts_with(kStaticPort))
        holders[member.rule][*node].push_back(id);
    }
  }
  for (const auto& port : holders) {
    NodeSet free(cluster.nodes.size(), true);
    for (const NodeId node : port.second | std::views::keys) free[node] = false;
    for (const auto& [node, workloads] : port.second) {
      if (workloads.size() == 1) continue;
      Filter filter{.words = cluster.rules[port.first].words, .allowed = free};
      filter.allowed[node] = true;
      const FilterId id = cluster.filters.add(std::move(filter));
      amend(cluster, workloads, [&](Profile& profile) {
        std::ranges::find(profile.memberships, port.first, &Membership::rule)->bound = false;
        profile.filters.push_back(id);
      });
    }
  }
}

void add_workloads(const Records& records, Lowering& lowering) {
  std::map<std::pair<JobKey, std::string>, WorkloadLowering> groups;
  const auto group_of = [&](const JobKey& key, const std::string& group) -> WorkloadLowering* {
    const auto job = records.jobs.find(key);
    if (job == records.jobs.end() || !job->second.groups.contains(group)) return nullptr;
    return &groups.try_emplace({key, group}, lowering, key, job->second, group).first->second;
  };
  std::map<std::string_view, NodeId> node_ids;
  for (const NodeId id : lowering.nodes.ids()) node_ids.emplace(lowering.nodes[id]->id, id);
  for (const auto& [name, allocation] : allocations_by_name(records)) {
    const auto node = node_ids.find(allocation->node_id);
    if (node == node_ids.end()) continue;
    if (WorkloadLowering* group = group_of(allocation->job, allocation->group)) {
      group->add_running(name, *allocation, node->second);
    } else {
      add_stray(name, *allocation, node->second, lowering.cluster);
    }
  }
  for (const auto& [key, job] : records.jobs) {
    const auto queued = records.queued.find(key);
    for (const std::string& name : job.groups | std::views::keys) {
      if (job.is_idle || job.type == "sysbatch") continue;
      if (job.type == "system") {
        group_of(key, name)->add_to_closed_nodes();
      } else if (queued != records.queued.end() && queued->second.contains(name)) {
        group_of(key, name)->add_waiting(queued->second.at(name));
      }
    }
  }
  for (WorkloadLowering& group : groups | std::views::values) group.add_budget();
  accept_shared_ports(lowering);
  std::ranges::sort(lowering.cluster.workloads, {}, &Workload::name);
}

}  // namespace

std::map<std::string, const NodeRecord*> nodes_by_name(const Records& records) {
  const auto rank = [](const NodeRecord* node) {
    return std::pair{node->status == "ready", node->modify_index};
  };
  std::map<std::string, const NodeRecord*> named;
  for (const NodeRecord& node : records.nodes | std::views::values) {
    const NodeRecord* own = &node;
    const auto [known, is_new] = named.try_emplace(node.name, own);
    if (!is_new && rank(own) > rank(known->second)) std::swap(own, known->second);
    // Nomad lets two running clients share a name.
    if (!is_new && own->status == "ready") named.emplace(own->name + "@" + own->id.substr(0, 8), own);
  }
  return named;
}

std::map<std::string, const AllocationRecord*> allocations_by_name(const Records& records) {
  std::vector<const AllocationRecord*> holding;
  for (const AllocationRecord& allocation : records.allocations | std::views::values) {
    if (allocation.holds_room()) holding.push_back(&allocation);
  }
  std::ranges::stable_sort(
      holding, {}, [](const AllocationRecord* own) { return std::pair{own->is_leaving, own->create_index}; });
  std::map<std::string, const AllocationRecord*> named;
  for (const AllocationRecord* own : holding) {
    if (!named.try_emplace(own->workload(), own).second)
      named.emplace(own->workload() + "@" + own->id.substr(0, 8), own);
  }
  return named;
}

bool is_heeded_by_nomad(const Filter& filter) {
  return std::ranges::any_of(spelt("datacenters ", "node pool ", "driver ", "constraint "),
                             [&](std::string_view start) { return filter.words.starts_with(start); });
}

FilterId Lowering::filter(FilterKind kind, const std::string& words, const NodeTest& allows) {
  if (const auto known = filters.find(words); known != filters.end()) return known->second;
  io::require_at_most((filters.size() + 1) * nodes.size(), io::kMostPairs,
                      "pairs of a constraint and a node");
  Filter made{kind, words};
  for (const NodeRecord* node : nodes) made.allowed.add(allows(*node));
  return filters[words] = cluster.filters.add(std::move(made));
}

TopologyId Lowering::topology(const std::string& target) {
  if (const auto known = topologies.find(target); known != topologies.end()) return known->second;
  if (target.empty()) return topologies[target] = cluster.topologies.add(host_topology(nodes.size()));
  // The name is that of the label with the same values.
  const std::vector<std::string> parts = words_in(target, "${}");
  Topology made{.name = parts.empty() ? target : parts.front().substr(parts.front().find('.') + 1)};
  std::map<std::string, std::int32_t> domains;
  for (const NodeRecord* node : nodes) {
    const std::optional<std::string> value = value_of(target, *node);
    made.domain.add(value ? domains.try_emplace(*value, std::ssize(domains)).first->second : kNoDomain);
  }
  return topologies[target] = cluster.topologies.add(std::move(made));
}

RuleId Lowering::rule(Rule wanted) {
  const auto [known, is_new] = rules.try_emplace(wanted.words);
  if (is_new) known->second = cluster.rules.add(std::move(wanted));
  return known->second;
}

ResourceId Lowering::devices_of(const std::string& type) {
  const std::string name = "device/" + type;
  if (const auto known = cluster.find_resource(name)) return *known;
  io::require_at_most(cluster.resources.size() + 1, io::kMostResources, "types of device");
  for (const NodeId id : nodes.ids()) {
    Amount count = 0;
    for (const Devices& own : nodes[id]->devices) count += own.type == type ? own.count : 0;
    cluster.nodes[id].capacity.add(count);
  }
  return cluster.resources.add({name});
}

Cluster lower(const Records& records) {
  Lowering lowering{
      .cluster = {.platform = "Nomad",
                  .noun = "allocation",
                  .notes = {"Nomad counts processors in MHz, and a core here stands for 1,000 of them."}}};
  Cluster& cluster = lowering.cluster;
  for (const Resource& resource : {Resource{"cpu", Unit::kMillicores},
                                   {"memory", Unit::kBytes},
                                   {"allocations"},
                                   {"disk", Unit::kBytes}})
    cluster.resources.add(resource);
  add_nodes(records, lowering);
  add_workloads(records, lowering);
  find_usable_nodes(cluster);
  return std::move(cluster);
}

}  // namespace evenkeel::nomad
