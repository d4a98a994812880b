#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "platforms/kubernetes/kubevirt.h"
#include "platforms/kubernetes/lower/lowering.h"

// A KubeVirt machine is its launcher pod. It moves by live migration, for which KubeVirt makes a second pod
// from the machine's own spec, adds what the guest's processor needs, and leaves the rest to the scheduler.
namespace evenkeel::kubernetes {
namespace {

/// KubeVirt's default limits. Beyond them it queues migrations, which would only use up their time.
constexpr std::int32_t kMigrationsAtOnce = 5;
constexpr std::int32_t kMigrationsFromOneNode = 2;

constexpr std::string_view kHostModel = "host-model";
constexpr std::string_view kHostModelLabel = "host-model-cpu.node.kubevirt.io/";
constexpr std::string_view kAcceptedModelLabel = "cpu-model-migration.node.kubevirt.io/";
constexpr std::string_view kHostFeatureLabel = "host-model-required-features.node.kubevirt.io/";
constexpr std::string_view kFeatureLabel = "cpu-feature.node.kubevirt.io/";
constexpr std::string_view kVendorLabel = "cpu-vendor.node.kubevirt.io/";

std::string key_of_owner(const PodShape& shape) { return shape.name_space + "/" + shape.owner.name; }

/// Returns null if the input lacks the machine, or has a later one of the same name.
const MachineRecord* machine_of(const Records& records, const PodShape& launcher) {
  const auto found = records.machines.find(key_of_owner(launcher));
  if (found == records.machines.end()) return nullptr;
  return found->second.uid.empty() || found->second.uid == launcher.owner.key ? &found->second : nullptr;
}

bool selects_by(const Selector& selector, std::string_view prefix) {
  return std::ranges::any_of(selector, [&](const Requirement& need) { return need.key.starts_with(prefix); });
}

/// Drops what only served to steer the last migration, since the next pod will not have it.
void forget_last_migration(const MachineRecord& machine, PodShape& launcher) {
  if (!machine.is_pinned) {
    std::erase_if(launcher.node_selector,
                  [](const Requirement& need) { return need.key == kubevirt::kAimLabel; });
  }
  std::erase_if(launcher.anti_affinity, [](const PodTerm& term) {
    return term.pods.selector && selects_by(*term.pods.selector, "kubevirt.io/created-by");
  });
}

void absorb(const PodShape& attachment, PodShape& launcher) {
  std::map<std::string, Amount> sum(launcher.requests.begin(), launcher.requests.end());
  for (const auto& [name, amount] : attachment.requests) sum[name] += amount;
  launcher.requests.assign(sum.begin(), sum.end());
  launcher.claims.insert(launcher.claims.end(), attachment.claims.begin(), attachment.claims.end());
}

/// The labels that a node needs in order to take over a guest of this processor model from `source`.
Selector processor_needs(std::string_view model, const Labels& source) {
  Selector needs;
  for (const auto& label : source) {
    const auto carry = [&](std::string_view from, std::string_view to) {
      if (label.first.starts_with(from))
        needs.push_back({std::string(to) + label.first.substr(from.size()), Match::kIn, {label.second}});
    };
    carry(kVendorLabel, kVendorLabel);
    if (model == kHostModel) {
      carry(kHostModelLabel, kAcceptedModelLabel);
      carry(kHostFeatureLabel, kFeatureLabel);
    } else if (model == "host-passthrough") {
      // KubeVirt would try any node of the vendor, but such a guest sees the very processor of its host.
      carry(kHostModelLabel, kHostModelLabel);
      carry(kHostFeatureLabel, kHostFeatureLabel);
    }
  }
  return needs;
}

class Machines {
 public:
  Machines(Lowering& lowering, const PodIndex& pods) : lowering_(lowering), pods_(pods) {
    for (const auto& migration : lowering.records.migrations) migrating_.insert(migration.second);
  }

  /// Returns false if the input lacks the launcher's machine.
  bool add(const Workload& pod, NodeId node) {
    const PodShape& shape = *lowering_.shapes[pod.profile];
    const MachineRecord* machine = machine_of(lowering_.records, shape);
    if (machine == nullptr) {
      lowering_.protect(pod.profile, ProtectionKind::kNever, "virtual machine that is not in the input");
      return false;
    }
    if (machine->node != lowering_.cluster.nodes[node].name) {
      lowering_.protect(pod.profile, ProtectionKind::kNever, "pod that its virtual machine does not run in");
      return true;
    }
    protect(pod.profile, *machine);
    require_processor(pod.profile, node, *machine);
    count_old_pod(pod.profile, node);
    pace(pod.profile, node);
    return true;
  }

 private:
  void protect(ProfileId profile, const MachineRecord& machine) {
    const PodShape& shape = *lowering_.shapes[profile];
    if (!machine.obstacle.empty()) {
      lowering_.protect(profile, ProtectionKind::kNever, machine.obstacle);
    } else if (migrating_.contains(key_of_owner(shape))) {
      lowering_.protect(profile, ProtectionKind::kNever, "virtual machine that is migrating");
    } else if (!lowering_.records.can_aim_migrations) {
      lowering_.protect(profile, ProtectionKind::kDrainOnly,
                        "virtual machine that KubeVirt before 1.6 cannot send to a given node");
    } else if (!shape.ready) {
      lowering_.protect(profile, ProtectionKind::kDrainOnly, "virtual machine that is paused or not ready");
    }
  }

