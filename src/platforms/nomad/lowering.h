#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "platforms/nomad/constraints.h"

/// Turns Nomad's records into the model. Its MHz stand where other platforms have millicores.
namespace evenkeel::nomad {

inline constexpr ResourceId kSlots{2};
inline constexpr ResourceId kDisk{3};
/// The words of a port's rule begin so.
inline constexpr std::string_view kStaticPort = "static port";

/// The record of each node's name. A node that has joined again under a new id is the one that is up, or else
/// the later one.
[[nodiscard]] std::map<std::string, const NodeRecord*> nodes_by_name(const Records& records);

/// The name of each workload that holds room. While two allocations share one, the later has its id added.
[[nodiscard]] std::map<std::string, const AllocationRecord*> allocations_by_name(const Records& records);

[[nodiscard]] Cluster lower(const Records& records);

/// Whether Nomad's scheduler is sure to refuse the nodes that the filter rules out. Other filters are only
/// evenkeel's caution.
[[nodiscard]] bool is_heeded_by_nomad(const Filter& filter);

/// The cluster while it is being built, with the filters, topologies and rules that groups may share.
struct Lowering {
  Cluster cluster;
  Table<NodeId, const NodeRecord*> nodes;
  std::map<std::string, FilterId> filters;
  std::map<std::string, TopologyId> topologies;
  std::map<std::string, RuleId> rules;

  /// Returns the filter with these words, which is made if there is none yet.
  FilterId filter(FilterKind kind, const std::string& words, const NodeTest& allows);
  /// An empty target stands for single nodes.
  TopologyId topology(const std::string& target);
  RuleId rule(Rule wanted);
  /// The resource that counts the devices of a type.
  ResourceId devices_of(const std::string& type);
};

/// What all allocations of a group have in common.
struct LoweredGroup {
  Profile profile;
  /// The targets of which only so many allocations may share a value, and of spreads with set shares. An
  /// allocation keeps its value of the first kind, and prefers to keep that of the second.
  std::vector<std::string> limited_properties;
  std::vector<Spread> targeted_spreads;
};

[[nodiscard]] LoweredGroup lower_group(Lowering& lowering, const JobKey& key, const JobRecord& job,
                                       const std::string& name);

}  // namespace evenkeel::nomad
