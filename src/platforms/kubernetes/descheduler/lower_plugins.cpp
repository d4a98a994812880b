#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/text.h"
#include "model/history.h"
#include "model/load_metric.h"
#include "platforms/kubernetes/descheduler/evictor_filter.h"
#include "platforms/kubernetes/lower/lowering.h"

namespace evenkeel::kubernetes {
namespace {

bool runs_a_machine(const PodLife& pod) {
  return pod.shape->machine_part != MachinePart::kNone && !pod.has_finished();
}

/// Turns a policy's plugins into descheduling tasks. This must be the last step of lowering, because it adds
/// profiles that have no entry in Lowering::shapes.
class Plugins {
 public:
  Plugins(Lowering& lowering, const Descheduling& policy, std::int64_t now)
      : lowering_(lowering),
        records_(lowering.records),
        cluster_(lowering.cluster),
        policy_(policy),
        now_(now) {}

  DeschedulingTasks run() {
    for (const Node& node : cluster_.nodes)
      tasks_.nodes.add(node.power == Power::kOn && selects(policy_.nodes, node.labels));
    if (std::ranges::count(tasks_.nodes, true) < 2) {
      cluster_.notes.emplace_back(
          "The policy selects fewer than two nodes that are up, so it asks for nothing.");
      return tasks_;
    }
    add_finished_pods();
    for (const Workload& workload : cluster_.workloads) {
      const auto life = records_.lives.find(workload.name);
      lives_.add(life == records_.lives.end() || !workload.node ? nullptr : &life->second);
    }
    evictor_filters_.reserve(policy_.plugins.size());
    for (const PluginConfig& plugin : policy_.plugins)
      add(plugin, evictor_filters_.emplace_back(plugin.evictor, records_, now_));
    if (!evictor_filters_.empty()) replace_protections();
    return std::move(tasks_);
  }

 private:
  /// Adds the finished pods that a plugin wants evicted. They take no room, so the model otherwise leaves
  /// them out.
  void add_finished_pods() {
    const auto taints = taint_filters(lowering_, false);
    for (const auto& entry : records_.lives) {
      const PodLife& pod = entry.second;
      const auto node = cluster_.find_node(pod.node);
      const auto wants_gone = [&](const PluginConfig& plugin) {
        return concerns(plugin, pod) && condemns(plugin, pod, now_);
      };
      if (!pod.has_finished() || !node || std::ranges::none_of(policy_.plugins, wants_gone)) continue;
      Profile profile{.protections = pod.shape->protections, .labels = pod.shape->labels, .dormant = true};
      std::erase_if(profile.protections,
                    [](const Protection& own) { return own.kind == ProtectionKind::kUnjudged; });
      profile.protections.push_back({ProtectionKind::kRooted, "it has finished"});
      add_node_rules(lowering_, *pod.shape, taints, profile);
      cluster_.workloads.add({.name = entry.first,
                              .profile = cluster_.profiles.add(std::move(profile)),
                              .node = node,
                              .measured = Reading{}});
    }
    std::ranges::sort(cluster_.workloads, {}, &Workload::name);
  }

  void add(const PluginConfig& plugin, const EvictorFilter& evictor_filter) {
    std::vector<WorkloadId> pods;
    for (const WorkloadId id : lives_.ids()) {
      if (lives_[id] != nullptr && concerns(plugin, *lives_[id]) &&
          (plugin.evicts() || !lives_[id]->shape->per_node))
        pods.push_back(id);
    }
    std::ranges::stable_sort(pods, {}, [&](WorkloadId id) { return lives_[id]->shape->priority; });
    constexpr std::array kWays{&Plugins::duplicates, &Plugins::use,       &Plugins::use,
                               &Plugins::rules,      &Plugins::rules,     &Plugins::node_affinity,
                               &Plugins::taints,     &Plugins::evictions, &Plugins::evictions,
                               &Plugins::evictions};
    for (DeschedulingTask& task : (this->*kWays.at(index(plugin.kind)))(plugin, pods)) {
      if (task.workloads.empty()) continue;
      for (const WorkloadId id : task.workloads) {
        if (const std::string_view why = evictor_filter.objection_to(*lives_[id]); !why.empty())
          task.spared.emplace(id, why);
        if (plugin.evictor.node_fit && lives_[id]->shape->per_node)
          task.spared.emplace(id, "nodeFit: it runs only on its own node");
        if (task.kind == TaskKind::kEvict && runs_a_machine(*lives_[id]))
          task.spared.emplace(id, "an eviction could shut its virtual machine down");
      }
      task.needs_room = plugin.evictor.node_fit;
      if (const Selector& nodes = plugin.evictor.node_fit_selector; task.needs_room && !nodes.empty()) {
        task.targets.push_back(
            lowering_.terms_filter(FilterKind::kPlacement, "node selector", {{.labels = nodes}}));
      }
      tasks_.list.push_back(std::move(task));
    }
  }

