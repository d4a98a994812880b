#include "simulation/usage_replay.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "daemon/reconciler.h"
#include "platforms/simulated/simulated.h"
#include "search/random.h"
#include "service/checked_plan.h"

namespace evenkeel::simulation {
namespace {

constexpr double kMillicoresInAPercent = 10;
constexpr double kDay = 86'400;

Cluster random_start(const std::vector<UsageSeries>& trace, const UsageModel& model, std::uint64_t seed) {
  double mean = 0;
  for (const UsageSeries& series : trace)
    mean += std::reduce(series.percent.begin(), series.percent.end()) /
            static_cast<double>(series.percent.size());
  const Amount size = std::max<Amount>(1, std::llround(mean * kMillicoresInAPercent * kFull /
                                                       static_cast<double>(model.mean_load * model.nodes)));
  Cluster cluster{.name = "simulation", .platform = "simulation", .default_figure = Figure::kMeasured};
  cluster.resources.add({"cpu", Unit::kMillicores, Fit::kNever});
  cluster.resources.add({"memory", Unit::kBytes, Fit::kNever});
  for (std::int64_t number = 0; number < model.nodes; ++number) {
    cluster.nodes.add({.name = fmt::format("node-{:07}", number),
                       .capacity = Table<ResourceId, Amount>(2, size),
                       .own_use = Reading{}});
  }
  const ProfileId profile = cluster.profiles.add({.keeps_identity = true});
  search::Random random(seed);
  for (const UsageSeries& series : trace) {
    cluster.workloads.add({.name = series.name,
                           .profile = profile,
                           .node = static_cast<NodeId>(random.next() % cluster.nodes.size())});
  }
  return cluster;
}

void add_sample(const Cluster& cluster, const Positions& positions, double minutes, double weight,
                UsageReplay::Course& course) {
  const auto load = loads(cluster, positions, {kCpu, Figure::kMeasured});
  const Amount size = cluster.nodes[NodeId{}].capacity[kCpu];
  course.hot_minutes += minutes * static_cast<double>(std::ranges::count_if(load, [&](Amount own) {
                          return own > amount_within(UsageReplay::kHot, size);
                        }));
  course.mean_spread +=
      weight * static_cast<double>(share_of(std::ranges::max(load) - std::ranges::min(load), size)) / kPoint;
}

}  // namespace

UsageReplay replay_usage(const std::vector<UsageSeries>& trace, const UsageModel& model, const Policy& policy,
                         const daemon::Damping& damping, const std::string& state_folder) {
  auto owned = std::make_unique<simulated::Simulation>(random_start(trace, model, policy.seed));
  Cluster& cluster = owned->cluster;
  const Positions start = positions_of(cluster);
  const auto length = std::ssize(trace.front().percent);
  UsageReplay replay{
      .nodes = model.nodes,
      .node_percent = static_cast<double>(cluster.nodes[NodeId{}].capacity[kCpu]) / kMillicoresInAPercent,
      .samples = model.days > 0 ? std::llround(std::ceil(model.days * kDay / model.sample_seconds)) : length};
  for (const auto& node : start) replay.start.push_back(static_cast<std::int64_t>(node.value_or(NodeId{})));

  const auto origin = static_cast<double>(JobLog().start);
  const auto clock = std::make_shared<io::ManualClock>(origin);
  daemon::Memory memory;
  daemon::Reconciler reconciler(
      {.settings = {.mode = daemon::Mode::kAuto, .damping = damping},
       .connection = {std::move(owned), {.clock = clock, .state_folder = [&] { return state_folder; }}},
       .policy_at = [&](std::int64_t /*time*/) { return policy; },
       .planner = [](const PlanningContext& context) { return service::checked_plan(context); }},
      memory, {daemon::Level::kError});
  for (std::int64_t sample = 0; sample < replay.samples; ++sample) {
    clock->sleep(std::max(0.0, origin + static_cast<double>(sample) * model.sample_seconds - clock->now()));
    for (const WorkloadId id : cluster.workloads.ids()) {
      cluster.workloads[id].measured = {
          std::llround(kMillicoresInAPercent *
                       trace[index(id)].percent[static_cast<std::size_t>(sample % length)]),
          0};
    }
    // Each sample is counted before it is acted on, since no balancer knows it any sooner.
    const double weight = 1.0 / static_cast<double>(replay.samples);
    add_sample(cluster, start, model.sample_seconds / 60, weight, replay.left_alone);
    add_sample(cluster, positions_of(cluster), model.sample_seconds / 60, weight, replay.balanced);
    replay.moves += reconciler.run().moves(Outcome::kDone);
    if (!memory.view.error.empty()) throw PolicyError("the simulation has ended at this error.");
  }
  return replay;
}

}  // namespace evenkeel::simulation
