#include "planner/problem/problem_mapping.h"

#include <algorithm>
#include <bit>
#include <map>

#include "model/overcommit.h"

namespace evenkeel::planner {
namespace {

/// Scores how much a move disturbs, to choose among equally short plans. Lifted protections weigh most, then
/// priority, then the memory and disk to copy and the downtime.
std::int32_t disruption_of(const Cluster& cluster, WorkloadId workload) {
  constexpr Amount kPerProtection = 200'000;
  constexpr Amount kPerPriorityDoubling = 2'000;
  constexpr Amount kBytesPerUnit = Amount{16} << 20;
  constexpr Amount kMostForMemory = 20'000;
  constexpr Amount kPerSecondDown = 64;
  constexpr Amount kMostForDiskAndDowntime = 180'000;
  const Profile& profile = cluster.profile_of(workload);
  const auto magnitude = static_cast<Amount>(
      std::bit_width(static_cast<std::uint64_t>(std::abs(static_cast<std::int64_t>(profile.priority)))));
  const Amount rank = 32 + (profile.priority < 0 ? -magnitude : magnitude);
  const Amount memory = amount_of(cluster, workload, {kMemory, Figure::kMeasured}) / kBytesPerUnit;
  const MoveCost* known = cluster.workloads[workload].move_cost.get();
  const MoveCost cost = known != nullptr ? *known : MoveCost{};
  const Amount more =
      std::min(cost.disk / kBytesPerUnit + kPerSecondDown * cost.downtime, kMostForDiskAndDowntime);
  return static_cast<std::int32_t>(kPerProtection * std::ssize(profile.protections) +
                                   kPerPriorityDoubling * rank + std::min(memory, kMostForMemory) + more);
}

template <typename Values, typename Value>
bool contains(const Values& values, const Value& value) {
  return std::ranges::find(values, value) != values.end();
}

}  // namespace

const Protection* unjudged(const Profile& profile) {
  const auto found = std::ranges::find_if(profile.protections, [&](const Protection& protection) {
    return protection.kind == ProtectionKind::kUnjudged || profile.per_node;
  });
  return found == profile.protections.end() ? nullptr : &*found;
}

ProblemMapping::ProblemMapping(const PlanningContext& context, const Positions& positions)
    : context_(context) {
  order_bins();
  bundle(positions);
  choose_axes(positions);
  add_items(positions);
  add_masks();
  classify_bins();
}

void ProblemMapping::order_bins() {
  const auto next = [&] { return static_cast<Bin>(nodes_.size()); };
  for (const BalanceGroup& pool : context_.pools()) {
    const Bin first = next();
    for (const BalanceGroup& set : context_.node_sets() | std::views::drop(node_sets_.size())) {
      if (context_.role(set.nodes.front()).pool != pools_.size()) break;
      const Bin first_of_set = next();
      nodes_.insert(nodes_.end(), set.balanced.begin(), set.balanced.end());
      node_sets_.push_back({first_of_set, next()});
    }
    const Bin balanced_end = next();
    std::ranges::copy_if(pool.nodes, std::back_inserter(nodes_),
                         [&](NodeId id) { return !context_.role(id).balanced; });
    pools_.push_back({{first, next()}, {first, balanced_end}});
  }
  for (const NodeId id : cluster().nodes.ids()) {
    if (!context_.role(id).pool) nodes_.push_back(id);
  }
  bins_ = Table<NodeId, Bin>(nodes_.size());
  for (Bin bin = 0; bin < nodes_.size(); ++bin) bins_[nodes_[bin]] = bin;
  problem_.bins = nodes_.size();
}

/// Joins workloads into one item if a hard together rule counts them and they share a node.
void ProblemMapping::bundle(const Positions& positions) {
  Table<WorkloadId, WorkloadId> leader;
  for (const WorkloadId id : positions.ids()) leader.add(id);
  const auto root = [&](WorkloadId id) {
    while (leader[id] != id) id = leader[id] = leader[leader[id]];
    return id;
  };
  std::map<std::pair<RuleId, std::optional<NodeId>>, WorkloadId> first_seen;
  const bool any = contains(cluster().rules | std::views::transform(&Rule::kind), RuleKind::kTogether);
  for (const WorkloadId id : positions.ids()) {
    if (!any) break;
    for (const Membership& membership : cluster().profile_of(id).memberships) {
      const Rule& rule = cluster().rules[membership.rule];
      if (rule.kind != RuleKind::kTogether || !rule.hard() || !membership.counted) continue;
      const WorkloadId other =
          root(first_seen.try_emplace({membership.rule, positions[id]}, id).first->second);
      const WorkloadId own = root(id);
      leader[std::max(other, own)] = std::min(other, own);
    }
  }
  members_.reserve(positions.size());
  first_member_.reserve(positions.size() + 1);
  for (const WorkloadId id : positions.ids()) members_.push_back(id);
  if (any) std::ranges::stable_sort(members_, {}, root);
  items_ = Table<WorkloadId, Item>(positions.size());
  for (std::uint32_t at = 0; at < members_.size(); ++at) {
    if (root(members_[at]) == members_[at]) first_member_.push_back(at);
    items_[members_[at]] = static_cast<Item>(first_member_.size() - 1);
  }
  first_member_.push_back(static_cast<std::uint32_t>(members_.size()));
}

void ProblemMapping::choose_axes(const Positions& positions) {
  const bool balancing = context_.goal() != Goal::kPack;
  const bool waiting = std::ranges::any_of(positions, [](const auto& node) { return !node; });
  std::vector<LoadMetric> metrics;
  for (const auto* list : {&context_.fitted(), &context_.limited(), &context_.balanced()}) {
    std::ranges::copy_if(*list, std::back_inserter(metrics),
                         [&](LoadMetric metric) { return !contains(metrics, metric); });
  }
  for (const LoadMetric metric : metrics) {
    Axis axis{metric, contains(context_.fitted(), metric), contains(context_.limited(), metric),
              balancing && contains(context_.balanced(), metric)};
    Amount total = 0;
    for (const WorkloadId id : positions.ids()) {
      total = std::min(search::kUnlimited, total + amount_of(cluster(), id, metric));
    }
    const bool always_fits = std::ranges::all_of(cluster().nodes, [&](const Node& node) {
      return own_amount(node, metric) + total <= node.capacity[metric.resource];
    });
    if (!axis.balanced && (total == 0 || (always_fits && !axis.limited))) continue;
    // Room kept for waiting work counts against capacity but is no load yet, so the metric gets one axis for
    // each.
    if (waiting && axis.fitted && (axis.limited || axis.balanced)) {
      axes_.push_back({.metric = metric, .fitted = true});
      axis.fitted = false;
    }
    axes_.push_back(axis);
  }
  problem_.dimensions = axes_.size();
  for (const Axis& axis : axes_) {
    auto& base = problem_.base.emplace_back();
    for (const NodeId id : nodes_) base.push_back(own_amount(cluster().nodes[id], axis.metric));
  }
}

void ProblemMapping::add_items(const Positions& positions) {
  constexpr std::uint32_t kNoKind = search::kNoItem;
  const bool measured =
      std::ranges::any_of(axes_, [](const Axis& a) { return a.metric.figure == Figure::kMeasured; });
  Table<ProfileId, std::uint32_t> kinds(cluster().profiles.size(), kNoKind);
  problem_.items.reserve(first_member_.size());
  for (Item item = 0; item + 1 < first_member_.size(); ++item) {
    const auto group = members(item);
    const auto node = positions[group.front()];
    search::ItemSpec spec{.origin = node ? bins_[*node] : search::kNoBin,
                          .moves = node ? static_cast<std::int32_t>(group.size()) : 0,
                          .parkable = true};
    for (const WorkloadId id : group) {
      const Profile& own = cluster().profile_of(id);
      spec.movable = spec.movable && (node ? context_.holds(id, *node).empty() : unjudged(own) == nullptr);
      spec.parkable = spec.parkable && own.keeps_identity;
      if (node) spec.disruption = std::min(1 << 30, spec.disruption + disruption_of(cluster(), id));
    }
    if (group.size() > 1 || !node || measured) {
      spec.kind = add_kind(item, !node);
    } else {
      std::uint32_t& shared = kinds[cluster().workloads[group.front()].profile];
      if (shared == kNoKind) shared = add_kind(item, false);
      spec.kind = shared;
    }
    problem_.items.push_back(spec);
  }
}

std::uint32_t ProblemMapping::add_kind(Item item, bool waiting) {
  for (const Axis& axis : axes_) {
    Amount demand = 0;
    for (const WorkloadId id : members(item)) demand += amount_of(cluster(), id, axis.metric);
    problem_.demands.push_back(waiting && !axis.fitted ? 0 : demand);
  }
  exemplars_.push_back(item);
  return static_cast<std::uint32_t>(exemplars_.size() - 1);
}

void ProblemMapping::add_masks() {
  struct Key {
    std::optional<std::size_t> pool;
    std::vector<FilterId> filters;
    std::vector<Preference> preferences;
    std::int64_t least_liking = 0;

    auto operator<=>(const Key&) const = default;
  } key;
  std::map<Key, std::uint32_t> known;
  const auto mask_for = [&](Item item) {
    const auto [at, fresh] = known.try_emplace(key, problem_.masks.size());
    if (!fresh) return at->second;
    auto& mask = problem_.masks.emplace_back();
    for (const NodeId id : nodes_) {
      const NodeRole& role = context_.role(id);
      const auto passes = [&](FilterId filter) { return cluster().filters[filter].allowed[id]; };
      mask.push_back(role.refusal.empty() && (!key.pool || role.pool == key.pool) &&
                     std::ranges::all_of(key.filters, passes) &&
                     (key.least_liking == 0 || liking(item, bins_[id]) >= key.least_liking));
    }
    return at->second;
  };
  for (Item item = 0; item < problem_.items.size(); ++item) {
    search::ItemSpec& spec = problem_.items[item];
    const bool placed = spec.origin != search::kNoBin;
    key.pool = placed ? context_.role(nodes_[spec.origin]).pool : std::nullopt;
    key.filters.clear();
    key.preferences.clear();
    key.least_liking = 0;
    for (const WorkloadId id : members(item)) {
      std::ranges::copy_if(cluster().profile_of(id).filters, std::back_inserter(key.filters),
                           [&](FilterId filter) { return !marks_excess(cluster().filters[filter]); });
    }
    spec.allowed = spec.favoured = mask_for(item);
    key.least_liking = placed && spec.movable ? liking(item, spec.origin) : 0;
    if (key.least_liking == 0) continue;
    for (const WorkloadId id : members(item)) {
      std::ranges::copy(cluster().profile_of(id).preferences, std::back_inserter(key.preferences));
    }
    spec.favoured = mask_for(item);
  }
}

std::int64_t ProblemMapping::liking(Item item, Bin bin) const {
  std::int64_t sum = 0;
  for (const WorkloadId id : members(item)) {
    for (const auto& [filter, weight] : cluster().profile_of(id).preferences) {
      if (cluster().filters[filter].allowed[nodes_[bin]]) sum += weight;
    }
  }
  return sum;
}

Positions ProblemMapping::positions(std::span<const Bin> bins) const {
  Positions positions;
  positions.reserve(items_.size());
  for (const Item item : items_) {
    const bool waiting = problem_.items[item].origin == search::kNoBin;
    positions.add(waiting ? std::nullopt : std::optional(nodes_[bins[item]]));
  }
  return positions;
}

}  // namespace evenkeel::planner
