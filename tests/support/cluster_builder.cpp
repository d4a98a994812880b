#include "support/cluster_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "service/checked_plan.h"

namespace evenkeel::testing {

ClusterBuilder::ClusterBuilder(std::string_view nodes) : cluster_{.name = "test", .platform = "Test"} {
  cluster_.resources.add({"cpu"});
  cluster_.resources.add({"memory"});
  for (const char name : nodes) {
    cluster_.nodes.add({.name = std::string(1, name)});
    sized(name, 100);
  }
}

NodeId ClusterBuilder::id_of(char name) const {
  return cluster_.find_node(std::string(1, name)).value_or(NodeId{99});
}

ClusterBuilder& ClusterBuilder::app(const std::string& name, std::string_view homes, Amount cpu,
                                    Amount memory) {
  current_ = cluster_.profiles.add({.requests = {{kCpu, cpu}, {kMemory, memory}}});
  for (std::size_t replica = 0; replica < homes.size(); ++replica) {
    Workload workload{.name = fmt::format("{}-{}", name, replica), .profile = current_};
    if (homes[replica] != '.') workload.node = id_of(homes[replica]);
    cluster_.workloads.add(std::move(workload));
  }
  return *this;
}

ClusterBuilder& ClusterBuilder::with(const std::function<void(Profile&)>& change) {
  change(cluster_.profiles[current_]);
  return *this;
}

ClusterBuilder& ClusterBuilder::guarded(ProtectionKind kind) {
  cluster_.profiles[current_].protections.push_back({kind, "guarded"});
  return *this;
}

FilterId ClusterBuilder::filter(std::string_view nodes, FilterKind kind) {
  Filter made{kind, fmt::format("only {}", nodes)};
  for (const Node& own : cluster_.nodes) made.allowed.add(nodes.find(own.name) != std::string_view::npos);
  return cluster_.filters.add(std::move(made));
}

ClusterBuilder& ClusterBuilder::only_on(std::string_view nodes, FilterKind kind) {
  cluster_.profiles[current_].filters.push_back(filter(nodes, kind));
  return *this;
}

ClusterBuilder& ClusterBuilder::prefers(std::string_view nodes) {
  cluster_.profiles[current_].preferences.push_back({filter(nodes, FilterKind::kPlacement), 50});
  return *this;
}

ClusterBuilder& ClusterBuilder::budget(std::int32_t per_wave) {
  cluster_.profiles[current_].budgets.push_back(cluster_.budgets.add({"the budget", per_wave}));
  return *this;
}

ClusterBuilder& ClusterBuilder::rule(RuleKind kind, const std::string& name, std::string_view zones,
                                     bool bound, bool counted) {
  auto id =
      static_cast<RuleId>(std::ranges::find(cluster_.rules, name, &Rule::words) - cluster_.rules.begin());
  if (index(id) == cluster_.rules.size()) {
    Topology topology = zones.empty() ? host_topology(cluster_.nodes.size()) : Topology{"zone"};
    for (const char zone : zones) topology.domain.add(zone == '-' ? kNoDomain : zone - '0');
    id = cluster_.rules.add({.kind = kind,
                             .words = name,
                             .topology = cluster_.topologies.add(std::move(topology)),
                             .listed = true});
  }
  cluster_.profiles[current_].memberships.push_back({id, bound, counted});
  return *this;
}

ClusterBuilder& ClusterBuilder::node(char name, const std::function<void(Node&)>& change) {
  change(cluster_.nodes[id_of(name)]);
  return *this;
}

ClusterBuilder& ClusterBuilder::sized(char name, Amount size) {
  cluster_.nodes[id_of(name)].capacity = Table<ResourceId, Amount>(2, size);
  return *this;
}

ClusterBuilder& ClusterBuilder::like_guests() {
  for (Rule& own : cluster_.rules) own.yields_when_crowded = own.kind == RuleKind::kApart;
  for (Profile& profile : cluster_.profiles) profile.keeps_identity = true;
  return *this;
}

Cluster ClusterBuilder::build() const {
  Cluster cluster = cluster_;
  std::ranges::sort(cluster.workloads, {}, &Workload::name);
  return cluster;
}

Planned::Planned(const ClusterBuilder& builder, const Policy& policy) : Planned(builder.build(), policy) {}

Planned::Planned(Cluster given, const Policy& policy)
    : cluster(std::move(given)), plan(service::checked_plan(PlanningContext(cluster, policy))) {}

std::string Planned::homes(std::string_view app) const {
  const Positions end = positions_after(cluster, plan);
  std::string letters;
  for (const WorkloadId id : end.ids()) {
    if (cluster.workloads[id].name.find(fmt::format("{}-", app)) == std::string::npos) continue;
    const auto node = end[id];
    letters += node ? cluster.nodes[*node].name : ".";
  }
  return letters;
}

std::vector<std::string> Planned::moves() const {
  std::vector<std::string> lines;
  for (const Action& action : plan.actions) {
    if (action.kind != ActionKind::kMove) continue;
    lines.push_back(fmt::format("{} {} {}>{}", action.wave, cluster.workloads[action.workload].name,
                                cluster.nodes[action.from].name, cluster.nodes[action.node].name));
  }
  return lines;
}

std::string Planned::findings() const {
  std::string text;
  for (const Finding& finding : plan.findings) text += finding.subject + ": " + finding.message + "\n";
  return text;
}

}  // namespace evenkeel::testing
