#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "base/error.h"
#include "base/host_list.h"
#include "base/text.h"
#include "platforms/slurm/records.h"

namespace evenkeel::slurm {
namespace {

constexpr Amount kLargestCount = Amount{1} << 30;

[[noreturn]] void refuse(std::string_view tool, std::string_view line) {
  throw InputError(fmt::format("{} printed a line that evenkeel cannot read: {}", tool, line.substr(0, 200)));
}

/// The number at its start, or zero.
std::int64_t leading_number(std::string_view text, std::int64_t most = kLargestCount) {
  std::int64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return std::clamp<std::int64_t>(number, 0, most);
}

/// `500M` or `2.5G`. A bare number is MiB.
Amount bytes_in(std::string_view text) {
  double number = 0;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  const std::size_t unit = end == text.end() ? 1 : std::string_view("KMGTP").find(*end);
  const double bytes = std::ldexp(number, 10 * static_cast<int>(unit + 1));
  return bytes > 0 ? std::llround(std::min(bytes, static_cast<double>(kLargestAmount >> 10))) : 0;
}

std::string_view unless_null(std::string_view text) { return text == "(null)" || text == "N/A" ? "" : text; }

/// The `Key=value` words of one record. Of a key that is there twice, the first counts.
class Fields {
 public:
  explicit Fields(std::string_view line) {
    for (std::size_t start = 0; start < line.size();) {
      const std::size_t end = std::min(line.find(' ', start), line.size());
      const std::string_view word = line.substr(start, end - start);
      if (const std::size_t sign = word.find('='); sign != std::string_view::npos)
        fields_.emplace_back(word.substr(0, sign), word.substr(sign + 1));
      start = end + 1;
    }
  }

  [[nodiscard]] std::string_view operator[](std::string_view key) const {
    const auto found = std::ranges::find(fields_, key, &Field::first);
    if (found == fields_.end()) return {};
    return unless_null(found->second.substr(0, found->second.find_first_of("\r\n")));
  }

  [[nodiscard]] std::int64_t number(std::string_view key) const { return leading_number((*this)[key]); }
  [[nodiscard]] std::int64_t limit(std::string_view key) const {
    return number(key) > 0 ? number(key) : kAnyCount;
  }
  /// In Unix seconds. Zero if it is no such number.
  [[nodiscard]] std::int64_t time(std::string_view key) const {
    return std::clamp<std::int64_t>(parse_number<std::int64_t>((*this)[key]).value_or(0), 0, kAnyCount);
  }
  [[nodiscard]] std::vector<std::string> list(std::string_view key) const {
    return (*this)[key] == "ALL" ? std::vector<std::string>{} : words_in((*this)[key], ",");
  }
  /// One of the numbers in a value such as `0:0:*:2`.
  [[nodiscard]] std::int64_t part(std::string_view key, std::size_t position) const {
    const std::vector<std::string> parts = words_in((*this)[key], ":");
    return position < parts.size() ? leading_number(parts[position]) : 0;
  }