  void require_processor(ProfileId profile, NodeId source, const MachineRecord& machine) {
    // A guest keeps the model of the host on which it started. After one migration its pod says which.
    const Selector& selector = lowering_.shapes[profile]->node_selector;
    const bool is_settled = selects_by(selector, kAcceptedModelLabel) || selects_by(selector, kFeatureLabel);
    const std::string model = machine.processor == kHostModel && is_settled ? "" : machine.processor;
    const Selector needs = processor_needs(model, lowering_.nodes[source]->labels);
    if (model == kHostModel && !selects_by(needs, kAcceptedModelLabel)) {
      lowering_.protect(profile, ProtectionKind::kNever,
                        "virtual machine whose node does not name its processor model");
    }
    if (needs.empty()) return;
    const auto [at, fresh] = processors_.try_emplace(needs);
    if (fresh) {
      const bool by_vendor = needs.size() == 1 && needs.front().key.starts_with(kVendorLabel);
      const std::string words =
          by_vendor ? "need for a processor by " + needs.front().key.substr(kVendorLabel.size())
                    : fmt::format("need for a processor like that of {} ({})",
                                  lowering_.cluster.nodes[source].name, model);
      // A node with the source's own processor passes, or the machine would seem misplaced where it runs.
      at->second = lowering_.filter(FilterKind::kHardware, words, [&](NodeId node) {
        const Labels& labels = lowering_.nodes[node]->labels;
        return selects(needs, labels) || processor_needs(model, labels) == needs;
      });
    }
    lowering_.cluster.profiles[profile].filters.push_back(at->second);
  }

  /// The scheduler places the new pod while the old one runs, so a rule that selects the machine itself
  /// counts it where it is. The model's rules assume that it has left.
  void count_old_pod(ProfileId profile, NodeId source) {
    const PodShape& shape = *lowering_.shapes[profile];
    for (const PodTerm& term : shape.anti_affinity) keep_domain(profile, source, term, false);
    for (const SpreadConstraint& spread : shape.spread) keep_domain(profile, source, spread.term, false);
    for (const PodTerm& term : shape.affinity) keep_domain(profile, source, term, true);
  }

  void keep_domain(ProfileId profile, NodeId source, const PodTerm& term, bool inside) {
    const std::string* own = find_label(lowering_.nodes[source]->labels, term.topology_key);
    if (term.weight != 0 || own == nullptr || !pods_.matches(term.pods, profile)) return;
    if (!inside && term.topology_key == kubevirt::kAimLabel) return;
    const std::string words =
        fmt::format("need to {} the {} of {}, where its old pod still counts", inside ? "stay in" : "leave",
                    term.topology_key, lowering_.cluster.nodes[source].name);
    lowering_.cluster.profiles[profile].filters.push_back(
        lowering_.filter(FilterKind::kHardware, words, [&](NodeId node) {
          const std::string* value = find_label(lowering_.nodes[node]->labels, term.topology_key);
          return node == source || (value != nullptr && *value == *own) == inside;
        }));
  }

  void pace(ProfileId profile, NodeId source) {
    Cluster& cluster = lowering_.cluster;
    const auto charge = [&](const std::string& words, std::int32_t limit) {
      const auto [at, fresh] = budgets_.try_emplace(words);
      if (fresh) at->second = cluster.budgets.add({words, limit});
      cluster.profiles[profile].budgets.push_back(at->second);
    };
    charge("the pace of live migrations", kMigrationsAtOnce);
    charge("the pace of live migrations from " + cluster.nodes[source].name, kMigrationsFromOneNode);
  }

  Lowering& lowering_;
  const PodIndex& pods_;
  std::set<std::string> migrating_;
  std::map<Selector, FilterId> processors_;
  std::map<std::string, BudgetId> budgets_;
};

}  // namespace

std::map<std::string, const PodShape*> shapes_of_machines(Lowering& lowering) {
  const Records& records = lowering.records;
  std::map<std::string, const PodShape*> shapes;
  if (records.machines.empty()) return shapes;
  std::map<std::string, PodShape*> launchers;
  for (const auto& [name, pod] : records.pods) {
    if (pod.shape->machine_part != MachinePart::kLauncher) continue;
    const MachineRecord* machine = machine_of(records, *pod.shape);
    if (machine == nullptr || pod.node.empty() || machine->node != pod.node) continue;
    PodShape& shape = lowering.derived_shapes.emplace_back(*pod.shape);
    if (find_label(shape.labels, kubevirt::kMigrationLabel) != nullptr)
      forget_last_migration(*machine, shape);
    shapes[name] = launchers[name] = &shape;
  }
  for (const auto& [name, pod] : records.pods) {
    if (pod.shape->machine_part != MachinePart::kAttachment) continue;
    const auto launcher = launchers.find(key_of_owner(*pod.shape));
    if (launcher == launchers.end() || records.pods.at(launcher->first).node != pod.node) continue;
    absorb(*pod.shape, *launcher->second);
    shapes[name] = nullptr;
  }
  return shapes;
}

void lower_machines(Lowering& lowering, const PodIndex& pods) {
  Machines machines(lowering, pods);
  std::int64_t unknown = 0;
  for (const Workload& pod : lowering.cluster.workloads) {
    if (pod.node && lowering.shapes[pod.profile]->machine_part == MachinePart::kLauncher)
      unknown += machines.add(pod, *pod.node) ? 0 : 1;
  }
  if (unknown > 0 && !lowering.records.kinds.contains(kubevirt::kMachineKind)) {
    lowering.cluster.gaps.push_back(
        fmt::format("KubeVirt's vmi and vmim objects (for {}, which cannot move)", count_of(unknown, "pod")));
  }
}

}  // namespace evenkeel::kubernetes
