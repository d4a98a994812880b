#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "model/gauge.h"
#include "model/history.h"
#include "model/words.h"
#include "platforms/kubernetes/chore_pods.h"
#include "platforms/kubernetes/lowering.h"

namespace evenkeel::kubernetes {
namespace {

/// Turns chores into errands. From here on, a profile need no longer have a shape.
class Chores {
 public:
  Chores(Lowering& lowering, const Descheduling& policy, std::int64_t now)
      : lowering_(lowering),
        records_(lowering.records),
        cluster_(lowering.cluster),
        policy_(policy),
        now_(now) {}

  Errands run() {
    for (const Node& node : cluster_.nodes)
      errands_.nodes.add(node.power == Power::kOn && selects(policy_.nodes, node.labels));
    if (std::ranges::count(errands_.nodes, true) < 2) {
      cluster_.notes.emplace_back(
          "The policy selects fewer than two nodes that are up, so it asks for nothing.");
      return errands_;
    }
    add_finished_pods();
    for (const Workload& workload : cluster_.workloads) {
      const auto life = records_.lives.find(workload.name);
      lives_.add(life == records_.lives.end() || !workload.node ? nullptr : &life->second);
    }
    sieves_.reserve(policy_.chores.size());
    for (const Chore& chore : policy_.chores) add(chore, sieves_.emplace_back(chore.evictor, records_, now_));
    if (!sieves_.empty()) replace_protections();
    return std::move(errands_);
  }

 private:
  /// They take no room, so they are in the model only if a chore wants them gone.
  void add_finished_pods() {
    const auto taints = taint_filters(lowering_, false);
    for (const auto& entry : records_.lives) {
      const PodLife& pod = entry.second;
      const auto node = cluster_.find_node(pod.node);
      const auto wants_gone = [&](const Chore& chore) {
        return concerns(chore, pod) && condemns(chore, pod, now_);
      };
      if (!pod.has_finished() || !node || std::ranges::none_of(policy_.chores, wants_gone)) continue;
      Profile profile{.protections = pod.shape->protections, .labels = pod.shape->labels, .dormant = true};
      std::erase_if(profile.protections, [](const Protection& own) { return own.guard == Guard::kUnjudged; });
      profile.protections.push_back({Guard::kRooted, "it has finished"});
      add_node_rules(lowering_, *pod.shape, taints, profile);
      cluster_.workloads.add({.name = entry.first,
                              .profile = cluster_.profiles.add(std::move(profile)),
                              .node = node,
                              .measured = Reading{}});
    }
    std::ranges::sort(cluster_.workloads, {}, &Workload::name);
  }

  void add(const Chore& chore, const Sieve& sieve) {
    std::vector<WorkloadId> pods;
    for (const WorkloadId id : lives_.ids()) {
      if (lives_[id] != nullptr && concerns(chore, *lives_[id]) &&
          (chore.evicts() || !lives_[id]->shape->per_node))
        pods.push_back(id);
    }
    std::ranges::stable_sort(pods, {}, [&](WorkloadId id) { return lives_[id]->shape->priority; });
    constexpr std::array kWays{
        &Chores::duplicates,    &Chores::use,    &Chores::use,       &Chores::rules,     &Chores::rules,
        &Chores::node_affinity, &Chores::taints, &Chores::evictions, &Chores::evictions, &Chores::evictions};
    for (Errand& errand : (this->*kWays.at(index(chore.kind)))(chore, pods)) {
      if (errand.workloads.empty()) continue;
      for (const WorkloadId id : errand.workloads) {
        if (const std::string_view why = sieve.objection_to(*lives_[id]); !why.empty())
          errand.spared.emplace(id, why);
        if (chore.evictor.node_fit && lives_[id]->shape->per_node)
          errand.spared.emplace(id, "nodeFit: it runs only on its own node");
      }
      errand.needs_room = chore.evictor.node_fit;
      if (const Selector& nodes = chore.evictor.node_fit_selector; errand.needs_room && !nodes.empty()) {
        errand.targets.push_back(
            lowering_.terms_filter(FilterKind::kPlacement, "node selector", {{.labels = nodes}}));
      }
      errands_.list.push_back(std::move(errand));
    }
  }

  using Pods = std::vector<WorkloadId>;

  template <typename Key>
  static std::vector<Errand> values_of(std::map<Key, Errand>& errands) {
    std::vector<Errand> values;
    for (auto& entry : errands) values.push_back(std::move(entry.second));
    return values;
  }

