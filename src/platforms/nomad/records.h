#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/json/json.h"
#include "model/amount.h"

/// What evenkeel keeps of Nomad's nodes, jobs and allocations, from the API or from a dump.
namespace evenkeel::nomad {

using Texts = std::map<std::string, std::string>;

/// Processors are in MHz, and the rest in bytes.
struct Size {
  Amount cpu = 0;
  Amount memory = 0;
  Amount disk = 0;
};

/// Healthy devices of one model.
struct Devices {
  std::string vendor;
  std::string type;
  std::string name;
  Amount count = 0;
};

struct NodeRecord {
  std::string id;
  std::string name;
  std::string datacenter;
  std::string pool;
  std::string node_class;
  std::string status;
  bool is_eligible = true;
  bool is_draining = false;
  /// The last drain, whether or not it has ended, was evenkeel's.
  bool has_our_drain = false;
  bool is_drain_complete = false;
  std::int64_t modify_index = 0;
  std::int64_t status_time = 0;
  /// When the node was last made eligible, and when a drain was last set, as indexes of Nomad's log.
  std::int64_t opened_at = 0;
  std::int64_t drained_at = 0;
  /// The list of nodes has neither attributes nor meta.
  bool is_whole = false;
  Texts attributes;
  Texts meta;
  /// Without what is reserved.
  Size size;
  /// Zero stands for no limit.
  Amount most_allocations = 0;
  std::vector<Devices> devices;
  std::set<std::string> drivers;
  std::set<std::string> network_modes;
  std::set<std::string> host_networks;
  /// As Nomad writes them: "22,8000-8100".
  std::string reserved_ports;
  /// Says of each whether it is read-only.
  std::map<std::string, bool> host_volumes;
};

/// A constraint, or with a weight an affinity.
struct Constraint {
  std::string left;
  std::string operand;
  std::string right;
  std::int32_t weight = 0;
};

struct Spread {
  std::string attribute;
  std::int32_t weight = 0;
  bool has_targets = false;
};

/// What a job and each of its groups can say about where allocations go.
struct Placement {
  std::vector<Constraint> constraints;
  std::vector<Constraint> affinities;
  std::vector<Spread> spreads;
  Texts meta;
};

struct VolumeRequest {
  std::string type;
  std::string source;
  bool is_read_only = false;
  bool is_per_allocation = false;
};

struct GroupRecord {
  std::int64_t count = 0;
  /// This includes the constraints and affinities of its tasks.
  Placement placement;
  Size size;
  /// By the name that the job gives them, such as "nvidia/gpu".
  std::map<std::string, Amount> devices;
  std::set<std::string> drivers;
  std::string network_mode;
  std::set<std::string> host_networks;
  std::set<std::int64_t> static_ports;
  std::vector<VolumeRequest> volumes;
  bool has_sticky_disk = false;
  bool is_replaced_when_lost = true;
  std::int32_t max_parallel = 1;
  /// If set, what it asks for that evenkeel cannot judge, as a noun phrase.
  std::string unjudged;
};

struct JobRecord {
  std::string type;
  std::string pool;
  std::vector<std::string> datacenters;
  std::int32_t priority = 0;
  std::int64_t version = 0;
  std::int64_t modify_index = 0;
  /// It is stopped, or only the template of other jobs.
  bool is_idle = false;
  Placement placement;
  std::map<std::string, GroupRecord> groups;
};

/// A namespace and a job's id.
using JobKey = std::pair<std::string, std::string>;

struct AllocationRecord {
  std::string id;
  JobKey job;
  std::string group;
  /// Such as "web.front[2]". A replacement has the same one.
  std::string name;
  std::string node_id;
  std::string client_status;
  std::string next_id;
  std::int64_t job_version = 0;
  std::int64_t create_index = 0;
  /// It has been told to stop or to migrate.
  bool is_leaving = false;
  bool is_canary = false;
  std::optional<bool> is_healthy;
  std::optional<Size> size;

  [[nodiscard]] bool holds_room() const { return client_status == "pending" || client_status == "running"; }
  [[nodiscard]] std::string workload() const { return job.first + "/" + name; }
};

struct Records {
  /// Nodes and allocations are by id.
  std::map<std::string, NodeRecord> nodes;
  std::map<std::string, AllocationRecord> allocations;
  std::map<JobKey, JobRecord> jobs;
  /// How many allocations of each group wait for a node.
  std::map<JobKey, std::map<std::string, std::int64_t>> queued;
  /// The purpose for which evenkeel has closed each node, by id.
  Texts closures;
};

/// Each takes an element of a list, or the whole object. They throw InputError.
[[nodiscard]] NodeRecord decode_node(io::Json node);
[[nodiscard]] AllocationRecord decode_allocation(io::Json allocation);
[[nodiscard]] JobRecord decode_job(io::Json job);
[[nodiscard]] JobKey key_of(io::Json job);
void decode_summary(io::Json summary, Records& records);

[[nodiscard]] bool is_nomad_object(io::Json object);
/// Adds an object of any of these kinds.
void decode_object(io::Json object, Records& records);

}  // namespace evenkeel::nomad
