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
  std::string reason;
  /// When its daemon started, as text.
  std::string started;
  /// In Unix seconds. Zero if unknown.
  std::int64_t last_busy = 0;
};

struct JobRecord {
  std::string id;
  std::string state;
  std::vector<std::string> partitions;
  std::int64_t nodes = 1;
  Amount cpus = 1;
  Amount memory = 0;
  bool memory_per_cpu = false;
  bool exclusive = false;
  std::string features;
  Gres gres;
  /// For all its nodes together.
  Gres gres_in_all;
  std::string reservation;
  std::vector<std::string> required_nodes;
  std::vector<std::string> excluded_nodes;
  std::int64_t priority = 0;
  std::vector<std::string> running_on;
  std::string reason;
  /// How many tasks of an array could start at once.
  std::int64_t tasks = 1;
};

struct Records {
  std::string name;
  std::map<std::string, NodeRecord> nodes;
  std::vector<JobRecord> jobs;
  std::vector<std::string> controllers;
  bool saves_power = false;
  /// Those whose nodes Slurm stops by a setting of their own.
  std::vector<std::string> saving_partitions;
  std::map<std::string, std::vector<std::string>> reservations;
};

inline constexpr std::string_view kQueueFormat = "%i|%T|%P|%D|%C|%m|%f|%b|%n|%Q|%N|%r";

// Each throws InputError that quotes the line.
/// `scontrol -o show nodes`.
[[nodiscard]] std::map<std::string, NodeRecord> parse_nodes(std::string_view text);
/// `squeue -h -o` with kQueueFormat, and `scontrol -o show jobs` for what that leaves open.
[[nodiscard]] std::vector<JobRecord> parse_jobs(std::string_view queue, std::string_view details);
/// `scontrol show config`.
void parse_config(std::string_view text, Records& records);
/// `scontrol -o show partitions` and `scontrol -o show reservations`.
void parse_partitions(std::string_view text, Records& records);
void parse_reservations(std::string_view text, Records& records);

}  // namespace evenkeel::slurm
