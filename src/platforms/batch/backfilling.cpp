#include <algorithm>

#include "model/jobs/backfill.h"
#include "platforms/batch/state.h"

namespace evenkeel::batch {
namespace {

Backfill backfill_on(const BatchState& state, const std::vector<Constraint>& constraints) {
  const auto is_allowed = [&](const std::string& node) {
    return std::ranges::all_of(constraints, [&](const Constraint& own) { return own.allows(node); });
  };
  std::int64_t room = 0;
  for (const auto& [name, node] : state.nodes) {
    const bool is_available = node.drain ? node.purpose() == kForSpare : node.power == Power::kOn;
    if (is_available && is_allowed(name)) room += std::max<Amount>(0, node.cpus - node.cpus_in_use);
  }
  std::vector<Backfill::Release> releases;
  for (const RunningJob& job : state.running) {
    if (job.seconds_left > 0 && std::ranges::all_of(job.nodes, is_allowed))
      releases.emplace_back(job.seconds_left, job.cpus);
  }
  return {room, std::move(releases)};
}

}  // namespace

void hold_behind_reservations(BatchState& state) {
  // Each set of constraints takes a pass over the nodes and the running jobs.
  constexpr std::size_t kMostQueues = 100;
  std::map<std::vector<std::string_view>, Backfill> queues;
  for (PendingJob& job : state.pending) {
    if (!job.hold.empty() || job.cpus == 0 || job.components.size() != 1 ||
        job.components.front().size() != 1)
      continue;
    const std::vector<Constraint>& constraints = job.components.front().front().constraints;
    std::vector<std::string_view> key;
    for (const Constraint& own : constraints) key.emplace_back(own.words);
    auto queue = queues.find(key);
    if (queue == queues.end() && queues.size() == kMostQueues) continue;
    if (queue == queues.end()) queue = queues.emplace(std::move(key), backfill_on(state, constraints)).first;
    const auto seconds = job.seconds > 0 ? std::optional(static_cast<double>(job.seconds)) : std::nullopt;
    if (queue->second.offer(job.cpus, seconds) == Backfill::Verdict::kWouldDelay && job.is_outranked)
      job.hold = "starting it would delay an earlier job, for which the scheduler keeps the processors";
  }
}

}  // namespace evenkeel::batch