  [[nodiscard]] NodeId home(WorkloadId id) const { return cluster_.workloads[id].node.value_or(NodeId{}); }

  std::vector<Errand> evictions(const Chore& chore, const Pods& pods) {
    Errand errand{.words = "pods that have failed"};
    if (chore.kind == ChoreKind::kRestarts)
      errand.words = fmt::format("pods with {} or more", count_of(chore.restarts, "restart"));
    if (chore.kind == ChoreKind::kLifetime) {
      errand.words = chore.age ? "pods older than " + duration_text(static_cast<double>(*chore.age))
                               : "pods whose time is up";
    }
    std::ranges::copy_if(pods, std::back_inserter(errand.workloads),
                         [&](WorkloadId id) { return condemns(chore, *lives_[id], now_); });
    std::ranges::stable_sort(errand.workloads, {}, [&](WorkloadId id) {
      return chore.kind == ChoreKind::kRestarts ? -restarts_of(chore, *lives_[id])
                                                : lives_[id]->created.value_or(0);
    });
    return {std::move(errand)};
  }

  std::vector<Errand> duplicates(const Chore& /*chore*/, const Pods& pods) {
    std::map<std::tuple<std::string, std::string, std::multiset<std::string>>, Errand> groups;
    for (const WorkloadId id : pods) {
      const PodShape& shape = *lives_[id]->shape;
      // As in the descheduler, only pods that may go count.
      if (shape.owner.key.empty() || !sieves_.back().objection_to(*lives_[id]).empty()) continue;
      groups[{shape.name_space + "/" + shape.owner.name, shape.owner.kind, lives_[id]->images}]
          .workloads.push_back(id);
    }
    std::map<std::vector<FilterId>, std::int64_t> eligible;
    for (auto& [key, errand] : groups) {
      const std::vector<FilterId>& filters = cluster_.profile_of(errand.workloads.front()).filters;
      const auto [nodes, fresh] = eligible.try_emplace(filters);
      if (fresh)
        nodes->second = std::ranges::count_if(cluster_.nodes.ids(),
                                              [&](NodeId node) { return is_eligible(node, filters); });
      if (nodes->second < 2 || errand.workloads.size() < 2) errand.workloads.clear();
      errand.kind = ErrandKind::kDisperse;
      errand.words = "duplicates of " + std::get<0>(key);
      errand.rule = {.topology = kHosts};
      errand.counted = errand.workloads;
      std::ranges::sort(errand.counted);
      errand.most =
          (std::ssize(errand.counted) + nodes->second - 1) / std::max<std::int64_t>(1, nodes->second);
    }
    return values_of(groups);
  }

  [[nodiscard]] bool is_eligible(NodeId node, const std::vector<FilterId>& filters) const {
    return errands_.nodes[node] && !cluster_.nodes[node].closure &&
           std::ranges::all_of(filters, [&](FilterId id) { return cluster_.filters[id].allowed[node]; });
  }

  std::vector<Errand> rules(const Chore& chore, const Pods& pods) {
    const bool spread = chore.kind == ChoreKind::kSpread;
    std::map<RuleId, Errand> by_rule;
    for (const WorkloadId id : pods) {
      for (const Membership& member : cluster_.profile_of(id).memberships) {
        const Rule& rule = cluster_.rules[member.rule];
        const bool examined = spread ? rule.kind == RuleKind::kSpread && member.counted
                                     : rule.kind == RuleKind::kApart && rule.listed && member.bound;
        if (!examined || !(rule.hard() ? chore.required : chore.preferred)) continue;
        by_rule
            .try_emplace(member.rule,
                         Errand{.kind = ErrandKind::kDisperse, .words = rule.words, .rule = rule})
            .first->second.workloads.push_back(id);
      }
    }
    for (const WorkloadId id : lives_.ids()) {
      if (lives_[id] == nullptr || lives_[id]->shape->terminating) continue;
      for (const Membership& member : cluster_.profile_of(id).memberships) {
        if (const auto own = by_rule.find(member.rule); own != by_rule.end() && member.counted)
          own->second.counted.push_back(id);
      }
    }
    return values_of(by_rule);
  }

