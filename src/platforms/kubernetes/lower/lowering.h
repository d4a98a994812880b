#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/cluster.h"
#include "platforms/kubernetes/decode/records.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {

/// The model while it is being built. Each step below adds one family of rules to it.
struct Lowering {
  const Records& records;
  bool surge = false;
  Cluster cluster;
  /// One profile for each shape.
  Table<ProfileId, const PodShape*> shapes;
  Table<NodeId, const NodeRecord*> nodes;

  /// Adds the resource if it is new, with `absent` as every node's capacity.
  ResourceId resource(const std::string& name, Amount absent = 0);
  void protect(ProfileId profile, ProtectionKind kind, std::string words);
  /// Makes the rule bind or count a profile, besides what it does already.
  void enrol(ProfileId profile, Membership membership);
  /// Shares one filter among all that give the same kind and words.
  template <typename Passes>
  FilterId filter(FilterKind kind, const std::string& words, Passes passes) {
    const auto [at, fresh] = filter_ids.try_emplace({kind, words});
    if (fresh) {
      count_pairs(nodes.size());
      NodeSet allowed;
      for (const NodeId node : nodes.ids()) allowed.add(passes(node));
      at->second = cluster.filters.add({kind, words, std::move(allowed)});
    }
    return at->second;
  }
  [[nodiscard]] FilterId terms_filter(FilterKind kind, std::string_view what, const NodeTerms& terms);

  /// For work that grows with the square of the input. Throws InputError beyond the limit.
  void count_pairs(std::size_t more);

  std::map<std::pair<FilterKind, std::string>, FilterId> filter_ids;
  std::size_t pairs = 0;
};

/// Finds the profiles that a query matches without trying every one.
class PodIndex {
 public:
  explicit PodIndex(const Lowering& lowering);

  [[nodiscard]] std::vector<ProfileId> matching(const PodQuery& query) const;
  [[nodiscard]] bool matches(const PodQuery& query, ProfileId profile) const;
  /// Whether the query may select namespaces by labels that the input does not hold.
  [[nodiscard]] bool unanswerable(const PodQuery& query) const;

 private:
  [[nodiscard]] bool covers(const PodQuery& query, const std::string& name_space) const;

  const Lowering& lowering_;
  std::unordered_map<std::string, std::vector<ProfileId>> by_label_;
  std::unordered_map<std::string, std::vector<ProfileId>> by_namespace_;
  bool knows_namespaces_ = true;
};

/// The first topology of every lowered cluster.
inline constexpr TopologyId kHosts{0};

[[nodiscard]] bool tolerates(const PodShape& shape, const Taint& taint);

/// Each taint of any node, with the nodes that are free of it.
using TaintFilters = std::vector<std::pair<Taint, FilterId>>;
[[nodiscard]] TaintFilters taint_filters(Lowering& lowering, bool with_cordon);
void add_node_rules(Lowering& lowering, const PodShape& shape, const TaintFilters& taints, Profile& profile);

void lower_nodes(Lowering& lowering);
void lower_data_holders(Lowering& lowering);
void lower_node_rules(Lowering& lowering);
void lower_pod_rules(Lowering& lowering, const PodIndex& pods);
void lower_volumes(Lowering& lowering);
void lower_disruption(Lowering& lowering, const PodIndex& pods);
void lower_plugins(Lowering& lowering, const Descheduling& policy, std::int64_t now);

}  // namespace evenkeel::kubernetes
