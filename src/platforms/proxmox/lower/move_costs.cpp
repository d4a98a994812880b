#include <algorithm>
#include <cmath>

#include "model/load_metric.h"
#include "platforms/proxmox/lowering.h"

namespace evenkeel::proxmox {
namespace {

/// A migration takes this long to check, connect and clean up, whatever it copies.
constexpr double kSetupSeconds = 5;
/// These two stand in until the cluster has migrated something: a network of 1 Gbit/s, and a container's
/// restart.
constexpr double kUsualBytesPerSecond = 110e6;
constexpr double kUsualRestartSeconds = 20;

/// The median is not misled by the few migrations that had more or less to copy than their guest has now.
double median_or(std::vector<double> values, double fallback) {
  if (values.empty()) return fallback;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

MoveCost bytes_to_copy(const Lowering& lowering, WorkloadId id) {
  const GuestRecord& guest = *lowering.guests[id];
  const auto disk = lowering.disk_to_copy.find(id);
  const bool live = guest.running() && !guest.container;
  return {
      .memory =
          live ? std::min(kLargestAmount, amount_of(lowering.cluster, id, {kMemory, Figure::kMeasured})) : 0,
      .disk = disk == lowering.disk_to_copy.end() ? 0 : disk->second};
}

struct Experience {
  /// The bytes a second of each live migration, and of each guest's own.
  std::vector<double> rates;
  std::map<WorkloadId, std::vector<double>> own_rates;
  std::vector<double> restarts;
};

Experience experience_of(const Lowering& lowering) {
  Experience experience;
  for (const auto& [task, migration] : lowering.records.activity.past_migrations) {
    const auto id = lowering.cluster.find_workload(migration.guest);
    if (!id || !lowering.guests[*id]->running()) continue;
    const MoveCost cost = bytes_to_copy(lowering, *id);
    const auto seconds = static_cast<double>(migration.seconds);
    if (lowering.guests[*id]->container) {
      if (cost.disk == 0) experience.restarts.push_back(seconds);
    } else if (cost.memory > 0) {
      const double rate =
          static_cast<double>(cost.memory + cost.disk) / std::max(1.0, seconds - kSetupSeconds);
      experience.rates.push_back(rate);
      experience.own_rates[*id].push_back(rate);
    }
  }
  return experience;
}

}  // namespace

void lower_move_costs(Lowering& lowering) {
  if (!lowering.records.live) return;
  Experience experience = experience_of(lowering);
  const double usual_rate = median_or(experience.rates, kUsualBytesPerSecond);
  const double restart = median_or(experience.restarts, kUsualRestartSeconds);
  for (const WorkloadId id : lowering.guests.ids()) {
    const GuestRecord& guest = *lowering.guests[id];
    Workload& workload = lowering.cluster.workloads[id];
    // A guest's own migrations also show how fast it dirties its memory.
    double rate = median_or(experience.own_rates[id], usual_rate);
    if (lowering.interest.bandwidth > 0 && !lowering.records.ha.guests.contains(number_in(workload.name)))
      rate = std::min(rate, static_cast<double>(lowering.interest.bandwidth));
    const bool restarts = guest.container && guest.running();
    MoveCost cost = bytes_to_copy(lowering, id);
    const double seconds =
        (restarts ? restart : kSetupSeconds) + static_cast<double>(cost.memory + cost.disk) / rate;
    cost.seconds = std::llround(std::min(seconds, static_cast<double>(kLongestMove)));
    cost.downtime = restarts ? cost.seconds : 0;
    cost.is_guess = restarts ? experience.restarts.empty() : experience.rates.empty();
    workload.move_cost.emplace(cost);
  }
}

}  // namespace evenkeel::proxmox