  std::vector<Errand> node_affinity(const Chore& chore, const Pods& pods) {
    std::map<std::string, Errand> by_words;
    const auto note = [&](ErrandKind kind, const std::string& words, WorkloadId id) {
      by_words.try_emplace(words, Errand{kind, words}).first->second.workloads.push_back(id);
    };
    std::map<ProfileId, std::int64_t> best;
    for (const WorkloadId id : pods) {
      const Profile& profile = cluster_.profile_of(id);
      const auto failed = std::ranges::find_if(profile.filters, [&](FilterId filter) {
        return cluster_.filters[filter].kind == FilterKind::kPlacement &&
               !cluster_.filters[filter].allowed[home(id)];
      });
      if (chore.required && lives_[id]->shape->node_affinity && failed != profile.filters.end()) {
        note(ErrandKind::kRehome, cluster_.filters[*failed].words, id);
      } else if (chore.preferred && !lives_[id]->shape->preferred_nodes.empty()) {
        const auto [most, fresh] = best.try_emplace(cluster_.workloads[id].profile);
        for (const NodeId node : cluster_.nodes.ids()) {
          if (!fresh) break;
          if (is_eligible(node, profile.filters))
            most->second = std::max(most->second, affinity(profile, node));
        }
        if (affinity(profile, home(id)) < most->second)
          note(ErrandKind::kPlease, "preferred node affinity", id);
      }
    }
    return values_of(by_words);
  }

  [[nodiscard]] std::int64_t affinity(const Profile& profile, NodeId node) const {
    std::int64_t sum = 0;
    for (const auto& [filter, weight] : profile.preferences) {
      if (cluster_.filters[filter].kind == FilterKind::kPlacement && cluster_.filters[filter].allowed[node])
        sum += weight;
    }
    return sum;
  }

  static bool is_examined(const Chore& chore, const Taint& taint) {
    const auto is_in = [&](const std::vector<std::string>& list) {
      return std::ranges::count(list, taint.key) + std::ranges::count(list, taint.key + "=" + taint.value) >
             0;
    };
    return (taint.effect == "NoSchedule" || (chore.preferred && taint.effect == "PreferNoSchedule")) &&
           (chore.taints.empty() || is_in(chore.taints)) && !is_in(chore.excluded_taints);
  }

  std::vector<Errand> taints(const Chore& chore, const Pods& pods) {
    std::map<std::pair<FilterId, std::vector<FilterId>>, Errand> by_taint;
    const auto filters = taint_filters(lowering_, true);
    for (const WorkloadId id : pods) {
      std::optional<FilterId> offended;
      std::vector<FilterId> shunned;
      for (const auto& [taint, filter] : filters) {
        if (!is_examined(chore, taint) || tolerates(*lives_[id]->shape, taint)) continue;
        shunned.push_back(filter);
        if (taint.effect == "PreferNoSchedule") errands_.demands[id].push_back(filter);
        // A node that evenkeel has closed is emptied by its own rules, or not at all.
        const bool ours = taint.key == kCordonTaint && !lowering_.nodes[home(id)]->closed_for.empty();
        if (!cluster_.filters[filter].allowed[home(id)] && !ours) offended = filter;
      }
      if (!offended) continue;
      const Errand errand{
          .kind = ErrandKind::kRehome, .words = cluster_.filters[*offended].words, .targets = shunned};
      by_taint.try_emplace({*offended, shunned}, errand).first->second.workloads.push_back(id);
    }
    return values_of(by_taint);
  }

  std::vector<Errand> use(const Chore& chore, const Pods& pods) {
    const bool over = chore.kind == ChoreKind::kOveruse;
    Errand errand{.kind = over ? ErrandKind::kShed : ErrandKind::kEmpty,
                  .words = over ? "overused nodes" : "underused nodes",
                  .workloads = pods,
                  .measured = chore.measured,
                  .around_mean = chore.around_mean,
                  .too_few_nodes = chore.too_few_nodes,
                  .most_per_node = chore.most_per_node};
    // What each pod adds to a query's figure is a guess, so they go one at a time unless the policy says
    // more.
    if (!chore.query.empty() && errand.most_per_node == kAnyNumber) errand.most_per_node = 1;
    for (const auto& [name, low] : chore.low) {
      std::map<NodeId, Amount> unowned;
      const auto resource =
          chore.query.empty() ? cluster_.find_resource(name) : queried_resource(chore.query, unowned);
      if (resource) errand.marks.push_back({*resource, low, over ? chore.high.at(name) : kFull, unowned});
    }
    if (errand.marks.empty()) return {};
    return {std::move(errand)};
  }