  using Pods = std::vector<WorkloadId>;

  template <typename Key>
  static std::vector<DeschedulingTask> values_of(std::map<Key, DeschedulingTask>& tasks) {
    std::vector<DeschedulingTask> values;
    for (auto& entry : tasks) values.push_back(std::move(entry.second));
    return values;
  }

  [[nodiscard]] NodeId home(WorkloadId id) const { return cluster_.workloads[id].node.value_or(NodeId{}); }

  std::vector<DeschedulingTask> evictions(const PluginConfig& plugin, const Pods& pods) {
    DeschedulingTask task{.words = "pods that have failed"};
    if (plugin.kind == PluginKind::kRestarts)
      task.words = fmt::format("pods with {} or more", count_of(plugin.restarts, "restart"));
    if (plugin.kind == PluginKind::kLifetime) {
      task.words = plugin.age ? "pods older than " + duration_text(static_cast<double>(*plugin.age))
                              : "pods whose time is up";
    }
    std::ranges::copy_if(pods, std::back_inserter(task.workloads),
                         [&](WorkloadId id) { return condemns(plugin, *lives_[id], now_); });
    std::ranges::stable_sort(task.workloads, {}, [&](WorkloadId id) {
      return plugin.kind == PluginKind::kRestarts ? -restarts_of(plugin, *lives_[id])
                                                  : lives_[id]->created.value_or(0);
    });
    return {std::move(task)};
  }

  std::vector<DeschedulingTask> duplicates(const PluginConfig& /*plugin*/, const Pods& pods) {
    std::map<std::tuple<std::string, std::string, std::multiset<std::string>>, DeschedulingTask> groups;
    for (const WorkloadId id : pods) {
      const PodShape& shape = *lives_[id]->shape;
      // As in the descheduler, only pods that may go count.
      if (shape.owner.key.empty() || !evictor_filters_.back().objection_to(*lives_[id]).empty()) continue;
      groups[{shape.name_space + "/" + shape.owner.name, shape.owner.kind, lives_[id]->images}]
          .workloads.push_back(id);
    }
    std::map<std::vector<FilterId>, std::int64_t> eligible;
    for (auto& [key, task] : groups) {
      const std::vector<FilterId>& filters = cluster_.profile_of(task.workloads.front()).filters;
      const auto [nodes, fresh] = eligible.try_emplace(filters);
      if (fresh)
        nodes->second = std::ranges::count_if(cluster_.nodes.ids(),
                                              [&](NodeId node) { return is_eligible(node, filters); });
      if (nodes->second < 2 || task.workloads.size() < 2) task.workloads.clear();
      task.kind = TaskKind::kDisperse;
      task.words = "duplicates of " + std::get<0>(key);
      task.rule = {.topology = kHosts};
      task.counted = task.workloads;
      std::ranges::sort(task.counted);
      task.most = (std::ssize(task.counted) + nodes->second - 1) / std::max<std::int64_t>(1, nodes->second);
    }
    return values_of(groups);
  }

  [[nodiscard]] bool is_eligible(NodeId node, const std::vector<FilterId>& filters) const {
    return tasks_.nodes[node] && !cluster_.nodes[node].closure &&
           std::ranges::all_of(filters, [&](FilterId id) { return cluster_.filters[id].allowed[node]; });
  }