 private:
  using Field = std::pair<std::string_view, std::string_view>;
  std::vector<Field> fields_;
};

/// `1-02:00:00` or `UNLIMITED`, in seconds. Any other word is zero.
std::int64_t seconds_in(std::string_view text) {
  if (text == "UNLIMITED") return kAnyCount;
  const std::size_t dash = text.find('-');
  std::int64_t seconds = 0;
  for (const std::string& part : words_in(text.substr(dash + 1), ":"))
    seconds = std::min(kAnyCount, 60 * seconds + leading_number(part));
  return std::min(kAnyCount, seconds + (dash == std::string_view::npos ? 0 : 86400 * leading_number(text)));
}

/// `2` or `100G`, where each suffix is a power of 1024. A word such as `a100` or `1g.5gb` is no count.
std::optional<Amount> gres_count_in(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  if (digits == 0 || digits + 1 < text.size()) return std::nullopt;
  const std::size_t suffix =
      digits == text.size() ? 0 : std::string_view(" kmgtp").find(lower_case(text).back());
  if (suffix == std::string_view::npos) return std::nullopt;
  return leading_number(text, kLargestAmount >> (10 * suffix)) << (10 * suffix);
}

/// `gpu:a100:2(S:0-1),shard:8`, with or without `gres:` or `gres/` in front of each.
Gres gres_in(std::string_view text, std::set<std::string>* unconsumed = nullptr) {
  std::string plain;
  bool in_brackets = false;
  for (const char symbol : unless_null(text)) {
    if (symbol == '(' || symbol == ')') in_brackets = symbol == '(';
    if (!in_brackets && symbol != ')') plain += symbol;
  }
  Gres gres;
  for (const std::string& entry : words_in(plain, ",")) {
    std::vector<std::string> parts = words_in(entry, ":/=");
    if (!parts.empty() && parts.front() == "gres") parts.erase(parts.begin());
    const bool is_consumed = std::erase(parts, "no_consume") == 0;
    Amount count = 1;
    if (const auto given = gres_count_in(parts.size() > 1 ? parts.back() : "")) {
      count = *given;
      parts.pop_back();
    }
    if (parts.empty() || count == 0) continue;
    if (parts.size() > 1) parts = {parts[0], parts[0] + ":" + parts[1]};
    for (const std::string& name : parts) {
      gres[name] = std::min(kLargestAmount, gres[name] + count);
      if (!is_consumed && unconsumed != nullptr) unconsumed->insert(name);
    }
  }
  return gres;
}

/// For `8_[1-50%2]`, fifty.
std::int64_t array_tasks_in(std::string_view id) {
  const std::size_t open = id.find('[');
  if (open == std::string_view::npos) return 1;
  std::int64_t tasks = 0;
  for (const std::string& range : words_in(id.substr(open + 1, id.find('%', open) - open - 1), ",]")) {
    const std::int64_t step =
        range.find(':') == std::string::npos ? 1 : leading_number(range.substr(range.find(':') + 1));
    tasks +=
        std::max<std::int64_t>(0, leading_number(range.substr(range.find('-') + 1)) - leading_number(range)) /
            std::max<std::int64_t>(1, step) +
        1;
  }
  return std::max<std::int64_t>(1, tasks);
}

JobRecord job_in(std::string_view line) {
  std::vector<std::string_view> fields;
  for (std::size_t start = 0; start <= line.size();) {
    const std::size_t end = std::min(line.find('|', start), line.size());
    fields.push_back(line.substr(start, end - start));
    start = end + 1;
  }
  if (fields.size() < 12 || leading_number(fields[0]) == 0) refuse("squeue", line);
  // Only the features can hold a bar, so the fields behind them are counted from the end.
  const auto behind = std::span(fields).last(5);
  const std::string_view features{fields[6].begin(), behind.front().begin() - 1};
  return {.id = std::string(fields[0]),
          .state = std::string(fields[1]),
          .partitions = words_in(fields[2], ","),
          .least_nodes = std::max<std::int64_t>(1, leading_number(fields[3])),
          .cpus = std::max<std::int64_t>(1, leading_number(fields[4])),
          .memory = bytes_in(fields[5]),
          .features = std::string(unless_null(features)),
          .gres_per_node = gres_in(behind[0]),
          .required_nodes = expand_hosts(behind[1]),
          .priority = leading_number(behind[2], kLargestAmount),
          .running_on = expand_hosts(behind[3]),
          .reason = std::string(behind[4]),
          .array_tasks = array_tasks_in(fields[0]),
          .array_limit = fields[0].find('%') == std::string_view::npos
                             ? 0
                             : leading_number(fields[0].substr(fields[0].find('%') + 1))};
}

/// The id under which squeue lists a job, up to any bracket, and the rest of its record. The name is left
/// out, since it is free text and could pose as any field.
std::pair<std::string, std::string_view> split_record(std::string_view record) {
  const Fields head(record.substr(0, record.find(" JobName=")));
  const std::size_t rest = record.find(" UserId=");
  const std::string_view body = rest == std::string_view::npos ? record : record.substr(rest);
  if (!head["HetJobId"].empty()) return {fmt::format("{}+{}", head["HetJobId"], head["HetJobOffset"]), body};
  if (head["ArrayJobId"].empty()) return {std::string(head["JobId"]), body};
  // The record of all tasks that have yet to start is the one with the array's own id.
  if (head["JobId"] == head["ArrayJobId"]) return {std::string(head["JobId"]), body};
  return {fmt::format("{}_{}", head["ArrayJobId"], head["ArrayTaskId"]), body};
}

void add_counts(const Fields& own, JobRecord& job) {
  // For a waiting job NumNodes starts with a guess. The least that it asks for is only among its resources.
  const std::string_view resources = own[own["ReqTRES"].empty() ? "TRES" : "ReqTRES"];
  if (const std::size_t at = resources.find(",node="); at != std::string_view::npos)
    job.least_nodes = std::max<std::int64_t>(1, leading_number(resources.substr(at + 6)));
  if (const std::string_view range = own["NumNodes"]; range.find('-') != std::string_view::npos)
    job.most_nodes = gres_count_in(range.substr(range.find('-') + 1)).value_or(0);
  job.tasks = own.number("NumTasks");
  job.cpus_per_task = std::max<Amount>(1, own.number("CPUs/Task"));
  job.cpus_per_node = own.number("MinCPUsNode");
  job.tasks_per_node = own.part("NtasksPerN:B:S:C", 0);
  job.tasks_per_socket = own.part("NtasksPerN:B:S:C", 2);
  job.tasks_per_core = own.part("NtasksPerN:B:S:C", 3);
  job.sockets = own.number("Socks/Node");
  job.cores_per_socket = own.part("ReqB:S:C:T", 2);
  job.threads_per_core = own.part("ReqB:S:C:T", 3);
}

void add_gres(const Fields& own, JobRecord& job) {
  job.gres_per_job = gres_in(own["TresPerJob"]);
  job.gres_per_task = gres_in(own["TresPerTask"]);
  job.gres_per_task.erase("cpu");
  for (const auto& [name, count] : gres_in(own["TresPerSocket"])) {
    const Amount on_all = std::min(count, kLargestCount) * std::clamp<std::int64_t>(job.sockets, 1, 1024);
    job.gres_per_node[name] = std::max(job.gres_per_node[name], on_all);
  }
  job.cpus_per_gpu = std::min(kLargestCount, std::max(gres_in(own["CpusPerTres"])["gpu"],
                                                      own.number("NtasksPerTRES") * job.cpus_per_task));
  job.memory_per_gpu = std::min(kLargestCount, gres_in(own["MemPerTres"])["gpu"]) << 20;
}

void add_details(const Fields& own, JobRecord& job) {
  add_counts(own, job);
  add_gres(own, job);
  job.memory_per_cpu = !own["MinMemoryCPU"].empty();
  job.temporary_disk = bytes_in(own["MinTmpDiskNode"]);
  job.exclusive = own["OverSubscribe"] == "NO" || own["Exclusive"] == "NODE";
  job.time_limit = seconds_in(own[own["TimeMin"].empty() ? "TimeLimit" : "TimeMin"]);
  job.account = own["Account"];
  job.qos = own["QOS"];
  job.reservation = own["Reservation"];
  job.tried_at = own.time("LastSchedEval");
  // One job's record must not keep the whole cluster from being read.
  try {
    job.excluded_nodes = expand_hosts(own["ExcNodeList"]);
  } catch (const InputError&) {
    job.excluded_nodes.clear();
  }
}

}  // namespace

std::map<std::string, NodeRecord> parse_nodes(std::string_view text) {
  std::map<std::string, NodeRecord> nodes;
  for (const std::string& line : words_in(text, "\r\n")) {
    const Fields own(line);
    const auto states = words_in(lower_case(own["State"]), "+");
    if (own["NodeName"].empty() || states.empty() || own["CPUAlloc"].empty()) refuse("scontrol", line);
    NodeRecord node{.states = {states.begin(), states.end()},
                    .cpus = own.number(own["CPUEfctv"].empty() ? "CPUTot" : "CPUEfctv"),
                    .memory = bytes_in(own["RealMemory"]) - bytes_in(own["MemSpecLimit"]),
                    .cpus_in_use = own.number("CPUAlloc"),
                    .memory_in_use = bytes_in(own["AllocMem"]),
                    .features = words_in(own["AvailableFeatures"], ","),
                    .partitions = words_in(own["Partitions"], ","),
                    .gres_in_use = gres_in(own["GresUsed"]),
                    .sockets = std::max<std::int64_t>(1, own.number("Sockets")),
                    .cores_per_socket = std::max<std::int64_t>(1, own.number("CoresPerSocket")),
                    .threads_per_core = std::max<std::int64_t>(1, own.number("ThreadsPerCore")),
                    .temporary_disk = bytes_in(own["TmpDisk"]),
                    .started = std::string(own["SlurmdStartTime"]),
                    .last_busy = own.time("LastBusyTime")};
    node.gres = gres_in(own["Gres"], &node.unconsumed_gres);
    if (const std::size_t at = line.find(" Reason="); at != std::string::npos) {
      node.reason = line.substr(at + 8);
      const std::size_t stamp = node.reason.rfind(" [", node.reason.rfind('@'));
      node.reason = node.reason.substr(0, stamp);
    }
    nodes[std::string(own["NodeName"])] = std::move(node);
  }
  if (nodes.empty()) throw InputError("scontrol lists no nodes");
  return nodes;
}

std::vector<JobRecord> parse_jobs(std::string_view queue, std::string_view details) {
  // A record can have several lines, since a comment can.
  std::map<std::string, std::string_view> by_id;
  for (std::size_t start = 0; start < details.size();) {
    const std::size_t end = std::min(details.find("\nJobId=", start), details.size());
    by_id.insert(split_record(details.substr(start, end - start)));
    start = end + 1;
  }
  std::vector<JobRecord> jobs;
  for (const std::string& line : words_in(queue, "\r\n")) {
    JobRecord& job = jobs.emplace_back(job_in(line));
    auto own = by_id.find(job.id);
    if (own == by_id.end() && job.state == "PENDING") own = by_id.find(job.id.substr(0, job.id.find('_')));
    if (own == by_id.end()) continue;
    if (job.state == "PENDING") {
      add_details(Fields(own->second), job);
    } else {
      job.ends_at = Fields(own->second).time("EndTime");
    }
  }
  return jobs;
}

void parse_config(std::string_view text, Records& records) {
  std::map<std::string, std::string> values;
  for (const std::string& line : words_in(text, "\r\n")) {
    const std::vector<std::string> words = words_in(line, " =");
    if (words.size() < 2) continue;
    values[words[0]] = words[1];
    if (words[0].starts_with("SlurmctldHost"))
      records.controllers.push_back(words[1].substr(0, words[1].find('(')));
  }
  records.name = values["ClusterName"];
  if (records.name.empty()) throw InputError("scontrol show config names no cluster");
  records.saves_power =
      !unless_null(values["SuspendProgram"]).empty() && leading_number(values["SuspendTime"]) > 0;
  const std::string selection = lower_case(values["SelectTypeParameters"]);
  records.counts_memory = selection.find("memory") != std::string::npos;
  records.one_task_per_core = selection.find("one_task_per_core") != std::string::npos;
  constexpr std::string_view kInterval = "bf_interval=";
  if (const std::size_t at = text.find(kInterval); at != std::string_view::npos)
    records.backfill_interval = leading_number(text.substr(at + kInterval.size()));
  records.allots_whole_nodes = values["SelectType"] == "select/linear";
}

void parse_partitions(std::string_view text, Records& records) {
  for (const std::string& line : words_in(text, "\r\n")) {
    const Fields own(line);
    const std::int64_t time_limit = seconds_in(own["MaxTime"]);
    records.partitions[std::string(own["PartitionName"])] = {
        .schedules = own["State"] != "DOWN" && own["State"] != "INACTIVE",
        .time_limit = time_limit > 0 ? time_limit : kAnyCount,
        .least_nodes = own.number("MinNodes"),
        .most_nodes = own.limit("MaxNodes"),
        .cpus_per_node = own.limit("MaxCPUsPerNode"),
        .exclusive = own["OverSubscribe"] == "EXCLUSIVE" || own["Exclusive"] == "NODE",
        .needs_reservation = own["ReqResv"] == "YES",
        .allowed_accounts = own.list("AllowAccounts"),
        .denied_accounts = own.list("DenyAccounts"),
        .allowed_qos = own.list("AllowQos"),
        .denied_qos = own.list("DenyQos"),
        .saves_power = own.number("SuspendTime") > 0};
  }
}

void parse_reservations(std::string_view text, Records& records) {
  for (const std::string& line : words_in(text, "\r\n")) {
    const Fields own(line);
    if (own["ReservationName"].empty()) continue;
    records.reservations[std::string(own["ReservationName"])] = {
        .nodes = expand_hosts(own["Nodes"]),
        .start = own.time("StartTime"),
        .end = own.time("EndTime"),
        .takes_whole_nodes = own["CoreIDs"].empty(),
        .is_flexible = std::ranges::count(own.list("Flags"), "FLEX") > 0};
  }
}

}  // namespace evenkeel::slurm
