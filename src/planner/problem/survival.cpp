#include "planner/problem/survival.h"

#include <algorithm>
#include <iterator>

#include "planner/constraints/group_term.h"
#include "planner/problem/aims.h"

namespace evenkeel::planner {

Survival::Survival(const ProblemMapping& mapping, Room room)
    : mapping_(&mapping),
      room_(room),
      failures_(failures_of(mapping.context())),
      fixed_(mapping.problem().bins) {
  const Cluster& cluster = mapping.cluster();
  // A rule that yields when crowded is evenkeel's own, which a platform that restarts work does not know.
  const auto is_firm = [&](const Membership& own) { return !cluster.rules[own.rule].yields_when_crowded; };
  bool has_ranks = false;
  for (Item item = 0; item < mapping.problem().items.size(); ++item) {
    const search::ItemSpec& spec = mapping.problem().items[item];
    if (!spec.movable && spec.origin != search::kNoBin) fixed_[spec.origin].push_back(item);
    Traits& traits = traits_.emplace_back();
    for (const WorkloadId id : mapping.members(item)) {
      const Profile& profile = cluster.profile_of(id);
      const Boxed<Failover>& failover = profile.failover;
      traits.occupies = traits.occupies || (profile.occupies() && spec.origin != search::kNoBin);
      traits.needs_room = traits.needs_room || needs_failover_room(profile);
      traits.has_failover = traits.has_failover || static_cast<bool>(failover);
      traits.heeds_rules = traits.heeds_rules || !failover || !failover->unmanaged.empty() ||
                           std::ranges::any_of(profile.memberships, is_firm);
      has_ranks = has_ranks || (failover && !failover->ranks.empty());
    }
  }
  if (!has_ranks) return;
  for (const Filter& filter : cluster.filters) sizes_.add(std::ranges::count(filter.allowed, true));
}

std::vector<bool> Survival::usable_bins(const search::Placement& placement) const {
  std::vector<bool> usable(mapping_->problem().bins);
  const auto occupies = [&](Item item) { return traits_[item].occupies; };
  for (Bin bin = 0; bin < usable.size(); ++bin) {
    usable[bin] = mapping_->context().role(mapping_->node(bin)).refusal.empty() &&
                  (room_ == Room::kAnyNode || std::ranges::any_of(placement.items_in(bin), occupies) ||
                   std::ranges::any_of(fixed_[bin], occupies));
  }
  return usable;
}

Survival::Losses Survival::losses(search::Placement& placement, search::Work& work,
                                  std::int64_t enough) const {
  // The rules are asked directly, because after a failure a return to the origin is an arrival like any
  // other, which Placement::admits() would let pass.
  const auto terms = group_terms(placement);
  const std::vector<bool> usable = usable_bins(placement);
  Losses found;
  for (std::size_t at = 0; at < failures_.size() && found.items <= enough; ++at) {
    const Failure& failure = failures_[at];
    const std::vector<Item> items = stranded_by(failure, placement);
    work += 10 * std::ssize(failure);
    const search::Placement::Mark mark = placement.mark();
    for (const Item item : items) placement.lift(item);
    for (const Item item : items) {
      if (!traits_[item].needs_room) continue;
      restart(placement, item, failure, usable, terms, work);
      if (placement.bin_of(item) == search::kNoBin) found.list.push_back({at, item});
    }
    placement.rollback(mark);
    found.items = std::ssize(found.list);
  }
  return found;
}

std::vector<Item> Survival::stranded_by(const Failure& failure, const search::Placement& placement) const {
  std::vector<std::pair<Share, Item>> largest_first;
  // One node is the measure for all, so that the order does not depend on which of them an item is on.
  const Bin measure = mapping_->bin(failure.front());
  for (const NodeId node : failure) {
    const Bin bin = mapping_->bin(node);
    for (const auto* items : {&fixed_[bin], &placement.items_in(bin)}) {
      for (const Item item : *items) {
        if (traits_[item].occupies || traits_[item].needs_room)
          largest_first.emplace_back(-bulk_of(*mapping_, item, measure), item);
      }
    }
  }
  std::ranges::sort(largest_first);
  std::vector<Item> items;
  items.reserve(largest_first.size());
  for (const auto& entry : largest_first) items.push_back(entry.second);
  return items;
}

std::vector<FilterId> Survival::filters_after(const Failure& failure, Item item) const {
  const Cluster& cluster = mapping_->cluster();
  const auto has_a_node_left = [&](FilterId id) {
    return sizes_[id] >
           std::ranges::count_if(failure, [&](NodeId node) { return cluster.filters[id].allowed[node]; });
  };
  std::vector<FilterId> filters;
  for (const WorkloadId id : mapping_->members(item)) {
    const Profile& profile = cluster.profile_of(id);
    const Boxed<Failover>& failover = profile.failover;
    if (!needs_failover_room(profile)) continue;
    if (failover) {
      std::ranges::copy(failover->filters, std::back_inserter(filters));
      const auto rank = std::ranges::find_if(failover->ranks, has_a_node_left);
      if (rank != failover->ranks.end()) filters.push_back(*rank);
    }
    if (!failover || !failover->unmanaged.empty())
      std::ranges::copy(profile.filters, std::back_inserter(filters));
  }
  return filters;
}

void Survival::restart(search::Placement& placement, Item item, const Failure& failure,
                       const std::vector<bool>& usable, const std::vector<const GroupTerm*>& terms,
                       search::Work& work) const {
  const Traits& traits = traits_[item];
  const std::vector<FilterId> filters =
      traits.has_failover ? filters_after(failure, item) : std::vector<FilterId>{};
  const auto& mask = mapping_->problem().masks[placement.spec(item).allowed];
  const auto is_allowed = [&](Bin bin) {
    const auto passes = [&](FilterId id) {
      return mapping_->cluster().filters[id].allowed[mapping_->node(bin)];
    };
    return traits.has_failover ? std::ranges::all_of(filters, passes) : static_cast<bool>(mask[bin]);
  };
  const BinRange pool = mapping_->pools()[mapping_->context().role(failure.front()).pool.value_or(0)].all;
  const Bin first_failed = mapping_->bin(failure.front());
  work += 6 * search::kWorkPerStep;
  for (Bin offset = 1; offset < pool.size(); ++offset) {
    const Bin bin = pool.first + static_cast<Bin>((first_failed - pool.first + offset) % pool.size());
    work += 10;
    if (!usable[bin] || !is_allowed(bin) || !has_room(placement, item, bin) ||
        std::ranges::binary_search(failure, mapping_->node(bin)))
      continue;
    const auto refuses = [&](const GroupTerm* term) { return term->refusing_rule(item, bin).has_value(); };
    if (traits.heeds_rules && std::ranges::any_of(terms, refuses)) continue;
    placement.move(item, bin);
    return;
  }
}

bool Survival::has_room(const search::Placement& placement, Item item, Bin bin) const {
  const auto demand = placement.demand(item);
  for (std::size_t axis = 0; axis < demand.size(); ++axis) {
    if (!mapping_->axes()[axis].fitted || demand[axis] <= 0) continue;
    if (placement.loads().load(axis, bin) + demand[axis] > mapping_->capacity(axis, bin)) return false;
  }
  return true;
}

}  // namespace evenkeel::planner
