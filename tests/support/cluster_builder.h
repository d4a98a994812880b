#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/plan.h"
#include "model/policy.h"

/// Small clusters that tests build directly in the model, and the checked plans for them.
namespace evenkeel::testing {

/// Builds a model small enough to check by eye. Node names are single letters, a node has 100 units
/// of each resource unless resized, and so a request is also a percentage.
class ClusterBuilder {
 public:
  explicit ClusterBuilder(std::string_view nodes);

  /// One replica for each letter of `homes`, named `app-0` and so on. A dot is one that waits. The
  /// calls that follow describe this app.
  ClusterBuilder& app(const std::string& name, std::string_view homes, Amount cpu, Amount memory = 0);
  ClusterBuilder& fixed() { return guarded(ProtectionKind::kNever); }
  ClusterBuilder& guarded(ProtectionKind kind);
  ClusterBuilder& only_on(std::string_view nodes, FilterKind kind = FilterKind::kPlacement);
  ClusterBuilder& prefers(std::string_view nodes);
  ClusterBuilder& budget(std::int32_t per_wave);
  /// Joins the rule of this name, which the first caller defines. `zones` has a digit for each node.
  ClusterBuilder& rule(RuleKind kind, const std::string& name, std::string_view zones = "", bool bound = true,
                       bool counted = true);
  ClusterBuilder& with(const std::function<void(Profile&)>& change);

  ClusterBuilder& node(char name, const std::function<void(Node&)>& change);
  ClusterBuilder& sized(char name, Amount size);
  /// Makes every apart rule yield when crowded, and every workload keep its identity.
  ClusterBuilder& like_guests();

  [[nodiscard]] Cluster build() const;

 private:
  [[nodiscard]] NodeId id_of(char name) const;
  FilterId filter(std::string_view nodes, FilterKind kind);

  Cluster cluster_;
  ProfileId current_{};
};

/// A plan that has passed the checker, with what tests ask about it.
struct Planned {
  Planned(const ClusterBuilder& builder, const Policy& policy);
  Planned(Cluster given, const Policy& policy);

  /// Where each replica of `app` ends, a letter each.
  [[nodiscard]] std::string homes(std::string_view app) const;
  /// Such as "1 web-0 a>b", for wave 1.
  [[nodiscard]] std::vector<std::string> moves() const;
  /// Every finding's subject and message.
  [[nodiscard]] std::string findings() const;

  Cluster cluster;
  Plan plan;
};

}  // namespace evenkeel::testing
