#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.h"

/// What Slurm's tools print, cut down to what decides which nodes are needed.
namespace evenkeel::slurm {

/// Generic resources, as `gpu` and also as `gpu:TYPE`.
using Gres = std::map<std::string, Amount>;

struct NodeRecord {
  /// The state and its flags, in lower case.
  std::set<std::string> states;
  Amount cpus = 0;
  Amount memory = 0;
  Amount cpus_in_use = 0;
  Amount memory_in_use = 0;
  std::vector<std::string> features;
  std::vector<std::string> partitions;
  Gres gres;
  Gres gres_in_use;
  /// Those that jobs may ask for without using them up.
  std::set<std::string> unconsumed_gres;
  std::int64_t sockets = 1;
  std::int64_t cores_per_socket = 1;
  std::int64_t threads_per_core = 1;
  Amount temporary_disk = 0;
  std::string reason;
  /// When its daemon started, as text.
  std::string started;
  /// In Unix seconds. Zero if unknown.
  std::int64_t last_busy = 0;
};

/// Counts that a job leaves open are zero.
struct JobRecord {
  /// `7`, `8_[1-50%2]` for an array, or `9+1` for a component of a heterogeneous job.
  std::string id;
  std::string state;
  std::vector<std::string> partitions;
  std::int64_t least_nodes = 1;
  std::int64_t most_nodes = 0;
  Amount cpus = 1;
  std::int64_t tasks = 0;
  Amount cpus_per_task = 1;
  Amount cpus_per_node = 0;
  Amount cpus_per_gpu = 0;
  std::int64_t tasks_per_node = 0;
  std::int64_t tasks_per_socket = 0;
  std::int64_t tasks_per_core = 0;
  std::int64_t sockets = 0;
  std::int64_t cores_per_socket = 0;
  std::int64_t threads_per_core = 0;
  Amount memory = 0;
  bool memory_per_cpu = false;
  Amount memory_per_gpu = 0;
  Amount temporary_disk = 0;
  bool exclusive = false;
  std::string features;
  Gres gres_per_node;
  Gres gres_per_task;
  Gres gres_per_job;
  /// The least time that it would start with, in seconds. It is zero if each partition's own limit applies.
  std::int64_t time_limit = 0;
  std::string account;
  std::string qos;
  std::string reservation;
  std::vector<std::string> required_nodes;
  std::vector<std::string> excluded_nodes;
  std::int64_t priority = 0;
  std::vector<std::string> running_on;
  std::string reason;
  /// When the scheduler last looked at it, in Unix seconds.
  std::int64_t tried_at = 0;
  /// When a running job reaches its time limit, in Unix seconds. Zero if unknown.
  std::int64_t ends_at = 0;
  /// How many tasks of an array wait, and how many may run at once.
  std::int64_t array_tasks = 1;
  std::int64_t array_limit = 0;
};

/// Limits that a partition does not set are kAnyCount, and lists that it does not set are empty.
struct PartitionRecord {
  bool schedules = true;
  /// In seconds.
  std::int64_t time_limit = kAnyCount;
  std::int64_t least_nodes = 0;
  std::int64_t most_nodes = kAnyCount;
  Amount cpus_per_node = kAnyCount;
  bool exclusive = false;
  bool needs_reservation = false;
  std::vector<std::string> allowed_accounts;
  std::vector<std::string> denied_accounts;
  std::vector<std::string> allowed_qos;
  std::vector<std::string> denied_qos;
  /// Slurm stops its nodes, by a setting of the partition's own.
  bool saves_power = false;
};

struct ReservationRecord {
  std::vector<std::string> nodes;
  /// In Unix seconds. Zero if unknown.
  std::int64_t start = 0;
  std::int64_t end = 0;
  /// Other jobs cannot use its nodes at all, as they could if it held only some cores.
  bool takes_whole_nodes = true;
  /// Its jobs may also use other nodes.
  bool is_flexible = false;
};

struct Records {
  std::string name;
  std::map<std::string, NodeRecord> nodes;
  std::vector<JobRecord> jobs;
  std::vector<std::string> controllers;
  bool saves_power = false;
  /// Whether jobs use up memory, and whether each gets whole nodes or whole cores for its tasks.
  bool counts_memory = true;
  bool allots_whole_nodes = false;
  bool one_task_per_core = false;
  std::int64_t backfill_interval = 30;
  std::map<std::string, PartitionRecord> partitions;
  std::map<std::string, ReservationRecord> reservations;
  /// When these were read, in Unix seconds.
  std::int64_t now = 0;
};

inline constexpr std::string_view kQueueFormat = "%i|%T|%P|%D|%C|%m|%f|%b|%n|%Q|%N|%r";

// Each throws InputError that quotes the line.
/// `scontrol -d -o show nodes`.
[[nodiscard]] std::map<std::string, NodeRecord> parse_nodes(std::string_view text);
/// `squeue -h -o` with kQueueFormat, and `scontrol -o show jobs` for what that leaves open.
[[nodiscard]] std::vector<JobRecord> parse_jobs(std::string_view queue, std::string_view details);
/// `scontrol show config`.
void parse_config(std::string_view text, Records& records);
/// `scontrol -o show partitions` and `scontrol -o show reservations`.
void parse_partitions(std::string_view text, Records& records);
void parse_reservations(std::string_view text, Records& records);

}  // namespace evenkeel::slurm
