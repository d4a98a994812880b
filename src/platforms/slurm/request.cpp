#include "platforms/slurm/request.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "platforms/slurm/features.h"

namespace evenkeel::slurm {
namespace {

/// A product that saturates, since a request can be absurd.
Amount times(Amount amount, std::int64_t count) {
  return count > 0 && amount > kLargestAmount / count ? kLargestAmount : amount * count;
}

Amount count_in(const Gres& gres, const std::string& name) {
  const auto found = gres.find(name);
  return found == gres.end() ? 0 : found->second;
}

batch::Constraint among(const std::string& words, const std::vector<std::string>& listed, bool inside) {
  return {words, [names = std::set(listed.begin(), listed.end()), inside](const std::string& name) {
            return names.contains(name) == inside;
          }};
}

bool is_let_in(const std::string& name, const std::vector<std::string>& allowed,
               const std::vector<std::string>& denied) {
  if (name.empty()) return true;
  return allowed.empty() ? std::ranges::count(denied, name) == 0 : std::ranges::count(allowed, name) > 0;
}

const PartitionRecord& partition_named(const std::string& name, const Records& records) {
  static const PartitionRecord unlimited;
  const auto found = records.partitions.find(name);
  return found == records.partitions.end() ? unlimited : found->second;
}

}  // namespace

batch::Resources resources_in(const Gres& gres) {
  batch::Resources resources;
  for (const auto& [name, count] : gres) resources["gres/" + name] = count;
  return resources;
}

std::vector<std::string> admitting_partitions(const JobRecord& job, const Records& records) {
  std::vector<std::string> names = job.partitions;
  std::erase_if(names, [&](const std::string& name) {
    const PartitionRecord& own = partition_named(name, records);
    return !own.schedules || job.time_limit > own.time_limit || job.least_nodes < own.least_nodes ||
           std::max(job.least_nodes, job.most_nodes) > own.most_nodes ||
           (own.needs_reservation && job.reservation.empty()) ||
           !is_let_in(job.account, own.allowed_accounts, own.denied_accounts) ||
           !is_let_in(job.qos, own.allowed_qos, own.denied_qos);
  });
  return names;
}

Requests::Requests(std::shared_ptr<const Records> records) : records_(std::move(records)) {
  for (const auto& [name, node] : records_->nodes) {
    unconsumed_gres_.insert(node.unconsumed_gres.begin(), node.unconsumed_gres.end());
    has_threads_ = has_threads_ || node.threads_per_core > 1;
  }
}

batch::Constraint Requests::where(std::string words, std::function<bool(const NodeRecord&)> passes) const {
  return {std::move(words), [records = records_, passes = std::move(passes)](const std::string& name) {
            return passes(records->nodes.at(name));
          }};
}

void Requests::add_tasks(const JobRecord& job, const PartitionRecord& partition, batch::Shape& shape) const {
  // With --overcommit there are fewer processors than tasks, and only the processors count.
  const bool overcommits = job.cpus < job.tasks;
  const Amount each = std::min(job.cpus_per_task, job.cpus);
  batch::Tasks tasks{.each = {.cpus = each}, .count = (job.cpus + each - 1) / each};
  if (job.tasks_per_node > 0 && !overcommits) {
    tasks.least_per_node = job.tasks_per_node;
    // Processors beyond those of its tasks, as with --mincpus or --cpus-per-gpu, are not limited.
    if (tasks.count <= job.tasks) tasks.most_per_node = job.tasks_per_node;
  }
  tasks.most_per_node = std::min(tasks.most_per_node, partition.cpus_per_node / each);
  if (has_threads_ && job.threads_per_core == 1) {
    tasks.each.resources[kCores] = each;
  } else if (has_threads_ &&
             (job.tasks_per_core == 1 || (job.tasks_per_core == 0 && records_->one_task_per_core))) {
    tasks.each.resources[kCores] = 1;
  }
  shape.tasks.push_back(std::move(tasks));
  shape.per_node.cpus = job.cpus_per_node;
  if (partition.cpus_per_node == kAnyCount) return;
  const Amount least = std::max(job.cpus_per_node, each);
  shape.constraints.push_back(
      where(fmt::format("need for {} of at most {} processors",
                        shape.exclusive ? "all" : std::to_string(least), partition.cpus_per_node),
            [least, whole = shape.exclusive, most = partition.cpus_per_node](const NodeRecord& node) {
              return (whole ? node.cpus : least) <= most;
            }));
}

void Requests::add_gres(const JobRecord& job, batch::Shape& shape) const {
  const auto with_their_share = [&](const Gres& gres) {
    const Amount gpus = count_in(gres, "gpu");
    return batch::Amounts{times(job.cpus_per_gpu, gpus), times(job.memory_per_gpu, gpus), resources_in(gres)};
  };
  Gres consumed;
  for (const auto& gres : job.gres_per_node) {
    if (unconsumed_gres_.contains(gres.first)) {
      shape.constraints.push_back(
          where(fmt::format("need for {}:{}", gres.first, gres.second),
                [gres](const NodeRecord& node) { return count_in(node.gres, gres.first) >= gres.second; }));
    } else {
      consumed.insert(gres);
    }
  }
  const Amount cpus = shape.per_node.cpus;
  shape.per_node = with_their_share(consumed);
  shape.per_node.cpus = std::max(shape.per_node.cpus, cpus);
  if (!job.gres_per_task.empty()) {
    batch::Tasks tasks = shape.tasks.front();
    tasks.count = std::max<std::int64_t>(1, job.tasks);
    const batch::Amounts own = with_their_share(job.gres_per_task);
    tasks.each.cpus = std::max(tasks.each.cpus, own.cpus);
    tasks.each.memory = own.memory;
    tasks.each.resources.insert(own.resources.begin(), own.resources.end());
    shape.tasks.push_back(std::move(tasks));
  }
  // Each node of such a job must have at least one.
  for (const auto& [name, count] : job.gres_per_job)
    shape.tasks.push_back({.each = with_their_share({{name, 1}}), .count = count});
}

void Requests::add_memory(const JobRecord& job, batch::Shape& shape) const {
  if (!records_->counts_memory) {
    for (batch::Tasks& tasks : shape.tasks) tasks.each.memory = 0;
    shape.per_node.memory = 0;
    if (job.memory == 0) return;
    shape.constraints.push_back(
        where(fmt::format("need for {} MiB of memory", job.memory >> 20),
              [least = job.memory](const NodeRecord& node) { return node.memory >= least; }));
  } else if (job.memory_per_gpu > 0) {
    return;
  } else if (job.memory == 0) {
    // --mem=0 asks for all the memory of each node.
    shape.exclusive = true;
  } else if (job.memory_per_cpu) {
    for (batch::Tasks& tasks : shape.tasks) tasks.each.memory = times(job.memory, tasks.each.cpus);
    shape.per_node.memory = times(job.memory, shape.per_node.cpus);
    if (!shape.exclusive) return;
    shape.constraints.push_back(
        where(fmt::format("need for {} MiB for each of a node's processors", job.memory >> 20),
              [each = job.memory](const NodeRecord& node) { return node.memory >= times(each, node.cpus); }));
  } else {
    shape.per_node.memory = job.memory;
  }
}

void Requests::add_hardware(const JobRecord& job, batch::Shape& shape) const {
  const auto require = [&](std::int64_t least, std::int64_t NodeRecord::* field, const std::string& words) {
    shape.constraints.push_back(
        where("need for " + words, [least, field](const NodeRecord& node) { return node.*field >= least; }));
  };
  if (job.temporary_disk > 0) {
    require(job.temporary_disk, &NodeRecord::temporary_disk,
            fmt::format("{} MiB of temporary disk", job.temporary_disk >> 20));
  }
  if (job.sockets > 1) require(job.sockets, &NodeRecord::sockets, count_of(job.sockets, "socket"));
  if (job.cores_per_socket > 1) {
    require(job.cores_per_socket, &NodeRecord::cores_per_socket,
            count_of(job.cores_per_socket, "core") + " in each socket");
  }
  if (job.threads_per_core > 1) {
    require(job.threads_per_core, &NodeRecord::threads_per_core,
            count_of(job.threads_per_core, "thread") + " in each core");
  }
  if (job.tasks_per_socket > 0)
    shape.tasks.push_back(
        {{.resources = {{kSockets, 1}}}, (job.tasks + job.tasks_per_socket - 1) / job.tasks_per_socket});
}

void Requests::add_reservations(const JobRecord& job, const PartitionRecord& partition,
                                batch::Shape& shape) const {
  const std::int64_t now = records_->now;
  const std::int64_t end = now + (job.time_limit > 0 ? job.time_limit : partition.time_limit);
  const std::vector<std::string> own = words_in(job.reservation, ",");
  std::vector<const ReservationRecord*> inside;
  std::vector<const ReservationRecord*> outside;
  std::string words;
  for (const auto& [name, reservation] : records_->reservations) {
    const bool is_own = std::ranges::count(own, name) > 0;
    const bool overlaps = reservation.start < end && (reservation.end == 0 || reservation.end > now);
    // One that holds only licences confines nobody.
    if (reservation.nodes.empty() || (is_own && reservation.is_flexible)) continue;
    if (!is_own && (!overlaps || !reservation.takes_whole_nodes)) continue;
    (is_own ? inside : outside).push_back(&reservation);
    words += fmt::format("{} {} reservation {}", words.empty() ? "place" : " and", is_own ? "in" : "outside",
                         name);
  }
  if (words.empty()) return;
  const auto nodes_of = [](const std::vector<const ReservationRecord*>& reservations) {
    std::set<std::string> nodes;
    for (const ReservationRecord* reservation : reservations)
      nodes.insert(reservation->nodes.begin(), reservation->nodes.end());
    return nodes;
  };
  // The set is made only for the first of the many jobs that share these words.
  shape.constraints.push_back({words, [records = records_, nodes_of, inside, outside,
                                       listed = std::set<std::string>()](const std::string& name) mutable {
                                 if (listed.empty()) listed = nodes_of(inside.empty() ? outside : inside);
                                 return listed.contains(name) != inside.empty();
                               }});
}

batch::Shape Requests::shape_in(const JobRecord& job, const PartitionRecord& partition) const {
  batch::Shape shape{.least_nodes = job.least_nodes,
                     .most_nodes = job.most_nodes > 0 ? job.most_nodes : partition.most_nodes,
                     .exclusive = job.exclusive || partition.exclusive || records_->allots_whole_nodes};
  // A job that names no count of tasks is listed with as many as it has nodes.
  if (job.tasks > job.least_nodes) shape.most_nodes = std::min(shape.most_nodes, job.tasks);
  add_tasks(job, partition, shape);
  add_gres(job, shape);
  add_hardware(job, shape);
  add_memory(job, shape);
  add_reservations(job, partition, shape);
  if (!job.excluded_nodes.empty())
    shape.constraints.push_back(
        among("exclusion of " + join(job.excluded_nodes, ","), job.excluded_nodes, false));
  if (!job.required_nodes.empty()) {
    shape.partial_constraints.emplace_back(
        std::min(std::ssize(job.required_nodes), shape.most_nodes),
        among("need for " + join(job.required_nodes, ","), job.required_nodes, true));
  }
  return shape;
}

std::vector<batch::Shape> Requests::shapes_of(const JobRecord& job) const {
  const auto with_features = [&](const std::string& wanted) {
    return where("features " + wanted,
                 [wanted](const NodeRecord& node) { return has_features(node.features, wanted); });
  };
  std::vector<std::string> partitions = admitting_partitions(job, *records_);
  // A QOS or an administrator can lift a partition's limits. If none has, Slurm's reason holds the job.
  if (partitions.empty()) partitions = job.partitions;
  std::vector<batch::Shape> shapes;
  for (const std::string& name : partitions) {
    for (const FeatureChoice& choice : feature_choices(job.features)) {
      batch::Shape& shape = shapes.emplace_back(shape_in(job, partition_named(name, *records_)));
      shape.constraints.push_back(where("partition " + name, [name](const NodeRecord& node) {
        return std::ranges::count(node.partitions, name) > 0;
      }));
      if (!choice.of_all.empty()) shape.constraints.push_back(with_features(choice.of_all));
      std::int64_t counted = 0;
      for (const auto& [wanted, count] : choice.counted) {
        shape.partial_constraints.emplace_back(count, with_features(wanted));
        counted += std::min(count, kMostPerNode);
      }
      shape.least_nodes = std::max(shape.least_nodes, std::min(counted, shape.most_nodes));
    }
  }
  return shapes;
}

}  // namespace evenkeel::slurm
