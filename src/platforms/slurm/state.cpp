#include "platforms/slurm/state.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

#include "base/text.h"
#include "platforms/slurm/request.h"

namespace evenkeel::slurm {
namespace {

bool has_any(const NodeRecord& node, std::initializer_list<const char*> states) {
  return std::ranges::any_of(states, [&](const char* state) { return node.states.contains(state); });
}

bool is_understood(const std::string& state) {
  return std::ranges::count(
             std::array{"idle", "mixed", "allocated", "completing", "down", "drain", "not_responding",
                        "planned", "reserved", "cloud", "dynamic_norm", "power_down", "power_up",
                        "powering_down", "powering_up", "powered_down"},
             state) > 0;
}

batch::BatchNode node_of(const std::string& name, const NodeRecord& record, const Records& records) {
  batch::BatchNode node{
      .cpus = record.cpus,
      .memory = record.memory,
      .resources = resources_in(record.gres),
      .cpus_in_use = record.cpus_in_use,
      .memory_in_use = record.memory_in_use,
      .resources_in_use = resources_in(record.gres_in_use),
      .is_busy = record.cpus_in_use > 0 || has_any(record, {"completing", "mixed", "allocated"}),
      .traits = fmt::format("{} {} {}", record.sockets, record.threads_per_core, record.temporary_disk),
      .responds = !record.states.contains("not_responding"),
      .boot_id = record.started};
  if (record.last_busy > 0) node.last_busy = record.last_busy;
  for (const std::string& feature : record.features) node.labels.emplace_back("feature/" + feature, "");
  for (const std::string& partition : record.partitions)
    node.labels.emplace_back("partition/" + partition, "");
  if (!record.partitions.empty()) node.labels.emplace_back("partition", record.partitions.front());

  if (!node.responds) node.power = Power::kUnknown;
  if (has_any(record, {"powered_down", "powering_down"})) node.power = Power::kOff;
  if (record.states.contains("powering_up")) node.power = Power::kBooting;
  // An old reason can linger on a node that has been resumed, so only the state tells whether it is drained.
  if (record.states.contains("down")) node.drain = batch::Drain{"down", record.reason, true};
  if (record.states.contains("drain"))
    node.drain = batch::Drain{"drained", record.reason, false, record.states.contains("down")};
  if (const auto strange = std::ranges::find_if_not(record.states, is_understood);
      strange != record.states.end())
    node.unknown_state = *strange;

  const bool saved = std::ranges::any_of(record.partitions, [&](const std::string& partition) {
    const auto own = records.partitions.find(partition);
    return own != records.partitions.end() && own->second.saves_power;
  });
  if (records.saves_power || saved ||
      has_any(record, {"power_down", "power_up", "powering_down", "powering_up", "powered_down"})) {
    node.manager = "Slurm's power saving";
  }
  if (record.states.contains("reserved")) node.vital = "it is reserved";
  if (std::ranges::any_of(records.controllers, [&](const std::string& host) { return is_host(name, host); }))
    node.vital = "it hosts Slurm's controller";
  return node;
}

bool lacks_nodes(const JobRecord& job) {
  return job.reason == "Resources" || job.reason == "NodeDown" || job.reason.starts_with("ReqNodeNotAvail") ||
         job.reason.starts_with("Nodes required for job are");
}

/// Whether open nodes are all that the job waits for.
bool would_start(const JobRecord& job, const Records& records) {
  if (lacks_nodes(job) || job.reason == "Priority" || job.reason == "None" || job.reason == "SchedDefer")
    return true;
  if (job.reason == "Reservation") {
    const auto own = records.reservations.find(job.reservation);
    return own != records.reservations.end() && own->second.start <= records.now;
  }
  // The reason is that of the last partition which Slurm has tried.
  return job.partitions.size() > 1 && job.reason.starts_with("Partition") &&
         !admitting_partitions(job, records).empty();
}

std::string leader_of(const JobRecord& job, char separator) {
  return job.id.substr(0, job.id.find(separator));
}

void add_pending(const std::shared_ptr<const Records>& records, batch::BatchState& state) {
  std::vector<const JobRecord*> queue;
  std::map<std::string, std::int64_t> running_tasks;
  for (const JobRecord& job : records->jobs) {
    if (job.state == "PENDING") {
      queue.push_back(&job);
    } else if (job.id.find('_') != std::string::npos) {
      ++running_tasks[leader_of(job, '_')];
    }
  }
  std::ranges::stable_sort(queue, {}, [](const JobRecord* job) {
    std::int64_t number = 0;
    std::from_chars(job->id.data(), job->id.data() + job->id.size(), number);
    return std::pair{-job->priority, number};
  });
  const Requests requests(records);
  std::map<std::string, std::size_t> positions;
  for (const JobRecord* job : queue) {
    // An array keeps its name while its tasks start, and the components of a heterogeneous job share one.
    const std::string id =
        job->id.find('[') == std::string::npos ? leader_of(*job, '+') : leader_of(*job, '_');
    const auto [at, fresh] = positions.try_emplace(id, state.pending.size());
    if (fresh)
      state.pending.push_back({.id = id,
                               .copies = job->array_tasks,
                               .tried_at = job->tried_at,
                               .cpus = job->cpus,
                               .seconds = job->time_limit});
    batch::PendingJob& pending = state.pending[at->second];
    if (job->array_limit > 0)
      pending.copies = std::clamp<std::int64_t>(job->array_limit - running_tasks[id], 1, pending.copies);
    pending.components.push_back(requests.shapes_of(*job));
    pending.lacks_nodes = pending.lacks_nodes || lacks_nodes(*job);
    pending.is_outranked = pending.is_outranked || job->reason == "Priority";
    // Only the backfill scheduler starts a heterogeneous job, so the other one's attempts say nothing.
    if (!fresh) pending.tries_apart = records->backfill_interval;
    if (!would_start(*job, *records)) pending.hold = "Slurm holds it for " + job->reason;
  }
}

bool asks_for(const batch::PendingJob& job, const std::string& resource) {
  const auto in_tasks = [&](const batch::Tasks& tasks) { return tasks.each.resources.contains(resource); };
  const auto in_shape = [&](const batch::Shape& shape) { return std::ranges::any_of(shape.tasks, in_tasks); };
  return std::ranges::any_of(job.components,
                             [&](const auto& shapes) { return std::ranges::any_of(shapes, in_shape); });
}

void add_cores_and_sockets(const Records& records, batch::BatchState& state) {
  const auto is_asked_for = [&](const std::string& resource) {
    return std::ranges::any_of(state.pending,
                               [&](const batch::PendingJob& job) { return asks_for(job, resource); });
  };
  const bool cores = is_asked_for(kCores);
  const bool sockets = is_asked_for(kSockets);
  for (auto& [name, node] : state.nodes) {
    const NodeRecord& record = records.nodes.at(name);
    if (sockets) node.resources[kSockets] = record.sockets;
    if (!cores) continue;
    // A node may be configured with one processor for each core, whatever its threads.
    const Amount all =
        std::clamp<Amount>(record.sockets * record.cores_per_socket, 1, std::max<Amount>(1, node.cpus));
    node.resources[kCores] = all;
    node.resources_in_use[kCores] = node.cpus_in_use * all / std::max<Amount>(1, node.cpus);
  }
}

}  // namespace

batch::BatchState state_of(Records records) {
  const auto shared = std::make_shared<const Records>(std::move(records));
  batch::BatchState state{.name = shared->name, .knows_idle_times = true};
  for (const auto& [name, record] : shared->nodes) {
    const batch::BatchNode& node = state.nodes[name] = node_of(name, record, *shared);
    if (record.last_busy == 0 && record.states.contains("idle") && node.power == Power::kOn)
      state.knows_idle_times = false;
    if (!node.manager.empty())
      state.notes = {"Slurm's own power saving is at work, and evenkeel leaves its nodes to it."};
  }
  for (const JobRecord& job : shared->jobs) {
    if (job.state == "PENDING") continue;
    state.running.push_back({.id = job.id,
                             .nodes = job.running_on,
                             .cpus = job.cpus,
                             .seconds_left = std::max<std::int64_t>(0, job.ends_at - shared->now)});
    if (!job.partitions.empty()) state.running.back().labels = {{"partition", job.partitions.front()}};
  }
  add_pending(shared, state);
  batch::hold_behind_reservations(state);
  add_cores_and_sockets(*shared, state);
  return state;
}

}  // namespace evenkeel::slurm
