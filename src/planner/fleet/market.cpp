#include "planner/fleet/market.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "model/questions/new_nodes.h"
#include "model/words.h"
#include "planner/fleet/homes.h"

namespace evenkeel::planner {
namespace {

/// All that an item asks of a node besides room.
struct Needs {
  std::set<FilterId> filters;
  std::set<std::string> architectures;
  std::set<std::pair<TopologyId, std::int32_t>> domains;
  /// The node must lie in some domain of these.
  std::set<TopologyId> topologies;
  /// Its rules by host that concern per-node workloads.
  std::set<Membership> with_residents;

  auto operator<=>(const Needs&) const = default;
};

class MarketMaker {
 public:
  MarketMaker(const PlanningContext& context, const FleetWishes& wishes)
      : context_(context),
        cluster_(context.cluster()),
        wishes_(wishes),
        maker_(cluster_),
        metrics_(context.fitted()) {
    for (const LoadMetric metric : context.limited()) {
      if (std::ranges::count(metrics_, metric) == 0) metrics_.push_back(metric);
    }
    for (const NodeId id : pooled_nodes(context)) {
      if (cluster_.nodes[id].aside.empty()) nodes_.push_back(id);
      for (const WorkloadId resident : maker_.residents(id)) {
        for (const Membership& own : cluster_.profile_of(resident).memberships)
          resident_rules_.insert(own.rule);
      }
    }
  }

  Market make() && {
    std::vector<WorkloadId> work;
    for (const WorkloadId id : cluster_.workloads.ids()) {
      const std::optional<NodeId> node = cluster_.workloads[id].node;
      const Profile& profile = cluster_.profile_of(id);
      if (profile.occupies() && !profile.intended_node && (!node || context_.role(*node).pool))
        work.push_back(id);
    }
    homes_ = find_homes(context_, work);
    market_.left_broken.assign(homes_.left_broken.begin(), homes_.left_broken.end());
    std::map<WorkloadId, std::vector<WorkloadId>> by_leader;
    for (const WorkloadId id : work) {
      if (const auto refused = homes_.refused.find(id); refused != homes_.refused.end()) {
        market_.unplaced.push_back(
            {id, std::nullopt,
             "no node or zone is left for it under " + cluster_.rules[refused->second].words});
      } else {
        by_leader[homes_.leader[id]].push_back(id);
      }
    }
    std::vector<std::vector<FleetItem>> singles;
    for (const auto& members : by_leader | std::views::values) {
      market_.items.push_back(item_of(members, true));
      singles.emplace_back();
      for (const WorkloadId id : members) singles.back().push_back(item_of({id}, false));
    }
    if (const auto& catalog = context_.policy().house.prices.catalog) {
      offer_types(*catalog);
    } else {
      offer_nodes();
    }
    std::ranges::stable_sort(market_.offers, {}, &Offer::price);
    set_aside_misfits(singles);
    return std::move(market_);
  }

 private:
  /// A waiting workload takes the architecture of the first node that it could run on today.
  [[nodiscard]] const std::string* architecture_of(WorkloadId id) const {
    const auto is_allowed = [&](NodeId node) {
      return std::ranges::all_of(cluster_.profile_of(id).filters,
                                 [&](FilterId own) { return cluster_.filters[own].allowed[node]; });
    };
    std::optional<NodeId> node = cluster_.workloads[id].node;
    if (const auto first = node ? nodes_.end() : std::ranges::find_if(nodes_, is_allowed);
        first != nodes_.end())
      node = *first;
    return node ? find_label(cluster_.nodes[*node].labels, kArchitectureLabel) : nullptr;
  }

