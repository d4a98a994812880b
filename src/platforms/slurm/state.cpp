#include "platforms/slurm/state.h"

#include <algorithm>
#include <array>
#include <memory>

#include "base/text.h"
#include "platforms/slurm/features.h"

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

batch::Resources resources_in(const Gres& gres) {
  batch::Resources resources;
  for (const auto& [name, count] : gres) resources["gres/" + name] = count;
  return resources;
}

batch::BatchNode node_of(const std::string& name, const NodeRecord& record, const Records& records) {
  batch::BatchNode node{
      .cpus = record.cpus,
      .memory = record.memory,
      .resources = resources_in(record.gres),
      .cpus_in_use = record.cpus_in_use,
      .memory_in_use = record.memory_in_use,
      .is_busy = record.cpus_in_use > 0 || has_any(record, {"completing", "mixed", "allocated"}),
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
  if (record.states.contains("drain")) node.drain = batch::Drain{"drained", record.reason};
  if (const auto strange = std::ranges::find_if_not(record.states, is_understood);
      strange != record.states.end())
    node.unknown_state = *strange;

  const bool saved =
      std::ranges::find_first_of(record.partitions, records.saving_partitions) != record.partitions.end();
  if (records.saves_power || saved ||
      has_any(record, {"power_down", "power_up", "powering_down", "powering_up", "powered_down"})) {
    node.manager = "Slurm's power saving";
  }
  if (record.states.contains("reserved")) node.vital = "it is reserved";
  if (std::ranges::any_of(records.controllers, [&](const std::string& host) { return is_host(name, host); }))
    node.vital = "it hosts Slurm's controller";
  return node;
}

/// Shares out the GRES that a job asks for as a whole, over as few nodes as can have them.
void spread_over_nodes(JobRecord& job, const Records& records) {
  for (const auto& [gres, count] : job.gres_in_all) {
    Amount most = 0;
    for (const auto& [name, node] : records.nodes)
      most = std::max(most, node.gres.contains(gres) ? node.gres.at(gres) : 0);
    if (most > 0) job.nodes = std::max(job.nodes, (count + most - 1) / most);
  }
  for (const auto& [gres, count] : job.gres_in_all)
    job.gres[gres] = std::max(job.gres[gres], (count + job.nodes - 1) / job.nodes);
}

batch::Constraint among(const std::string& words, const std::vector<std::string>& listed, bool inside) {
  return {words + join(listed, ","), [listed, inside](const std::string& name) {
            return (std::ranges::count(listed, name) > 0) == inside;
          }};
}

/// The constraints share the records, which they look into only when the state is lowered.
void confine(const JobRecord& job, const std::shared_ptr<const Records>& records,
             batch::PendingJob& pending) {
  const auto where = [&](std::string words, const auto& passes) {
    return batch::Constraint{std::move(words), [records, passes](const std::string& name) {
                               return passes(records->nodes.at(name));
                             }};
  };
  std::vector<batch::Constraint>& all = pending.constraints;
  all.push_back(where("partition " + join(job.partitions, " or "), [&job](const NodeRecord& node) {
    return std::ranges::find_first_of(node.partitions, job.partitions) != node.partitions.end();
  }));
  if (!job.features.empty()) {
    all.push_back(where("features " + job.features, [&job](const NodeRecord& node) {
      return has_features(node.features, job.features);
    }));
  }
  if (!job.excluded_nodes.empty()) all.push_back(among("exclusion of ", job.excluded_nodes, false));
  if (const auto own = records->reservations.find(job.reservation); own != records->reservations.end()) {
    all.push_back(among("reservation of ", own->second, true));
  } else {
    all.push_back(where("lack of a reservation",
                        [](const NodeRecord& node) { return !node.states.contains("reserved"); }));
  }
  if (!job.required_nodes.empty())
    pending.partial_constraints.emplace_back(std::ssize(job.required_nodes),
                                             among("need for ", job.required_nodes, true));
  for (const auto& counted : counted_features(job.features)) {
    pending.partial_constraints.emplace_back(
        counted.second, where("feature " + counted.first, [feature = counted.first](const NodeRecord& node) {
          return std::ranges::count(node.features, feature) > 0;
        }));
  }
}

batch::PendingJob pending_job_of(const JobRecord& job, const std::shared_ptr<const Records>& records) {
  const Amount cpus = (job.cpus + job.nodes - 1) / job.nodes;
  batch::PendingJob pending{
      .id = job.id,
      .nodes = job.nodes,
      .cpus = job.cpus,
      .memory = job.memory_per_cpu && job.memory < kLargestAmount / cpus ? job.memory * cpus : job.memory,
      .resources = resources_in(job.gres),
      .exclusive = job.exclusive,
      .tasks = job.tasks,
      .lacks_nodes = job.reason == "Resources" || job.reason.starts_with("ReqNodeNotAvail") ||
                     job.reason.starts_with("Nodes required for job are")};
  const bool would_start = pending.lacks_nodes || job.reason == "Priority" || job.reason == "None";
  if (!would_start || job.nodes > std::ssize(records->nodes))
    pending.hold = "Slurm holds it for " + job.reason;
  confine(job, records, pending);
  return pending;
}

}  // namespace

batch::BatchState state_of(Records records) {
  const auto shared = std::make_shared<Records>(std::move(records));
  batch::BatchState state{.name = shared->name, .knows_idle_times = true};
  for (const auto& [name, record] : shared->nodes) {
    const batch::BatchNode& node = state.nodes[name] = node_of(name, record, *shared);
    if (record.last_busy == 0 && record.states.contains("idle") && node.power == Power::kOn)
      state.knows_idle_times = false;
    if (!node.manager.empty())
      state.notes = {"Slurm's own power saving is at work, and evenkeel leaves its nodes to it."};
  }
  std::vector<JobRecord*> queue;
  for (JobRecord& job : shared->jobs) {
    if (job.state == "PENDING") {
      queue.push_back(&job);
      continue;
    }
    state.running.push_back({job.id, job.running_on, resources_in(job.gres)});
    if (!job.partitions.empty()) state.running.back().labels = {{"partition", job.partitions.front()}};
  }
  std::ranges::stable_sort(queue, {}, [](const JobRecord* job) {
    return std::pair{-job->priority, std::stoll(job->id.substr(0, 18))};
  });
  for (JobRecord* job : queue) {
    spread_over_nodes(*job, *shared);
    state.pending.push_back(pending_job_of(*job, shared));
  }
  return state;
}

}  // namespace evenkeel::slurm
