#include "planner/explain/fit_analysis.h"

#include <fmt/core.h>

#include <map>
#include <set>
#include <utility>

#include "model/words.h"
#include "planner/constraints/group_term.h"
#include "planner/constraints/terms.h"
#include "planner/explain/failover.h"
#include "planner/problem/aims.h"
#include "planner/questions/rule_counts.h"
#include "search/search.h"

namespace evenkeel::planner {
namespace {

using search::kNoBin;

bool any_filter(const Filter& /*filter*/) { return true; }

void add_offender(BrokenRule& broken, WorkloadId workload, NodeId node) {
  broken.workloads.push_back(workload);
  broken.nodes.push_back(node);
}

}  // namespace

FitAnalysis::FitAnalysis(const ProblemMapping& mapping, search::Placement& placement)
    : mapping_(mapping), placement_(placement) {
  placement_.loads().set_targets(capped(mapping, Ceiling::kCapacity));
}

std::optional<Refusal> FitAnalysis::shortage(Item item, Bin bin, Obstacle obstacle) const {
  const auto demand = placement_.demand(item);
  const Ceiling ceiling = obstacle == Obstacle::kCapacity ? Ceiling::kCapacity : Ceiling::kMaxLoad;
  for (std::size_t axis = 0; axis < demand.size(); ++axis) {
    if (demand[axis] <= 0) continue;
    if (placement_.loads().load(axis, bin) + demand[axis] <= ceiling_of(mapping_, axis, bin, ceiling))
      continue;
    const LoadMetric metric = mapping_.axes()[axis].metric;
    const bool configured = metric.resource <= kMemory && metric.figure == Figure::kRequested &&
                            mapping_.cluster().default_figure == Figure::kMeasured;
    const std::string name =
        (configured ? "configured " : "") + mapping_.cluster().resources[metric.resource].name;
    return Refusal{obstacle,
                   obstacle == Obstacle::kCapacity ? "not enough " + name : name + " would pass --max-load"};
  }
  return std::nullopt;
}

std::optional<Refusal> FitAnalysis::refusal(Item item, Bin bin, Bin from) {
  const Cluster& cluster = mapping_.cluster();
  const NodeId node = mapping_.node(bin);
  const NodeRole& role = mapping_.context().role(node);
  if (!role.refusal.empty()) return Refusal{Obstacle::kClosed, role.refusal};
  if (from != kNoBin && mapping_.context().role(mapping_.node(from)).pool != role.pool) {
    return Refusal{Obstacle::kOtherPool, "in another pool"};
  }
  for (const WorkloadId member : mapping_.members(item)) {
    const Filter* filter = failed_filter(cluster, member, node, any_filter);
    if (filter != nullptr) return Refusal{Obstacle::kFilter, filter->words};
  }
  if (auto full = shortage(item, bin, Obstacle::kCapacity)) return full;

  const auto terms = group_terms(placement_);
  for (const GroupTerm* term : terms) {
    if (const auto rule = term->refusing_rule(item, bin))
      return Refusal{Obstacle::kRule, cluster.rules[*rule].words};
  }
  std::optional<RuleId> worsened;
  const search::Placement::Mark mark = placement_.mark();
  placement_.move(item, bin);
  for (const GroupTerm* term : terms) worsened = worsened ? worsened : term->worsened_rule(item);
  placement_.rollback(mark);
  if (worsened) return Refusal{Obstacle::kRule, "would break " + cluster.rules[*worsened].words};
  return shortage(item, bin, Obstacle::kMaxLoad);
}

FitResult FitAnalysis::options_for(WorkloadId workload) {
  const Item item = mapping_.item(workload);
  const Bin from = placement_.bin_of(item);
  const search::Placement::Mark mark = placement_.mark();
  placement_.lift(item);
  FitResult options;
  for (const NodeId node : mapping_.cluster().nodes.ids()) {
    if (mapping_.bin(node) == from) continue;
    auto found = refusal(item, mapping_.bin(node), from);
    if (!found) {
      options.possible.push_back(node);
      continue;
    }
    auto same = std::ranges::find(options.refusals, found->words, &Refusal::words);
    if (same == options.refusals.end()) same = options.refusals.insert(same, std::move(*found));
    same->nodes.push_back(node);
  }
  placement_.rollback(mark);
  std::ranges::stable_sort(options.refusals, std::greater{}, [](const Refusal& r) { return r.nodes.size(); });
  return options;
}

std::optional<Refusal> FitAnalysis::refusal_by(NodeId node, WorkloadId workload) {
  const Item item = mapping_.item(workload);
  const Bin from = placement_.bin_of(item);
  const search::Placement::Mark mark = placement_.mark();
  placement_.lift(item);
  auto found = refusal(item, mapping_.bin(node), from);
  placement_.rollback(mark);
  return found;
}

std::string FitAnalysis::hold_on(WorkloadId workload) const {
  const Item item = mapping_.item(workload);
  const search::ItemSpec& spec = placement_.spec(item);
  if (spec.movable || spec.origin == kNoBin) return {};
  const NodeId node = mapping_.node(spec.origin);
  if (const auto own = mapping_.context().holds(workload, node); !own.empty()) return describe(own);
  for (const WorkloadId member : mapping_.members(item)) {
    const auto holds = mapping_.context().holds(member, node);
    if (holds.empty()) continue;
    return fmt::format("must stay with {}: {}", mapping_.cluster().title(member), describe(holds));
  }
  return {};
}

std::vector<BrokenRule> FitAnalysis::broken_rules() const {
  const Cluster& cluster = mapping_.cluster();
  const auto terms = group_terms(placement_);
  std::map<FilterId, BrokenRule> by_filter;
  std::map<RuleId, BrokenRule> by_rule;
  for (const WorkloadId id : cluster.workloads.ids()) {
    const Item item = mapping_.item(id);
    const Bin bin = placement_.bin_of(item);
    if (placement_.spec(item).origin == kNoBin || !mapping_.pooled_bins().contains(bin)) continue;
    const NodeId node = mapping_.node(bin);
    const Profile& profile = cluster.profile_of(id);
    // A closed node carries taints that only say that it is down or closing. Its workloads break no rule by
    // being there.
    const bool closing = mapping_.context().role(node).closed;
    for (const FilterId filter_id : profile.filters) {
      const Filter& filter = cluster.filters[filter_id];
      if (filter.allowed[node] || (closing && filter.kind == FilterKind::kTaint)) continue;
      add_offender(
          by_filter.try_emplace(filter_id, BrokenRule{mend_for(filter.kind), filter.words}).first->second, id,
          node);
    }
    for (const GroupTerm* term : terms) {
      for (const RuleId rule_id : term->offended_rules(item, bin)) {
        if (std::ranges::count(profile.memberships, rule_id, &Membership::rule) == 0) continue;
        const Rule& rule = cluster.rules[rule_id];
        add_offender(
            by_rule.try_emplace(rule_id, BrokenRule{mend_for(rule.kind), rule.words, rule_id}).first->second,
            id, node);
      }
    }
  }
  std::vector<BrokenRule> broken;
  broken.reserve(by_filter.size() + by_rule.size());
  for (auto& entry : by_filter) broken.push_back(std::move(entry.second));
  for (auto& entry : by_rule) broken.push_back(std::move(entry.second));
  for (BrokenRule& rule : broken) {
    std::ranges::sort(rule.nodes);
    rule.nodes.erase(std::ranges::unique(rule.nodes).begin(), rule.nodes.end());
  }
  return broken;
}

void FitAnalysis::seat_the_rest(const std::vector<WorkloadId>& waiting) {
  // One arrival can let in another, as under a spread rule.
  for (bool progress = true; std::exchange(progress, false);) {
    std::set<ProfileId> refused;
    for (const WorkloadId id : waiting) {
      const Item item = mapping_.item(id);
      const ProfileId profile = mapping_.cluster().workloads[id].profile;
      if (placement_.bin_of(item) != kNoBin || refused.contains(profile) ||
          unjudged(mapping_.cluster().profiles[profile]) != nullptr)
        continue;
      Bin bin = 0;
      while (bin < mapping_.problem().bins && !placement_.takes(item, bin)) ++bin;
      if (bin == mapping_.problem().bins) {
        refused.insert(profile);
        continue;
      }
      placement_.move(item, bin);
      progress = progress || !mapping_.cluster().profiles[profile].memberships.empty();
    }
  }
}

std::vector<WorkloadId> FitAnalysis::waiting_work() const {
  std::vector<WorkloadId> waiting;
  std::ranges::copy_if(mapping_.cluster().workloads.ids(), std::back_inserter(waiting),
                       [&](WorkloadId id) { return placement_.spec(mapping_.item(id)).origin == kNoBin; });
  return waiting;
}

std::vector<Fate> FitAnalysis::seat_waiting_work() {
  const Cluster& cluster = mapping_.cluster();
  const std::vector<WorkloadId> waiting = waiting_work();
  if (waiting.empty()) return {};
  const search::Placement::Mark mark = placement_.mark();
  seat_the_rest(waiting);
  std::map<ProfileId, std::string> causes;
  std::vector<Fate> fates;
  for (const WorkloadId id : waiting) {
    if (const Bin bin = placement_.bin_of(mapping_.item(id)); bin != kNoBin) {
      fates.push_back({id, mapping_.node(bin)});
      continue;
    }
    std::string& cause = causes[cluster.workloads[id].profile];
    if (const Protection* protection = unjudged(cluster.profile_of(id)))
      cause = "evenkeel cannot judge where it fits: " + protection->words;
    if (cause.empty()) cause = "no node has room: " + describe(cluster, options_for(id));
    fates.push_back({id, std::nullopt, cause});
  }
  keep_possible_arrivals(mapping_.context(), mapping_.positions(placement_.bins()), fates);
  placement_.rollback(mark);
  return fates;
}

std::vector<WaitingWork> FitAnalysis::homeless_work() {
  std::vector<WaitingWork> homeless;
  for (Fate& fate : seat_waiting_work()) {
    if (!fate.node) homeless.push_back({fate.workload, std::move(fate.reason)});
  }
  return homeless;
}

std::vector<WorkloadId> FitAnalysis::waiting_with_room() const {
  std::vector<WorkloadId> workloads;
  for (const Item item : placement_.moved()) {
    if (placement_.spec(item).origin == kNoBin) workloads.push_back(mapping_.members(item).front());
  }
  std::ranges::sort(workloads);
  return workloads;
}

std::vector<WorkloadId> FitAnalysis::liftable_obstacles(WorkloadId waiting) const {
  const Item needy = mapping_.item(waiting);
  std::map<Bin, std::vector<Item>> liftable;
  for (Item item = 0; item < mapping_.problem().items.size(); ++item) {
    const search::ItemSpec& spec = placement_.spec(item);
    if (spec.movable || spec.origin == kNoBin || !placement_.permits(needy, spec.origin)) continue;
    const auto holds = mapping_.context().holds(mapping_.members(item).front(), mapping_.node(spec.origin));
    if (std::ranges::all_of(holds, has_flag, &Protection::kind)) liftable[spec.origin].push_back(item);
  }
  std::vector<WorkloadId> obstacles;
  for (const auto& [bin, items] : liftable) {
    bool would_fit = true;
    for (std::size_t axis = 0; axis < mapping_.axes().size(); ++axis) {
      const Amount demand = placement_.demand(needy)[axis];
      Amount load = placement_.fixed_load(axis, bin) + demand;
      for (const Item item : items) load -= placement_.demand(item)[axis];
      would_fit = would_fit && (demand == 0 || load <= mapping_.capacity(axis, bin));
    }
    if (!would_fit) continue;
    for (const Item item : items) obstacles.push_back(mapping_.members(item).front());
  }
  return obstacles;
}

FailoverReport FitAnalysis::failover() { return report_failover(mapping_, placement_); }

FailoverReport FitAnalysis::failover_with_waiting_work() {
  const search::Placement::Mark mark = placement_.mark();
  if (mapping_.cluster().work_moves) seat_the_rest(waiting_work());
  FailoverReport report = failover();
  placement_.rollback(mark);
  return report;
}

std::string describe(const Cluster& cluster, const FitResult& options) {
  constexpr std::size_t kMostCauses = 4;
  std::vector<std::string> parts;
  for (const Refusal& refusal : options.refusals) {
    if (parts.size() == kMostCauses) {
      parts.push_back(count_of(std::ssize(options.refusals) - std::ssize(parts), "other cause"));
      break;
    }
    parts.push_back(fmt::format("{} ({})", refusal.words, some_of(names_of(cluster, refusal.nodes))));
  }
  return parts.empty() ? "there is no other node" : join(parts, "; ");
}

}  // namespace evenkeel::planner
