#include "platforms/kubernetes/descheduler/evictor_filter.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "platforms/kubernetes/decode/pod.h"

namespace evenkeel::kubernetes {
namespace {

template <typename Value>
bool overlap(const std::vector<Value>& first, const std::vector<Value>& second) {
  return std::ranges::find_first_of(first, second) != first.end();
}

bool meets(const Condition& own, const Condition& wanted, std::int64_t now) {
  const auto same = [&](auto field) { return (wanted.*field).empty() || wanted.*field == own.*field; };
  return same(&Condition::type) && same(&Condition::status) && same(&Condition::reason) &&
         (!wanted.time || (own.time && now - *own.time >= *wanted.time));
}

std::vector<const ContainerLives*> containers_for(const PluginConfig& plugin, const PodLife& pod) {
  std::vector<const ContainerLives*> all{&pod.containers};
  if (plugin.init_containers) all.push_back(&pod.init_containers);
  if (plugin.ephemeral_containers) all.push_back(&pod.ephemeral_containers);
  return all;
}

bool is_in_state(const PluginConfig& plugin, const PodLife& pod) {
  const bool restarts = plugin.kind == PluginKind::kRestarts;
  return plugin.states.empty() ||
         (plugin.kind != PluginKind::kFailed && overlap(plugin.states, {pod.phase})) ||
         (!restarts && overlap(plugin.states, {pod.reason})) ||
         std::ranges::any_of(containers_for(plugin, pod), [&](const ContainerLives* lives) {
           return overlap(plugin.states, lives->waiting) ||
                  (!restarts && overlap(plugin.states, lives->terminated));
         });
}

std::int64_t priority_of(const std::string& name, const Records& records) {
  if (const auto known = records.priority_classes.find(name); known != records.priority_classes.end())
    return known->second;
  for (const auto& [key, pod] : records.lives) {
    if (pod.priority_class == name) return pod.shape->priority;
  }
  if (name == "system-cluster-critical") return kSystemCritical;
  throw InputError(
      fmt::format("the policy's priority threshold is the class {}, which is not in the input. Add "
                  "priorityclasses to the dump, "
                  "or give the threshold as a number.",
                  name));
}

}  // namespace

bool concerns(const PluginConfig& plugin, const PodLife& pod) {
  const std::vector own_namespace{pod.shape->name_space};
  const auto is_requested = [&](const auto& request) {
    return request.second > 0 && request.first != "pods" && plugin.low.contains(request.first);
  };
  return (plugin.namespaces.empty() || overlap(plugin.namespaces, own_namespace)) &&
         !overlap(plugin.excluded_namespaces, own_namespace) &&
         (plugin.owner_kinds.empty() || overlap(plugin.owner_kinds, pod.owner_kinds)) &&
         !overlap(plugin.excluded_owner_kinds, pod.owner_kinds) &&
         selects(plugin.labels, pod.shape->labels) &&
         (!plugin.only_requesters || std::ranges::any_of(pod.shape->requests, is_requested)) &&
         (plugin.evicts() || !pod.has_finished()) && !pod.shape->terminating;
}

std::int64_t restarts_of(const PluginConfig& plugin, const PodLife& pod) {
  return pod.containers.restarts + (plugin.init_containers ? pod.init_containers.restarts : 0);
}

bool condemns(const PluginConfig& plugin, const PodLife& pod, std::int64_t now) {
  if (!plugin.evicts() || (plugin.kind == PluginKind::kFailed && pod.phase != "Failed")) return false;
  // A lifetime must be passed, while a failed pod's least age need only be reached.
  if (plugin.age &&
      (!pod.created || now - *pod.created < *plugin.age + (plugin.kind == PluginKind::kLifetime ? 1 : 0)))
    return false;
  const auto has_exit_code = [&](const ContainerLives* lives) {
    return overlap(plugin.exit_codes, lives->exit_codes);
  };
  const auto is_met = [&](const Condition& wanted) {
    return std::ranges::any_of(pod.conditions, [&](const Condition& own) { return meets(own, wanted, now); });
  };
  return restarts_of(plugin, pod) >= plugin.restarts && is_in_state(plugin, pod) &&
         (plugin.exit_codes.empty() || std::ranges::any_of(containers_for(plugin, pod), has_exit_code)) &&
         (plugin.conditions.empty() || std::ranges::any_of(plugin.conditions, is_met));
}

EvictorFilter::EvictorFilter(const Evictor& evictor, const Records& records, std::int64_t now)
    : evictor_(evictor),
      records_(records),
      now_(now),
      priority_below_(evictor.priority_class.empty() ? evictor.priority_below.value_or(kSystemCritical)
                                                     : priority_of(evictor.priority_class, records)) {
  if (evictor.min_replicas < 2) return;
  for (const auto& [name, pod] : records.pods) ++replicas_[pod.shape->owner.key];
  for (const auto& [name, pod] : records.lives) replicas_[pod.shape->owner.key] += pod.has_finished() ? 1 : 0;
}

bool EvictorFilter::protects(Protected kind) const { return std::ranges::count(evictor_.protects, kind) > 0; }

std::string_view EvictorFilter::objection_to(const PodLife& pod) const {
  const auto space = records_.namespaces.find(pod.shape->name_space);
  const bool known = space != records_.namespaces.end();
  if (!evictor_.namespace_labels.empty() && (!known || !selects(evictor_.namespace_labels, space->second))) {
    return known ? "the policy leaves out its namespace"
                 : "the policy selects namespaces, which are not in the input";
  }
  return pod.invites_eviction ? "" : protection_of(pod);
}

std::string_view EvictorFilter::protection_of(const PodLife& pod) const {
  const PodShape& shape = *pod.shape;
  const bool of_daemon_set = std::ranges::count(pod.owner_kinds, "DaemonSet") > 0 ||
                             std::ranges::count(shape.protections, kOfDaemonSet, &Protection::words) > 0;
  if (shape.per_node && !of_daemon_set) return "static pod";
  if (pod.owner_kinds.empty() && (pod.phase != "Failed" || protects(Protected::kFailedBare)))
    return "the policy protects pods without an owner";
  if (of_daemon_set && protects(Protected::kDaemonSets)) return "the policy protects DaemonSet pods";
  if (protects(Protected::kSystemCritical) &&
      shape.priority >= std::min<std::int64_t>(priority_below_, kSystemCritical))
    return "the policy protects its priority";
  if (protects(Protected::kLocalStorage) && pod.has_local_storage) return "the policy protects local storage";
  if (protects(Protected::kClaims) && has_protected_claim(pod)) return "the policy protects its claim";
  if (protects(Protected::kDeviceClaims) && pod.has_device_claims) return "the policy protects device claims";
  if (protects(Protected::kNoBudget) && !has_budget(shape))
    return "the policy protects pods without a disruption budget";
  if (!selects(evictor_.labels, shape.labels)) return "the policy leaves out its labels";
  if (evictor_.min_replicas >= 2 && pod.owner_kinds.size() == 1 &&
      replicas_.at(shape.owner.key) < evictor_.min_replicas) {
    return "the policy protects owners with so few replicas";
  }
  if (evictor_.min_age && (!pod.started || now_ - *pod.started < *evictor_.min_age))
    return "the policy protects pods so young";
  return {};
}

bool EvictorFilter::has_protected_claim(const PodLife& pod) const {
  return std::ranges::any_of(pod.claims, [&](const std::string& name) {
    const auto claim = records_.claims.find(pod.shape->name_space + "/" + name);
    return evictor_.storage_classes.empty() || claim == records_.claims.end() ||
           claim->second.storage_class.empty() ||
           overlap(evictor_.storage_classes, {claim->second.storage_class});
  });
}

bool EvictorFilter::has_budget(const PodShape& shape) const {
  const std::string prefix = shape.name_space + "/";
  for (auto at = records_.budgets.lower_bound(prefix);
       at != records_.budgets.end() && at->first.starts_with(prefix); ++at) {
    const auto& selector = at->second.pods.selector;
    if (selector && selects(*selector, shape.labels)) return true;
  }
  return false;
}

}  // namespace evenkeel::kubernetes