  /// Shares each node's figure out among its pods, by the CPU that they request. That of a node with no pod
  /// goes into `unowned`.
  std::optional<ResourceId> queried_resource(const std::string& query, std::map<NodeId, Amount>& unowned) {
    const auto answer = records_.answers.find(query);
    if (answer == records_.answers.end()) {
      cluster_.gaps.push_back(fmt::format("Prometheus' answer to {} (overuse is not judged)", query));
      return std::nullopt;
    }
    const ResourceId resource = cluster_.resources.add({.name = query, .requests_fit = Fit::kNever});
    for (Node& node : cluster_.nodes) node.capacity.add(answer->second.contains(node.name) ? kFull : 0);
    const auto weight = [&](WorkloadId id) {
      return static_cast<double>(std::max<Amount>(1, cluster_.profile_of(id).request(kCpu)));
    };
    Table<NodeId, double> weights(cluster_.nodes.size());
    std::vector<WorkloadId> running;
    for (const WorkloadId id : lives_.ids()) {
      if (lives_[id] == nullptr || lives_[id]->has_finished() || !answer->second.contains(lives_[id]->node))
        continue;
      weights[home(id)] += weight(id);
      running.push_back(id);
    }
    const auto figure_of = [&](NodeId node) {
      return kFull * std::clamp(answer->second.at(cluster_.nodes[node].name), 0.0, 1.0);
    };
    for (const NodeId node : cluster_.nodes.ids()) {
      if (weights[node] == 0 && cluster_.nodes[node].capacity[resource] > 0)
        unowned[node] = std::llround(figure_of(node));
    }
    for (const WorkloadId id : running) {
      Profile own = cluster_.profile_of(id);
      own.requests.push_back(
          {resource, static_cast<Amount>(figure_of(home(id)) * weight(id) / weights[home(id)])});
      cluster_.workloads[id].profile = cluster_.profiles.add(std::move(own));
    }
    return resource;
  }

  /// The evictors take the place of the protections that `--allow` would lift.
  void replace_protections() {
    for (Profile& profile : cluster_.profiles) {
      std::erase_if(profile.protections, [](const Protection& own) { return has_flag(own.guard); });
      for (Protection& own : profile.protections) {
        if (own.words == kOfDaemonSet || own.words == kOwnerless) own.guard = Guard::kRooted;
      }
    }
    std::map<std::string_view, Pods> spared;
    for (const WorkloadId id : lives_.ids()) {
      const auto objects = [&](const Sieve& sieve) { return !sieve.objection_to(*lives_[id]).empty(); };
      if (lives_[id] != nullptr && std::ranges::all_of(sieves_, objects))
        spared[sieves_.front().objection_to(*lives_[id])].push_back(id);
    }
    for (const auto& entry : spared) {
      amend(cluster_, entry.second, [&](Profile& profile) {
        profile.protections.push_back({Guard::kNever, std::string(entry.first)});
      });
    }
    // Evicting a pod that does not serve takes nothing from its owner.
    std::set<WorkloadId> useless;
    for (const Errand& errand : errands_.list) {
      if (errand.kind != ErrandKind::kEvict) continue;
      std::ranges::copy_if(errand.workloads, std::inserter(useless, useless.end()),
                           [&](WorkloadId id) { return !lives_[id]->shape->ready; });
    }
    amend(cluster_, {useless.begin(), useless.end()}, [](Profile& profile) {
      std::erase_if(profile.protections,
                    [](const Protection& own) { return own.guard == Guard::kDrainOnly; });
    });
  }

  Lowering& lowering_;
  const Records& records_;
  Cluster& cluster_;
  const Descheduling& policy_;
  std::int64_t now_;
  Errands errands_{.most_per_node = policy_.most_per_node, .most_per_prefix = policy_.most_per_namespace};
  /// Null for a pod that is on no node.
  Table<WorkloadId, const PodLife*> lives_;
  std::vector<Sieve> sieves_;
};

}  // namespace

void lower_chores(Lowering& lowering, const Descheduling& policy, std::int64_t now) {
  lowering.cluster.errands = Chores(lowering, policy, now).run();
  if (policy.unknown_filters.empty()) return;
  lowering.cluster.notes.push_back(
      fmt::format("This plan is made without the policy's filter {}, so it cannot be applied.",
                  some_of(policy.unknown_filters)));
}

}  // namespace evenkeel::kubernetes