  void add_rule(const Membership& member, WorkloadId id, Needs& needs, FleetItem& item) const {
    const Rule& rule = cluster_.rules[member.rule];
    if (member.bound && rule.kind != RuleKind::kApart) needs.topologies.insert(rule.topology);
    if (!homes_.by_host[member.rule]) {
      if (const std::optional<NodeId> home = homes_.node[id])
        needs.domains.emplace(rule.topology, cluster_.topologies[rule.topology].domain[*home]);
      return;
    }
    if (resident_rules_.contains(member.rule)) needs.with_residents.insert(member);
    if (rule.kind != RuleKind::kApart && rule.kind != RuleKind::kSpread) return;
    auto own = std::ranges::find(item.rules, member.rule, &HostRule::rule);
    if (own == item.rules.end())
      own = item.rules.insert(
          own, {.rule = member.rule, .most = rule.kind == RuleKind::kSpread ? rule.max_skew : 0});
    own->bound += member.bound ? 1 : 0;
    own->counted += member.counted ? 1 : 0;
  }

  FleetItem item_of(const std::vector<WorkloadId>& members, bool keeps_home) {
    FleetItem item{.workloads = members, .demand = std::vector<Amount>(metrics_.size())};
    Needs needs;
    for (const WorkloadId id : members) {
      const Profile& profile = cluster_.profile_of(id);
      for (std::size_t at = 0; at < metrics_.size(); ++at)
        item.demand[at] += amount_of(cluster_, id, metrics_[at]);
      for (const FilterId own : profile.filters) {
        if (!wishes_.any_architecture || !is_about_architecture(cluster_.filters[own]))
          needs.filters.insert(own);
      }
      if (const std::string* own = wishes_.any_architecture ? nullptr : architecture_of(id))
        needs.architectures.insert(*own);
      for (const Membership& member : profile.memberships) {
        if (cluster_.rules[member.rule].hard()) add_rule(member, id, needs, item);
      }
    }
    if (keeps_home) item.needs = needs_.try_emplace(needs, needs_.size()).first->second;
    needs.domains.clear();
    item.loose_needs = needs_.try_emplace(std::move(needs), needs_.size()).first->second;
    if (keeps_home) return item;
    item.needs = item.loose_needs;
    // On few nodes, a spread lets each hold more than its skew.
    std::erase_if(item.rules, [](const HostRule& own) { return own.most > 0; });
    return item;
  }

  [[nodiscard]] bool suits_residents(const Membership& member, NodeId model) const {
    bool counted = false;
    bool bound = false;
    for (const WorkloadId resident : maker_.residents(model)) {
      for (const Membership& own : cluster_.profile_of(resident).memberships) {
        counted = counted || (own.rule == member.rule && own.counted);
        bound = bound || (own.rule == member.rule && own.bound);
      }
    }
    const RuleKind kind = cluster_.rules[member.rule].kind;
    if (kind == RuleKind::kApart) return !(member.bound && counted) && !(member.counted && bound);
    return kind != RuleKind::kNear || !member.bound || counted;
  }

  /// `node` is the model itself, or a draft of a new node.
  [[nodiscard]] std::vector<bool> taken_by(const Node& node, NodeId model) const {
    const bool exists = &node == &cluster_.nodes[model];
    const std::string* architecture = find_label(node.labels, kArchitectureLabel);
    const auto passes = [&](FilterId id) {
      return exists ? cluster_.filters[id].allowed[model] : maker_.passes(id, model, node);
    };
    const auto domain_in = [&](TopologyId id) { return cluster_.topologies[id].domain[model]; };
    std::vector<bool> takes(needs_.size());
    for (const auto& [needs, at] : needs_) {
      takes[at] =
          std::ranges::all_of(needs.domains,
                              [&](const auto& own) { return domain_in(own.first) == own.second; }) &&
          std::ranges::all_of(
              needs.architectures,
              [&](const std::string& own) { return architecture == nullptr || own == *architecture; }) &&
          std::ranges::none_of(needs.topologies, [&](TopologyId id) { return domain_in(id) == kNoDomain; }) &&
          std::ranges::all_of(needs.filters, passes) &&
          std::ranges::all_of(needs.with_residents,
                              [&](const Membership& own) { return suits_residents(own, model); });
    }
    return takes;
  }

