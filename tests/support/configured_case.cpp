#include "support/configured_case.h"

#include <fmt/core.h>

#include <algorithm>

#include "search/random.h"

namespace evenkeel::testing {
namespace {

class Configurer {
 public:
  explicit Configurer(std::uint64_t seed) : random_(~seed), made_{random_case(seed)} {}

  ConfiguredCase make() {
    proxmox_ = !made_.given.items.front().starts_with("{kind:");
    if (!proxmox_ && random_.one_in(3)) made_.descheduling = descheduling();
    if (made_.descheduling) date_the_pods();
    made_.observed = made_.given.read(made_.descheduling);
    Policy& policy = made_.given.policy;
    if (random_.one_in(2)) policy.max_load = (40 + 10 * below(5)) * kPoint;
    if (random_.one_in(4)) policy.survive = Survive::kNode;
    if (random_.one_in(2)) policy.house = house_rules();
    if (random_.one_in(4)) return std::move(made_);
    if (random_.one_in(3)) policy.pools.push_back(pool("first", {some_node(), some_node()}));
    if (policy.pools.empty() || !random_.one_in(3)) policy.pools.push_back(pool("rest", {}));
    if (!proxmox_ && policy.drain.empty() && policy.relieve.empty() && random_.one_in(8))
      policy.selector = "pool=p0";
    vary_power(made_.observed);
    return std::move(made_);
  }

 private:
  std::int64_t below(std::size_t limit) { return random_.below(limit); }
  std::string some_node() { return fmt::format("n{}", below(made_.observed.nodes.size())); }
  WorkloadSelector some_workloads() {
    return {.names = {proxmox_ ? fmt::format("1*{}", below(10)) : fmt::format("a{}-*", below(4))}};
  }

  /// Makes a third of the pods old enough for a lifetime to evict them.
  void date_the_pods() {
    constexpr std::string_view kStart = "{kind: Pod, metadata: {";
    for (std::string& item : made_.given.items) {
      if (item.starts_with(kStart) && random_.one_in(3))
        item.insert(kStart.size(), "creationTimestamp: '2020-01-01T00:00:00Z', ");
    }
  }

  HouseRules house_rules() {
    HouseRules house;
    for (std::int64_t count = below(4); count > 0; --count) {
      HouseRule rule{.kind = static_cast<HouseRuleKind>(below(4)),
                     .name = fmt::format("rule-{}", count),
                     .workloads = some_workloads()};
      if (rule.kind == HouseRuleKind::kPin) rule.nodes = {some_node(), some_node()};
      rule.strict = rule.kind == HouseRuleKind::kIgnore || !random_.one_in(4);
      house.rules.push_back(std::move(rule));
    }
    if (random_.one_in(6)) house.maintenance = {some_node()};
    if (random_.one_in(8)) house.ignored_nodes = {some_node()};
    if (random_.one_in(4)) house.reserves = {{"", "memory", Amount{4} << 30}};
    if (proxmox_ && random_.one_in(3)) house.cpu_overcommit = 100 + 50 * below(4);
    return house;
  }

  PowerPool pool(const std::string& name, const std::vector<std::string>& nodes) {
    PowerPool made{.name = name, .nodes = nodes, .min = below(3), .idle_time = 600 * below(2)};
    made.grows = random_.one_in(4);
    if (made.grows) made.min = 1 + below(5);
    if (made.grows || random_.one_in(3)) made.max = std::max<std::int64_t>(1, made.min + below(4));
    if (random_.one_in(8)) made.keep_closed = 1 + below(2);
    if (random_.one_in(2)) {
      const Share low = (20 + 15 * below(3)) * kPoint;
      made.band = evenkeel::Band{low, low + 15 * kPoint, low + 35 * kPoint};
    }
    if (random_.one_in(5)) made.spare_nodes = 1 + below(2);
    if (random_.one_in(5)) made.spare_slots = below(24);
    if (random_.one_in(4)) made.min_on = made.min_off = 600;
    if (random_.one_in(3)) made.max_booting = 1 + below(2);
    made.shrink = random_.one_in(2) ? Shrink::kMove : Shrink::kWait;
    made.order = random_.one_in(2) ? Order::kCount : Order::kLoad;
    if (!proxmox_ && random_.one_in(5)) made.critical = {{.labels = fmt::format("app=a{}", below(3))}};
    made.power_off = !random_.one_in(4);
    made.survive = random_.one_in(2);
    return made;
  }

  /// Leaves some nodes idle, spare, booting or off. Their work has ended, or waits for another node.
  void vary_power(Cluster& cluster) {
    NodeSet vacated(cluster.nodes.size());
    for (const NodeId id : cluster.nodes.ids()) {
      Node& node = cluster.nodes[id];
      node.power_info = {.in_state = random_.one_in(4) ? 60 : 7200,
                         .idle_watts = 50 * below(4),
                         .disabled = random_.one_in(20)};
      if (node.closure || index(id) == 0) continue;
      if (random_.one_in(3)) {
        node.closure = our_closure(kForSpare);
        node.power =
            random_.pick(std::vector{Power::kOn, Power::kOn, Power::kOff, Power::kOff, Power::kBooting});
      }
      vacated[id] = node.power != Power::kOn || random_.one_in(3);
      if (vacated[id] && !random_.one_in(4)) node.power_info.idle = node.power_info.in_state;
    }
    const ProfileId ended = cluster.profiles.add({.protections = {{ProtectionKind::kUnjudged, "ended"}}});
    for (Workload& workload : cluster.workloads) {
      // The tasks of a descheduling policy were derived from where the work is now.
      if (!workload.node || !vacated[*workload.node] || cluster.descheduling) continue;
      workload.node.reset();
      if (!random_.one_in(4)) workload.profile = ended;
    }
    for (const PowerPool& own : made_.given.policy.pools) {
      if (own.grows && random_.one_in(3)) cluster.incoming[own.name] = 1;
    }
    if (!cluster.descheduling && random_.one_in(8)) cluster.work_moves = false;
  }

  kubernetes::Descheduling descheduling() {
    using enum kubernetes::PluginKind;
    kubernetes::Descheduling made;
    if (random_.one_in(3)) made.most_per_node = 1 + below(3);
    if (random_.one_in(4)) made.most_per_namespace = 1 + below(5);
    for (std::int64_t count = 1 + below(3); count > 0; --count) {
      kubernetes::PluginConfig& plugin = made.plugins.emplace_back();
      plugin.kind = random_.pick(std::vector{kDuplicates, kOveruse, kUnderuse, kSpread, kAntiAffinity,
                                             kNodeAffinity, kTaints, kLifetime, kLifetime});
      if (plugin.kind == kOveruse || plugin.kind == kUnderuse) plugin.low = {{"cpu", 30 * kPoint}};
      if (plugin.kind == kOveruse) plugin.high = {{"cpu", 60 * kPoint}};
      if (plugin.kind == kLifetime) plugin.age = 3600;
    }
    return made;
  }

  search::Random random_;
  ConfiguredCase made_;
  bool proxmox_ = false;
};

}  // namespace

ConfiguredCase configured_case(std::uint64_t seed) { return Configurer(seed).make(); }

}  // namespace evenkeel::testing
