#include "daemon/trends.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace evenkeel::daemon {
namespace {

constexpr double kMillionths = 1e6;
/// These bound the journal, and the lines of a chart.
constexpr std::size_t kMostChartedPools = 12;
constexpr std::size_t kMostChartedResources = 4;

/// By the series' name, resource and pool, each on a line.
using Readings = std::map<std::string, double>;

bool is_sum(std::string_view series) { return series == "moves" || series.ends_with("_saved"); }

void read_pools(const PlanningContext& context, Readings& readings) {
  const Cluster& cluster = context.cluster();
  const BalancedLoads load = balanced_loads(context, positions_of(cluster));
  std::vector<const BalanceGroup*> pools;
  for (const BalanceGroup& pool : context.node_sets()) pools.push_back(&pool);
  std::ranges::stable_sort(pools, std::greater{}, [](const BalanceGroup* pool) { return pool->open.size(); });
  for (const BalanceGroup* pool : pools | std::views::take(kMostChartedPools)) {
    for (std::size_t at = 0; at < std::min(load.size(), kMostChartedResources); ++at) {
      const ResourceId resource = context.balanced()[at].resource;
      double used = 0;
      double capacity = 0;
      for (const NodeId id : pool->open) {
        used += static_cast<double>(load[at][id]);
        capacity += static_cast<double>(cluster.nodes[id].capacity[resource]);
      }
      if (capacity <= 0) continue;
      const std::string key = fmt::format("\n{}\n{}", cluster.resources[resource].name, pool->name);
      readings["load" + key] = 100 * used / capacity;
      readings["spread" + key] =
          static_cast<double>(extent_of(cluster, load[at], resource, pool->open).spread()) / kPoint;
    }
  }
}

Readings readings_of(const Planned& planned, std::int64_t moves) {
  const Cluster& cluster = planned.cluster;
  const auto on = std::ranges::count(cluster.nodes, Power::kOn, &Node::power);
  const auto waiting =
      std::ranges::count_if(cluster.workloads, [](const Workload& own) { return !own.node; });
  Readings readings{{"waiting", waiting},
                    {"nodes_on", on},
                    {"nodes_off", std::ssize(cluster.nodes) - on},
                    {"moves", moves}};
  read_pools(planned.context(), readings);
  return readings;
}

Series series_for(const std::string& key, std::int64_t periods) {
  Series series{.name = key.substr(0, key.find('\n'))};
  if (series.name != key) {
    const std::string rest = key.substr(series.name.size() + 1);
    series.resource = rest.substr(0, rest.find('\n'));
    series.pool = rest.substr(std::min(rest.size(), series.resource.size() + 1));
  }
  series.values.resize(static_cast<std::size_t>(periods));
  return series;
}

/// A shop that is busy by day and lets two of its nodes sleep at night. `present` is the first real reading.
double simulated_reading(std::string_view series, double present, std::int64_t time, std::int64_t step) {
  const double days = static_cast<double>(time) / 86'400;
  const double hours = static_cast<double>(step) / 3600;
  const double demand = -std::cos(2 * std::numbers::pi * days) * (0.85 + 0.15 * std::sin(days));
  const double ripple = std::sin(53 * days) * std::sin(171 * days);
  const double off = std::floor(2.6 * std::max(0.0, -demand));
  if (series == "load") return present * (1 + 0.3 * demand + 0.05 * ripple);
  if (series == "spread") return 8 + 5 * ripple;
  if (series == "nodes_on") return std::max(0.0, present - off);
  if (series == "nodes_off") return off;
  if (series == "waiting") return demand > 0.5 && ripple > 0.7 ? 1 : 0;
  if (series == "moves") return ripple > 0.6 ? std::ceil(4 * hours) : 0;
  return off * hours * (series == "kwh_saved" ? 0.12 : 0.768);
}

}  // namespace

void Trends::record(const View& view, std::int64_t moves, std::optional<double> energy_price,
                    state::Journal& journal) {
  const Cluster& cluster = view.planned->cluster;
  const std::int64_t now = view.planned_at;
  Readings readings = readings_of(*view.planned, moves);
  double kwh = 0;
  for (const NodeEnergy& account : view.energy)
    kwh += account.cluster == cluster.name ? account.saved_kwh : 0;
  const double saved = readings["kwh_saved"] = last_time_ ? std::max(0.0, kwh - last_kwh_) : 0;
  const double hours = static_cast<double>(std::max<std::int64_t>(0, now - last_time_.value_or(now))) / 3600;
  if (has_prices(cluster)) {
    readings["money_saved"] = hours * static_cast<double>(last_saving_) / kOneUnit;
  } else if (energy_price) {
    readings["money_saved"] = saved * *energy_price;
  }
  last_time_ = now;
  last_kwh_ = kwh;
  last_saving_ = 0;
  for (const Node& node : cluster.nodes)
    last_saving_ += node.power == Power::kOff ? node.price.value_or(0) : 0;

  if (identity_ != cluster.identity) {
    const std::vector<state::Sample> stored = journal.samples(cluster.identity);
    const std::scoped_lock lock(mutex_);
    periods_.clear();
    for (const state::Sample& own : stored)
      periods_[own.step][own.time][own.series] = {own.millionths, own.count};
    identity_ = cluster.identity;
  }
  std::vector<state::Sample> changed;
  for (const Range& range : kRanges) {
    const std::scoped_lock lock(mutex_);
    const std::int64_t start = now - now % range.step;
    auto& periods = periods_[range.step];
    periods.erase(periods.begin(), periods.upper_bound(start - range.periods * range.step));
    for (const auto& [series, value] : readings) {
      Total& total = periods[start][series];
      total.millionths += std::llround(value * kMillionths);
      changed.push_back({series, range.step, start, total.millionths, ++total.count});
    }
  }
  journal.put_samples(cluster.identity, changed, kRanges.front().periods);
}

Chart Trends::chart(const Range& range, std::int64_t now) const {
  Chart chart{now - now % range.step - (range.periods - 1) * range.step};
  std::map<std::string, Series> all;
  const std::scoped_lock lock(mutex_);
  if (!periods_.contains(range.step)) return chart;
  for (const auto& [start, period] : periods_.at(range.step)) {
    if (start < chart.start || start > now) continue;
    for (const auto& [key, total] : period) {
      if (!all.contains(key)) all[key] = series_for(key, range.periods);
      const std::int64_t parts = is_sum(key) ? 1 : std::max<std::int64_t>(1, total.count);
      all[key].values[static_cast<std::size_t>((start - chart.start) / range.step)] =
          static_cast<double>(total.millionths) / kMillionths / static_cast<double>(parts);
    }
  }
  std::ranges::move(all | std::views::values, std::back_inserter(chart.series));
  return chart;
}

std::size_t add_simulated_past(Chart& chart, const Range& range) {
  std::size_t most = 0;
  for (Series& series : chart.series) {
    const auto first =
        std::ranges::find_if(series.values, [](const auto& value) { return value.has_value(); });
    const auto missing = static_cast<std::size_t>(first - series.values.begin());
    const double present = first == series.values.end() ? 0 : first->value_or(0);
    for (std::size_t at = 0; at < missing; ++at)
      series.values[at] = simulated_reading(
          series.name, present, chart.start + static_cast<std::int64_t>(at) * range.step, range.step);
    most = std::max(most, missing);
  }
  return most;
}

}  // namespace evenkeel::daemon