  [[nodiscard]] std::vector<Amount> overhead_of(NodeId model) const {
    std::vector<Amount> overhead;
    for (const LoadMetric metric : metrics_) {
      overhead.push_back(own_amount(cluster_.nodes[model], metric));
      for (const WorkloadId id : maker_.residents(model)) overhead.back() += amount_of(cluster_, id, metric);
    }
    return overhead;
  }

  [[nodiscard]] std::vector<Amount> room_of(const Node& node, const std::vector<Amount>& overhead) const {
    std::vector<Amount> room;
    for (std::size_t at = 0; at < metrics_.size(); ++at) {
      const bool limited = std::ranges::count(context_.limited(), metrics_[at]) > 0;
      room.push_back(
          amount_within(limited ? context_.policy().max_load : kFull, node.capacity[metrics_[at].resource]) -
          overhead[at]);
    }
    return room;
  }

  void add_offer(Offer offer) {
    if (std::ranges::min(offer.room) < 0 || std::ranges::count(offer.takes, true) == 0) return;
    const auto [known, fresh] = offers_.try_emplace(
        {offer.type == nullptr ? "" : offer.type->name, offer.price, offer.room, offer.takes},
        market_.offers.size());
    if (fresh) {
      market_.offers.push_back(std::move(offer));
    } else {
      market_.offers[known->second].models.push_back(offer.models.front());
    }
  }

  void offer_nodes() {
    if (!wishes_.types.empty() || wishes_.max_types)
      throw PolicyError("--types and --max-types choose from a catalogue. Give one with --catalog.");
    market_.is_priced =
        std::ranges::all_of(nodes_, [&](NodeId id) { return cluster_.nodes[id].price.has_value(); });
    for (const NodeId id : nodes_) {
      const Node& node = cluster_.nodes[id];
      add_offer({{id},
                 nullptr,
                 market_.is_priced ? node.price.value_or(0) : kOneUnit,
                 room_of(node, overhead_of(id)),
                 taken_by(node, id)});
    }
  }

  /// Of the nodes that the work cannot tell apart, returns for each site the one with the most overhead.
  [[nodiscard]] std::vector<NodeId> models() const {
    std::map<std::pair<std::string, std::vector<bool>>, NodeId> found;
    for (const NodeId id : nodes_) {
      const Node draft = maker_.draft(id, nullptr, "~");
      std::vector<bool> traits = taken_by(draft, id);
      for (const Amount amount : draft.capacity) traits.push_back(amount > 0);
      NodeId& model =
          found.try_emplace({site_of(draft, wishes_.survives_label), std::move(traits)}, id).first->second;
      if (overhead_of(id) > overhead_of(model)) model = id;
    }
    std::vector<NodeId> all;
    std::ranges::copy(found | std::views::values, std::back_inserter(all));
    return all;
  }

  void offer_types(const Catalog& catalog) {
    const auto matches = [](const MachineType& type, const std::string& pattern) {
      return matches_pattern(lower_case(pattern), lower_case(type.name));
    };
    std::vector<std::string> names;
    for (const MachineType& type : catalog) names.push_back(type.name);
    for (const std::string& pattern : wishes_.types) {
      if (std::ranges::none_of(catalog, [&](const MachineType& type) { return matches(type, pattern); }))
        throw PolicyError(
            fmt::format("--types: no type matches \"{}\". The nearest is {}, and * stands for any text.",
                        pattern, nearest(pattern, names)));
    }
    for (const NodeId model : models()) {
      const std::vector<Amount> overhead = overhead_of(model);
      for (const MachineType& type : catalog) {
        if (!wishes_.types.empty() &&
            std::ranges::none_of(wishes_.types, [&](const std::string& own) { return matches(type, own); }))
          continue;
        const Node draft = maker_.draft(model, &type, "~");
        add_offer({{model}, &type, type.price, room_of(draft, overhead), taken_by(draft, model)});
      }
    }
  }

