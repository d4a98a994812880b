#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "platforms/kubernetes/lower/lowering.h"

// The scheduler does not know which operating systems and architectures an image was built for, and most
// charts name none. A pod that lands on the wrong one never starts.
namespace evenkeel::kubernetes {
namespace {

using Values = std::set<std::string>;

/// Also matches the older key with `beta.` in front.
bool is_key(const std::string& key, std::string_view label) {
  return key == label || key == fmt::format("beta.{}", label);
}

/// Whether the pod's own rules say where it may run, by this label or by a taint of the same key.
bool decides_by(const PodShape& shape, std::string_view label) {
  const auto lists_values = [&](const Requirement& need) {
    return is_key(need.key, label) && need.match == Match::kIn;
  };
  const auto term_does = [&](const NodeTerm& term) { return std::ranges::any_of(term.labels, lists_values); };
  return std::ranges::any_of(shape.node_selector, lists_values) ||
         (shape.node_affinity && std::ranges::all_of(*shape.node_affinity, term_does)) ||
         std::ranges::any_of(shape.tolerations,
                             [&](const Toleration& own) { return is_key(own.key, label); });
}

class Confinement {
 public:
  Confinement(Lowering& lowering, std::string_view label) : lowering_(lowering), label_(label) {}

  /// Keeps each placed pod to the values that its own node or a ready replica's has.
  void keep_to_known_values() {
    Values all;
    for (const NodeId node : lowering_.nodes.ids()) {
      if (const std::string* value = value_on(node)) all.insert(*value);
    }
    if (all.size() < 2) return;
    Table<ProfileId, Values> known(lowering_.shapes.size());
    std::map<std::string, Values> proven;
    for (const Workload& pod : lowering_.cluster.workloads) {
      const PodShape& shape = *lowering_.shapes[pod.profile];
      const std::string* value = pod.node && !shape.per_node ? value_on(*pod.node) : nullptr;
      if (value == nullptr) continue;
      known[pod.profile].insert(*value);
      if (shape.ready && !shape.owner.key.empty()) proven[shape.replica_set()].insert(*value);
    }
    for (const ProfileId profile : known.ids()) {
      const PodShape& shape = *lowering_.shapes[profile];
      if (known[profile].empty() || decides_by(shape, label_)) continue;
      const Values& replicas = proven[shape.replica_set()];
      known[profile].insert(replicas.begin(), replicas.end());
      if (known[profile] != all) confine(profile, known[profile], "known to run only on");
    }
  }

  /// A node without the label passes, since nothing is known against it.
  void confine(ProfileId profile, const Values& values, std::string_view why) {
    const std::string words =
        fmt::format("{} {}={}", why, label_, join({values.begin(), values.end()}, " or "));
    const FilterId id = lowering_.filter(FilterKind::kHardware, words, [&](NodeId node) {
      const std::string* value = value_on(node);
      return value == nullptr || values.contains(*value);
    });
    lowering_.cluster.profiles[profile].filters.push_back(id);
    const Requirement listed{std::string(label_), Match::kIn, {values.begin(), values.end()}};
    lowering_.cluster.filters[id].selectors = {Selector{listed}, Selector{{listed.key, Match::kAbsent}}};
  }

 private:
  [[nodiscard]] const std::string* value_on(NodeId node) const {
    return find_label(lowering_.nodes[node]->labels, label_);
  }

  Lowering& lowering_;
  std::string_view label_;
};

}  // namespace

void lower_systems(Lowering& lowering) {
  Confinement system(lowering, "kubernetes.io/os");
  // The kubelet refuses a pod whose `spec.os` is not its own, although the scheduler ignores that field.
  for (const ProfileId profile : lowering.shapes.ids()) {
    if (const std::string& named = lowering.shapes[profile]->system; !named.empty())
      system.confine(profile, {named}, "need for");
  }
  system.keep_to_known_values();
  Confinement(lowering, "kubernetes.io/arch").keep_to_known_values();
  // A Windows image runs only on the builds that it was made for.
  Confinement(lowering, "node.kubernetes.io/windows-build").keep_to_known_values();
}

}  // namespace evenkeel::kubernetes
