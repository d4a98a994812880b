#include "model/planning_context.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/names.h"

namespace evenkeel {
namespace {

bool lifted_by_drain(ProtectionKind kind, const Policy& policy) {
  if (kind == ProtectionKind::kJobs || kind == ProtectionKind::kSystemCritical) return policy.only_drains;
  return kind == ProtectionKind::kDrainOnly || kind == ProtectionKind::kDowntime ||
         kind == ProtectionKind::kStateful;
}

template <typename Values>
std::vector<std::string> names_in(const Values& values) {
  std::vector<std::string> found;
  for (const auto& value : values) found.push_back(value.name);
  return found;
}

}  // namespace

PlanningContext::PlanningContext(const Cluster& cluster, Policy policy)
    : cluster_(&cluster), policy_(std::move(policy)) {
  if (!policy_.relieve.empty() && goal() == Goal::kPack) {
    throw PolicyError("--relieve does nothing but relieve its node, so it cannot pack. Drop one of them.");
  }
  choose_metrics();
  assign_roles();
  form_pools();
  find_crowded_rules();
}

NodeId PlanningContext::node_named(const std::string& name, std::string_view flag) const {
  const auto node = cluster_->find_node(name);
  if (!node) {
    throw PolicyError(fmt::format("{}: there is no node \"{}\". The nodes are {}.", flag, name,
                                  some_of(names_in(cluster_->nodes), 8)));
  }
  if (!selects(parse_selector(policy_.selector), cluster_->nodes[*node].labels)) {
    throw PolicyError(fmt::format("{}: -l {} leaves out node {}. Widen the selector or name another node.",
                                  flag, policy_.selector, name));
  }
  return *node;
}

void PlanningContext::choose_metrics() {
  const auto measured = [](const Node& node) { return node.own_use.has_value(); };
  if (policy_.usage == Figure::kMeasured && std::ranges::none_of(cluster_->nodes, measured)) {
    throw PolicyError(
        "--usage actual: the input holds no measurements. Add metrics with -f, or use "
        "--usage requests.");
  }
  for (const std::string& name : policy_.resources) {
    const auto resource = cluster_->find_resource(name);
    if (!resource) {
      throw PolicyError(fmt::format("--resources: this cluster has no \"{}\". Choose from {}.", name,
                                    some_of(names_in(cluster_->resources), 12)));
    }
    const LoadMetric metric{*resource, *resource <= kMemory ? figure() : Figure::kRequested};
    if (std::ranges::find(balanced_, metric) == balanced_.end()) balanced_.push_back(metric);
  }
  for (const ResourceId id : cluster_->resources.ids()) {
    const Resource& resource = cluster_->resources[id];
    const bool packing = resource.requests_fit == Fit::kWhenPacking && goal() == Goal::kPack;
    if (resource.requests_fit == Fit::kAlways || packing) fitted_.push_back({id, Figure::kRequested});
    if (id > kMemory) continue;
    if (resource.measured_use_fits) fitted_.push_back({id, Figure::kMeasured});
    // Requests that may be overcommitted without limit say nothing about how full a node is.
    limited_.push_back({id, resource.requests_fit == Fit::kNever ? Figure::kMeasured : figure()});
  }
}

void PlanningContext::assign_roles() {
  const bool needs_reading = figure() == Figure::kMeasured || cluster_->resources[kMemory].measured_use_fits;
  Table<NodeId, std::optional<Closure>> closures;
  for (const Node& node : cluster_->nodes) closures.add(node.closure);

  for (const std::string& name : policy_.open) {
    auto& closure = closures[node_named(name, "--open")];
    if (std::ranges::find(policy_.drain, name) != policy_.drain.end()) {
      throw PolicyError(fmt::format("--open and --drain both name {}. Drop one of them.", name));
    }
    if (closure && !closure->ours) {
      throw PolicyError(fmt::format("--open: {} is {}, and not by evenkeel. Whoever closed it must open it.",
                                    name, closure->reason));
    }
    closure.reset();
  }
  for (const std::string& name : policy_.drain) {
    closures[node_named(name, "--drain")] = Closure{.reason = "being drained", .drains = true};
  }
  if (!policy_.relieve.empty()) relieved_ = node_named(policy_.relieve, "--relieve");

  for (const NodeId id : cluster_->nodes.ids()) {
    const Node& node = cluster_->nodes[id];
    const std::string_view state = node.power == Power::kUnknown ? "unreachable" : name_of(node.power);
    NodeRole role;
    if (const auto& closure = closures[id]) {
      role = {.closed = true, .drained = closure->drains, .refusal = closure->reason};
      if (node.power != Power::kOn) role.refusal = fmt::format("{}, and {}", state, role.refusal);
    } else if (node.power != Power::kOn) {
      role = {.closed = true, .refusal = std::string(state)};
    } else if (!node.aside.empty()) {
      role.refusal = node.aside;
    } else if (needs_reading && !node.own_use) {
      role.refusal = "without a usage reading";
    }
    role.balanced = role.refusal.empty() && (node.manager.empty() || policy_.goal.has_value());
    roles_.add(std::move(role));
  }
}

void PlanningContext::form_pools() {
  const Selector selector = parse_selector(policy_.selector);
  std::map<std::string, BalanceGroup> by_name;
  bool labelled = false;
  for (const NodeId id : cluster_->nodes.ids()) {
    const Labels& labels = cluster_->nodes[id].labels;
    if (!selects(selector, labels)) {
      roles_[id].refusal = "left out by -l";
      roles_[id].balanced = false;
      continue;
    }
    const std::string* value = find_label(labels, policy_.group_by);
    labelled = labelled || value != nullptr;
    std::string name;
    if (!policy_.group_by.empty()) {
      name = value != nullptr ? policy_.group_by + "=" + *value : "no " + policy_.group_by;
    }
    BalanceGroup& pool = by_name[name];
    pool.name = name;
    pool.nodes.push_back(id);
    if (roles_[id].refusal.empty()) pool.open.push_back(id);
    if (roles_[id].balanced) pool.balanced.push_back(id);
  }
  if (by_name.empty() && !selector.empty()) {
    throw PolicyError(fmt::format("-l: no node matches {}. Check the nodes' labels.", policy_.selector));
  }
  if (!policy_.group_by.empty() && !labelled) {
    throw PolicyError(
        fmt::format("--group-by: no node has the label \"{}\". Check the nodes' labels.", policy_.group_by));
  }
  for (auto& [name, pool] : by_name) {
    form_node_sets(pool);
    for (const NodeId id : pool.nodes) roles_[id].pool = pools_.size();
    pools_.push_back(std::move(pool));
  }
}

void PlanningContext::form_node_sets(BalanceGroup& pool) {
  std::map<std::string_view, std::size_t> sizes;
  for (const NodeId id : pool.nodes) {
    if (const std::string& name = cluster_->nodes[id].node_set; !name.empty()) ++sizes[name];
  }
  const bool divides = policy_.group_by.empty() && sizes.size() > 1;
  // A node that is in no set, having no work of its own, is shown with the largest.
  const std::string_view largest =
      divides ? std::ranges::max_element(sizes, {}, [](const auto& set) { return set.second; })->first
              : std::string_view(pool.name);
  std::map<std::string_view, BalanceGroup> sets;
  for (const NodeId id : pool.nodes) {
    const std::string_view own = cluster_->nodes[id].node_set;
    BalanceGroup& set = sets[divides && !own.empty() ? own : largest];
    set.nodes.push_back(id);
    if (roles_[id].refusal.empty()) set.open.push_back(id);
    if (roles_[id].balanced) set.balanced.push_back(id);
  }
  for (auto& [name, set] : sets) {
    set.name = name;
    leave_out_unusable_nodes(set);
    for (const NodeId id : set.nodes) roles_[id].node_set = node_sets_.size();
    node_sets_.push_back(std::move(set));
  }
  std::erase_if(pool.balanced, [&](NodeId id) { return !roles_[id].balanced; });
}

void PlanningContext::leave_out_unusable_nodes(BalanceGroup& group) {
  const auto is_outside = [&](NodeId id) { return cluster_->nodes[id].outside_spread; };
  // A group of such nodes alone is a lightly loaded pool, whose own work can still be evened out.
  if (std::ranges::all_of(group.open, is_outside)) return;
  for (const NodeId id : group.balanced) roles_[id].balanced = !is_outside(id);
  std::erase_if(group.balanced, is_outside);
  std::erase_if(group.open, is_outside);
}

void PlanningContext::find_crowded_rules() {
  crowded_ = Table<RuleId, bool>(cluster_->rules.size());
  if (std::ranges::none_of(cluster_->rules, &Rule::yields_when_crowded)) return;
  Table<RuleId, std::int64_t> members(cluster_->rules.size());
  for (const Workload& workload : cluster_->workloads) {
    for (const Membership& membership : cluster_->profiles[workload.profile].memberships) {
      if (membership.counted) ++members[membership.rule];
    }
  }
  const auto open_nodes = std::ranges::count(roles_, false, &NodeRole::closed);
  for (const RuleId id : members.ids()) {
    crowded_[id] = cluster_->rules[id].yields_when_crowded && members[id] > open_nodes;
  }
}

std::int32_t PlanningContext::domain(const Rule& rule, NodeId node) const {
  if (rule.skips_closed_nodes && roles_[node].closed) return kNoDomain;
  return cluster_->topologies[rule.topology].domain[node];
}

std::vector<Protection> PlanningContext::holds(WorkloadId workload, NodeId node) const {
  const Profile& profile = cluster_->profile_of(workload);
  const Node& host = cluster_->nodes[node];
  const NodeRole& role = roles_[node];
  std::vector<Protection> found;
  for (const Protection& protection : profile.protections) {
    const bool allowed = has_flag(protection.kind) && policy_.allows(protection.kind);
    if (!allowed && !(role.drained && lifted_by_drain(protection.kind, policy_))) found.push_back(protection);
  }
  for (const BudgetId id : profile.budgets) {
    const Budget& budget = cluster_->budgets[id];
    if (budget.per_wave <= 0)
      found.push_back({ProtectionKind::kNever, budget.words + " allows no disruption"});
  }
  if (!role.pool) found.push_back({ProtectionKind::kNever, "on a node left out by -l"});
  if (host.power != Power::kOn) found.push_back({ProtectionKind::kNever, "on a node that is not up"});
  if (!host.undisturbed.empty() && !role.drained)
    found.push_back({ProtectionKind::kDrainOnly, host.undisturbed});
  return found;
}

std::vector<Protection> PlanningContext::holds_against_eviction(WorkloadId workload, NodeId node) const {
  std::vector<Protection> found = holds(workload, node);
  std::erase_if(found, [](const Protection& own) { return own.kind == ProtectionKind::kRooted; });
  return found;
}

BalancedLoads balanced_loads(const PlanningContext& context, const Positions& positions) {
  BalancedLoads all;
  for (const LoadMetric metric : context.balanced())
    all.push_back(loads(context.cluster(), positions, metric));
  return all;
}

std::optional<Share> known_share(const PlanningContext& context, const BalancedLoads& load,
                                 std::size_t metric, NodeId node) {
  const auto [resource, figure] = context.balanced()[metric];
  const Node& own = context.cluster().nodes[node];
  if (own.capacity[resource] <= 0 || (figure == Figure::kMeasured && !own.own_use)) return std::nullopt;
  return share_of(load[metric][node], own.capacity[resource]);
}

std::int64_t count_in_use(const PlanningContext& context, const Positions& positions) {
  const NodeSet used = nodes_in_use(context.cluster(), positions);
  return std::ranges::count_if(used.ids(), [&](NodeId id) { return used[id] && context.role(id).pool; });
}

bool is_even(const PlanningContext& context, const BalanceGroup& pool, const BalancedLoads& load) {
  bool within = true;
  bool idle = true;
  for (std::size_t at = 0; at < load.size(); ++at) {
    const Extent extent =
        extent_of(context.cluster(), load[at], context.balanced()[at].resource, pool.balanced);
    within = within && extent.spread() <= context.policy().threshold;
    idle = idle && extent.high < context.policy().min_load;
  }
  return within || idle;
}

std::string describe(const std::vector<Protection>& holds) {
  // One protection that nothing lifts makes the others beside the point.
  const auto firm = std::ranges::min_element(holds, {}, &Protection::kind);
  if (firm == holds.end()) return {};
  if (!has_flag(firm->kind)) return firm->words;
  std::vector<std::string> causes;
  std::vector<std::string> flags;
  for (const Protection& protection : holds) {
    causes.push_back(protection.words);
    const std::string flag(name_of(protection.kind));
    if (std::ranges::find(flags, flag) == flags.end()) flags.push_back(flag);
  }
  return fmt::format("{}, needs --allow {}", join(causes, " and "), join(flags, ","));
}

std::vector<NodeId> pooled_nodes(const PlanningContext& context) {
  std::vector<NodeId> nodes;
  for (const BalanceGroup& set : context.node_sets())
    nodes.insert(nodes.end(), set.nodes.begin(), set.nodes.end());
  return nodes;
}

}  // namespace evenkeel
