#include "daemon/stabilizer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/time.h"
#include "model/words.h"

namespace evenkeel::daemon {
namespace {

constexpr double kHour = 3600;

std::string time_text(double time) { return io::utc_time(std::llround(std::ceil(time))); }

bool is_even_within(const PlanningContext& context, Share threshold) {
  Policy policy = context.policy();
  policy.threshold = threshold;
  const PlanningContext own(context.cluster(), std::move(policy));
  const BalancedLoads load = balanced_loads(own, positions_of(own.cluster()));
  return std::ranges::all_of(own.node_sets(),
                             [&](const BalanceGroup& pool) { return is_even(own, pool, load); });
}

}  // namespace

void Stabilizer::next_round() {
  if (!now_.empty()) before_ = std::exchange(now_, {});
}

void Stabilizer::smooth(const Damping& damping, Cluster& cluster) {
  const auto average = [&](const std::string& name, Reading& reading) {
    const auto old = before_.find(name);
    auto& [own, readings] = now_[name] = old == before_.end() ? Average{} : old->second;
    // The first few count equally. Otherwise the very first, often a start-up's peak, would outweigh them.
    const double weight = std::max(damping.smoothing, 1 / ++readings);
    for (std::size_t at = 0; at < reading.size(); ++at) {
      const auto fresh = static_cast<double>(reading.at(at));
      own.at(at) = std::lerp(own.at(at), fresh, weight);
      // Where memory in use must fit, no average may hide what is in use now.
      if (at != index(kMemory) || !cluster.resources[kMemory].measured_use_fits || own.at(at) > fresh)
        reading.at(at) = std::llround(own.at(at));
    }
  };
  // Each workload has its own average, so that a move takes its load along at once.
  for (Workload& workload : cluster.workloads) {
    if (workload.measured) average(workload.name, *workload.measured);
  }
  for (Node& node : cluster.nodes) {
    if (node.own_use) average(" " + node.name, *node.own_use);
  }
}

Policy Stabilizer::restrain(const Damping& damping, const PlanningContext& context, double now,
                            std::string& held) {
  Policy policy = context.policy();
  patience_ends_.reset();
  while (!moves_.empty() && moves_.front() <= now - kHour) moves_.pop_front();
  policy.max_moves =
      std::clamp<std::int64_t>(damping.moves_per_hour - std::ssize(moves_), 0, policy.max_moves);
  if (policy.max_moves < context.policy().max_moves) {
    policy.moves_wait = fmt::format("--moves-per-hour {} allows no more", damping.moves_per_hour);
    // The next move is free an hour after the one that many moves ago.
    const std::int64_t next = std::max<std::int64_t>(0, std::ssize(moves_) - damping.moves_per_hour);
    if (next < std::ssize(moves_))
      policy.moves_wait += " until " + time_text(moves_[static_cast<std::size_t>(next)] + kHour);
    if (policy.max_moves == 0 && !moves_.empty())
      held = fmt::format("This hour's moves are spent: {}.", policy.moves_wait);
  }
  if (context.goal() != Goal::kBalance) return policy;
  if (!context.cluster().work_moves) {
    policy.goal = Goal::kMend;
    return policy;
  }

  const bool even = is_even_within(context, policy.threshold);
  const bool far_off = !even && !is_even_within(context, policy.threshold + damping.gap);
  uneven_since_ = far_off ? std::optional(uneven_since_.value_or(now)) : std::nullopt;
  balancing_ = !even && (balancing_ || (uneven_since_ && now - *uneven_since_ >= damping.patience));
  if (balancing_) return policy;
  policy.goal = Goal::kMend;
  if (uneven_since_) {
    patience_ends_ = *uneven_since_ + damping.patience;
    policy.balance_waits =
        fmt::format("balancing waits until the imbalance has lasted {} (--patience), which is at {}",
                    duration_text(damping.patience), time_text(*patience_ends_));
  } else if (!even) {
    policy.balance_waits = fmt::format("balancing starts from a spread of {} points (--threshold and --gap)",
                                       points(policy.threshold + damping.gap));
  }
  if (!policy.balance_waits.empty())
    held += fmt::format("{}B{}.", held.empty() ? "" : " ", policy.balance_waits.substr(1));
  return policy;
}

void Stabilizer::recall_moves(const History& history, double now) {
  std::deque<double> recalled;
  for (const auto& [workload, time] : history.moved_at) {
    if (static_cast<double>(time) > now - kHour) recalled.push_back(std::min(static_cast<double>(time), now));
  }
  std::ranges::sort(recalled);
  if (std::ssize(recalled) > std::ranges::count_if(moves_, [&](double time) { return time > now - kHour; }))
    moves_ = std::move(recalled);
}

void Stabilizer::count_moves(std::int64_t moves, double now) {
  moves_.insert(moves_.end(), static_cast<std::size_t>(moves), now);
}

}  // namespace evenkeel::daemon