  [[nodiscard]] std::string why_nothing_holds(const FleetItem& item) const {
    const char* what = context_.policy().house.prices.catalog ? "type" : "node";
    std::vector<Amount> most(metrics_.size(), -1);
    for (const Offer& offer : market_.offers) {
      if (offer.takes[item.needs]) std::ranges::transform(most, offer.room, most.begin(), std::ranges::max);
    }
    if (most.front() < 0) {
      std::vector<std::string> filters;
      for (const FilterId id : cluster_.profile_of(item.workloads.front()).filters) {
        if (cluster_.filters[id].kind != FilterKind::kTaint) filters.push_back(cluster_.filters[id].words);
      }
      if (!filters.empty()) return fmt::format("no {} meets its {}", what, some_of(filters));
      const std::string* architecture =
          wishes_.any_architecture ? nullptr : architecture_of(item.workloads.front());
      return fmt::format("no {} meets its {}tolerations and rules", what,
                         architecture == nullptr ? "" : "architecture " + *architecture + ", ");
    }
    for (std::size_t at = 0; at < most.size(); ++at) {
      const Resource& resource = cluster_.resources[metrics_[at].resource];
      if (item.demand[at] > most[at]) {
        return fmt::format("needs {} of {}; the most that any {} offers within --max-load is {}",
                           amount_text(item.demand[at], resource.unit), resource.name, what,
                           amount_text(most[at], resource.unit));
      }
    }
    return fmt::format("no one {} has enough of all that it needs", what);
  }

  void set_aside_misfits(const std::vector<std::vector<FleetItem>>& singles) {
    std::map<std::pair<std::size_t, std::vector<Amount>>, std::string> verdicts;
    std::size_t at = 0;
    for (FleetItem& item : std::exchange(market_.items, {})) {
      const auto [verdict, fresh] = verdicts.try_emplace({item.needs, item.demand});
      if (fresh &&
          std::ranges::none_of(market_.offers, [&](const Offer& offer) { return offer.holds(item); }))
        verdict->second = why_nothing_holds(item);
      if (verdict->second.empty()) {
        std::ranges::copy(singles[at], std::back_inserter(market_.loose_items));
        market_.items.push_back(std::move(item));
      } else {
        for (const WorkloadId id : item.workloads)
          market_.unplaced.push_back({id, std::nullopt, verdict->second});
      }
      ++at;
    }
  }

  const PlanningContext& context_;
  const Cluster& cluster_;
  const FleetWishes& wishes_;
  NodeMaker maker_;
  std::vector<LoadMetric> metrics_;
  std::vector<NodeId> nodes_;
  std::set<RuleId> resident_rules_;
  Homes homes_;
  /// These number the distinct needs and offers.
  std::map<Needs, std::size_t> needs_;
  std::map<std::tuple<std::string, Money, std::vector<Amount>, std::vector<bool>>, std::size_t> offers_;
  Market market_;
};

}  // namespace

bool Offer::has_room_for(std::span<const Amount> load) const {
  return std::ranges::equal(load, room, std::less_equal{});
}

bool Offer::is_as_good_as(const Offer& other) const {
  return type != nullptr && price <= other.price && has_room_for(other.room) &&
         std::ranges::equal(takes, other.takes, [](bool own, bool others) { return own || !others; });
}

Market market_for(const PlanningContext& context, const FleetWishes& wishes) {
  return MarketMaker(context, wishes).make();
}

std::string site_of(const Node& node, std::string_view label) {
  const auto own = std::ranges::find_if(node.labels, [&](const auto& entry) {
    return label.empty() ? entry.first.ends_with("zone") : entry.first == label;
  });
  return own == node.labels.end() ? "" : own->second;
}

}  // namespace evenkeel::planner
