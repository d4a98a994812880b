#include <fmt/core.h>

#include <algorithm>

#include "platforms/simulated/simulated.h"

namespace evenkeel::simulated {
namespace {

constexpr Amount kGiB = Amount{1} << 30;
constexpr std::uint32_t kNodes = 6;
constexpr std::uint32_t kZones = 3;

/// `homes` has one digit for each replica: the number of its node.
void deploy(Cluster& cluster, std::string_view name, Amount millicores, Amount gib, std::string_view homes,
            Profile profile) {
  profile.requests = {{kCpu, millicores}, {kMemory, gib * kGiB}};
  profile.owner = name;
  const ProfileId id = cluster.profiles.add(std::move(profile));
  for (std::size_t replica = 0; replica < homes.size(); ++replica) {
    cluster.workloads.add({.name = fmt::format("{}-{}", name, replica),
                           .profile = id,
                           .node = static_cast<NodeId>(homes[replica] - '1')});
  }
}

}  // namespace

Cluster demo_cluster() {
  Cluster cluster{.name = "demo", .platform = "Simulated", .noun = "pod"};
  cluster.resources.add({"cpu", Unit::kMillicores});
  cluster.resources.add({"memory", Unit::kBytes});
  Topology zones{.name = "zone"};
  Filter ssd{.words = "node selector disk=ssd",
             .selectors = std::vector<Selector>{parse_selector("disk=ssd")}};
  for (std::uint32_t i = 0; i < kNodes; ++i) {
    Node node{.name = fmt::format("node-{}", i + 1),
              .labels = {{"disk", i % 2 == 0 ? "ssd" : "hdd"}, {"zone", std::string(1, "abc"[i % kZones])}}};
    node.price = 768'000;
    node.capacity.add(16'000);
    node.capacity.add(64 * kGiB);
    cluster.nodes.add(std::move(node));
    zones.domain.add(static_cast<std::int32_t>(i % kZones));
    ssd.allowed.add(i % 2 == 0);
  }
  const TopologyId by_host = cluster.topologies.add(host_topology(kNodes));
  const TopologyId by_zone = cluster.topologies.add(std::move(zones));
  const FilterId on_ssd = cluster.filters.add(std::move(ssd));
  const auto member_of = [&](Rule rule) {
    return Membership{cluster.rules.add(std::move(rule)), true, true};
  };
  const auto budget = [&](std::string_view name, std::int32_t per_wave) {
    return cluster.budgets.add({fmt::format("disruption budget {}", name), per_wave});
  };

  deploy(cluster, "monitoring/agent", 250, 1, "123456",
         {.protections = {{ProtectionKind::kNever, "DaemonSet pod"}}, .per_node = true});
  deploy(cluster, "shop/api", 2000, 8, "1122334",
         {.memberships = {member_of({.kind = RuleKind::kSpread,
                                     .words = "spread of app=api by zone with skew 1",
                                     .topology = by_zone})},
          .budgets = {budget("shop/api", 1)}});
  deploy(cluster, "shop/cache", 1000, 6, "112",
         {.memberships = {member_of(
              {.words = "anti-affinity of app=cache by node", .topology = by_host, .listed = true})},
          .budgets = {budget("shop/cache", 1)}});
  deploy(cluster, "shop/db", 3000, 12, "13",
         {.filters = {on_ssd}, .protections = {{ProtectionKind::kStateful, "StatefulSet pod"}}});
  deploy(cluster, "shop/login", 500, 2, "4", {.protections = {{ProtectionKind::kDowntime, "only replica"}}});
  deploy(cluster, "shop/web", 1500, 5, "11222233444", {.budgets = {budget("shop/web", 3)}});
  std::ranges::sort(cluster.workloads, {}, &Workload::name);
  return cluster;
}

}  // namespace evenkeel::simulated
