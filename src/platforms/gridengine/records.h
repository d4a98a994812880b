#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

/// What Grid Engine's tools print, cut down to what decides which hosts are needed.
namespace evenkeel::gridengine {

/// A host with this forced resource takes no job that does not ask for it. Its value is the purpose. So it is
/// both evenkeel's closure and its mark, and a disabled queue is always an administrator's.
inline constexpr const char* kClosedComplex = "evenkeel_closed";

/// A line of `qconf -sc`, which defines a resource.
struct Complex {
  std::string type;
  std::string relation;
  bool is_forced = false;
  bool is_consumable = false;
  /// It is used up once for each job, and not for each slot.
  bool is_per_job = false;
  std::string default_request;
};

/// What a queue instance offers of a resource.
struct Value {
  std::string text;
  /// It is what is left of a consumable or a measured load, and not a fixed limit.
  bool is_remainder = false;
  bool is_global = false;
  bool is_of_host = false;
};

/// A cluster queue on one host.
struct Instance {
  /// `QUEUE@HOST`.
  std::string name;
  std::string host;
  std::string type;
  std::string state;
  std::int64_t slots = 0;
  std::int64_t slots_used = 0;
  std::map<std::string, Value> values;
  /// A job's number, with that of its task behind a dot.
  std::vector<std::string> running;
};

struct WaitingJob {
  std::string id;
  std::string owner;
  std::string state;
  double priority = 0;
  /// A pattern of parallel environments, if any, and the fewest slots that it would start with.
  std::string environment;
  std::int64_t slots = 1;
  std::int64_t array_tasks = 1;
  std::map<std::string, std::string> requests;
  /// Patterns of queues, with commas between.
  std::string queues;
  std::string master_queues;
  /// The rest is from `qstat -j`. Each is zero if the job does not set it.
  std::int64_t not_before = 0;
  std::int64_t array_limit = 0;
  std::int64_t reservation = 0;
};

struct ParallelEnvironment {
  std::string allocation_rule;
  std::int64_t slots = 0;
  std::set<std::string> instances;
};

struct AdvanceReservation {
  std::string id;
  /// In Unix seconds.
  std::int64_t start = 0;
  /// By queue instance.
  std::map<std::string, std::int64_t> slots;
};

struct Records {
  std::string cell;
  std::string master;
  std::int64_t now = 0;
  std::map<std::string, Complex> complexes;
  std::vector<Instance> instances;
  std::vector<WaitingJob> waiting;
  std::map<std::string, ParallelEnvironment> environments;
  std::vector<AdvanceReservation> reservations;
  /// The instances that `qselect` lists for each pattern of queues, and for each user.
  std::map<std::string, std::set<std::string>> by_pattern;
  std::map<std::string, std::set<std::string>> by_user;
};

// Each throws InputError that names the tool.
/// `qconf -sc`.
[[nodiscard]] std::map<std::string, Complex> parse_complexes(std::string_view text);
/// `qstat -f -xml -F`.
[[nodiscard]] std::vector<Instance> parse_instances(std::string_view xml);
/// `qstat -s p -xml -r`.
[[nodiscard]] std::vector<WaitingJob> parse_waiting(std::string_view xml);
/// `qstat -xml -j`.
void parse_details(std::string_view xml, std::vector<WaitingJob>& jobs);
/// `qconf -sp`.
[[nodiscard]] ParallelEnvironment parse_environment(std::string_view text);
/// `qrstat -xml`, run in UTC. Only with `-ar` does it list the slots.
[[nodiscard]] std::vector<AdvanceReservation> parse_reservations(std::string_view xml);

}  // namespace evenkeel::gridengine