  std::vector<DeschedulingTask> rules(const PluginConfig& plugin, const Pods& pods) {
    const bool spread = plugin.kind == PluginKind::kSpread;
    std::map<RuleId, DeschedulingTask> by_rule;
    for (const WorkloadId id : pods) {
      for (const Membership& member : cluster_.profile_of(id).memberships) {
        const Rule& rule = cluster_.rules[member.rule];
        const bool examined = spread ? rule.kind == RuleKind::kSpread && member.counted
                                     : rule.kind == RuleKind::kApart && rule.listed && member.bound;
        if (!examined || !(rule.hard() ? plugin.required : plugin.preferred)) continue;
        by_rule
            .try_emplace(member.rule,
                         DeschedulingTask{.kind = TaskKind::kDisperse, .words = rule.words, .rule = rule})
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

  std::vector<DeschedulingTask> node_affinity(const PluginConfig& plugin, const Pods& pods) {
    std::map<std::string, DeschedulingTask> by_words;
    const auto note = [&](TaskKind kind, const std::string& words, WorkloadId id) {
      by_words.try_emplace(words, DeschedulingTask{kind, words}).first->second.workloads.push_back(id);
    };
    std::map<ProfileId, std::int64_t> best;
    for (const WorkloadId id : pods) {
      const Profile& profile = cluster_.profile_of(id);
      const auto failed = std::ranges::find_if(profile.filters, [&](FilterId filter) {
        return cluster_.filters[filter].kind == FilterKind::kPlacement &&
               !cluster_.filters[filter].allowed[home(id)];
      });
      if (plugin.required && lives_[id]->shape->node_affinity && failed != profile.filters.end()) {
        note(TaskKind::kRehome, cluster_.filters[*failed].words, id);
      } else if (plugin.preferred && !lives_[id]->shape->preferred_nodes.empty()) {
        const auto [most, fresh] = best.try_emplace(cluster_.workloads[id].profile);
        for (const NodeId node : cluster_.nodes.ids()) {
          if (!fresh) break;
          if (is_eligible(node, profile.filters))
            most->second = std::max(most->second, affinity(profile, node));
        }
        if (affinity(profile, home(id)) < most->second)
          note(TaskKind::kPlease, "preferred node affinity", id);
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

  static bool is_examined(const PluginConfig& plugin, const Taint& taint) {
    const auto is_in = [&](const std::vector<std::string>& list) {
      return std::ranges::count(list, taint.key) + std::ranges::count(list, taint.key + "=" + taint.value) >
             0;
    };
    return (taint.effect == "NoSchedule" || (plugin.preferred && taint.effect == "PreferNoSchedule")) &&
           (plugin.taints.empty() || is_in(plugin.taints)) && !is_in(plugin.excluded_taints);
  }

  std::vector<DeschedulingTask> taints(const PluginConfig& plugin, const Pods& pods) {
    std::map<std::pair<FilterId, std::vector<FilterId>>, DeschedulingTask> by_taint;
    const auto filters = taint_filters(lowering_, true);
    for (const WorkloadId id : pods) {
      std::optional<FilterId> offended;
      std::vector<FilterId> shunned;
      for (const auto& [taint, filter] : filters) {
        if (!is_examined(plugin, taint) || tolerates(*lives_[id]->shape, taint)) continue;
        shunned.push_back(filter);
        if (taint.effect == "PreferNoSchedule") tasks_.demands[id].push_back(filter);
        // A node that evenkeel has closed is emptied by its own rules, or not at all.
        const bool ours = taint.key == kCordonTaint && !lowering_.nodes[home(id)]->closed_for.empty();
        if (!cluster_.filters[filter].allowed[home(id)] && !ours) offended = filter;
      }
      if (!offended) continue;
      const DeschedulingTask task{
          .kind = TaskKind::kRehome, .words = cluster_.filters[*offended].words, .targets = shunned};
      by_taint.try_emplace({*offended, shunned}, task).first->second.workloads.push_back(id);
    }
    return values_of(by_taint);
  }

  std::vector<DeschedulingTask> use(const PluginConfig& plugin, const Pods& pods) {
    const bool over = plugin.kind == PluginKind::kOveruse;
    DeschedulingTask task{.kind = over ? TaskKind::kShed : TaskKind::kEmpty,
                          .words = over ? "overused nodes" : "underused nodes",
                          .workloads = pods,
                          .measured = plugin.measured,
                          .around_mean = plugin.around_mean,
                          .too_few_nodes = plugin.too_few_nodes,
                          .most_per_node = plugin.most_per_node};
    // Each pod's part of a query's figure is a guess, so only one leaves each node unless the policy allows
    // more.
    if (!plugin.query.empty() && task.most_per_node == kAnyNumber) task.most_per_node = 1;
    for (const auto& [name, low] : plugin.low) {
      std::map<NodeId, Amount> unowned;
      const auto resource =
          plugin.query.empty() ? cluster_.find_resource(name) : queried_resource(plugin.query, unowned);
      if (resource) task.marks.push_back({*resource, low, over ? plugin.high.at(name) : kFull, unowned});
    }
    if (task.marks.empty()) return {};
    return {std::move(task)};
  }

  /// Adds a resource for a Prometheus query, and shares each node's figure among its pods by the CPU that
  /// they request. The figure of a node without pods goes into `unowned`.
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

  /// Replaces the protections that `--allow` would lift with those of the policy's evictors.
  void replace_protections() {
    for (Profile& profile : cluster_.profiles) {
      std::erase_if(profile.protections, [](const Protection& own) { return has_flag(own.kind); });
      for (Protection& own : profile.protections) {
        if (own.words == kOfDaemonSet || own.words == kOwnerless) own.kind = ProtectionKind::kRooted;
      }
    }
    std::map<std::string_view, Pods> spared;
    for (const WorkloadId id : lives_.ids()) {
      const auto objects = [&](const EvictorFilter& evictor_filter) {
        return !evictor_filter.objection_to(*lives_[id]).empty();
      };
      if (lives_[id] != nullptr && std::ranges::all_of(evictor_filters_, objects))
        spared[evictor_filters_.front().objection_to(*lives_[id])].push_back(id);
    }
    for (const auto& entry : spared) {
      amend(cluster_, entry.second, [&](Profile& profile) {
        profile.protections.push_back({ProtectionKind::kNever, std::string(entry.first)});
      });
    }
    // Evicting a pod that does not serve takes nothing from its owner.
    std::set<WorkloadId> useless;
    for (const DeschedulingTask& task : tasks_.list) {
      if (task.kind != TaskKind::kEvict) continue;
      std::ranges::copy_if(task.workloads, std::inserter(useless, useless.end()),
                           [&](WorkloadId id) { return !lives_[id]->shape->ready; });
    }
    amend(cluster_, {useless.begin(), useless.end()}, [](Profile& profile) {
      std::erase_if(profile.protections,
                    [](const Protection& own) { return own.kind == ProtectionKind::kDrainOnly; });
    });
  }

  Lowering& lowering_;
  const Records& records_;
  Cluster& cluster_;
  const Descheduling& policy_;
  std::int64_t now_;
  DeschedulingTasks tasks_{.most_per_node = policy_.most_per_node,
                           .most_per_prefix = policy_.most_per_namespace};
  /// This is null for a pod that is on no node.
  Table<WorkloadId, const PodLife*> lives_;
  std::vector<EvictorFilter> evictor_filters_;
};

}  // namespace

void lower_plugins(Lowering& lowering, const Descheduling& policy, std::int64_t now) {
  lowering.cluster.descheduling = Plugins(lowering, policy, now).run();
  if (policy.unknown_filters.empty()) return;
  lowering.cluster.notes.push_back(
      fmt::format("This plan is made without the policy's filter {}, so it cannot be applied.",
                  some_of(policy.unknown_filters)));
}

}  // namespace evenkeel::kubernetes
