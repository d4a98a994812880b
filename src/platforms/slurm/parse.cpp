#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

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

/// The first value under a key. Free text before that key could pose as it.
std::string_view value_of(std::string_view line, std::string_view key) {
  const std::size_t at = line.starts_with(fmt::format("{}=", key)) ? 0 : line.find(fmt::format(" {}=", key));
  if (at == std::string_view::npos) return {};
  line.remove_prefix(line.find('=', at) + 1);
  return unless_null(line.substr(0, line.find(' ')));
}

/// `gpu:a100:2(S:0-1),shard:8`, with or without `gres:` or `gres/` in front of each.
Gres gres_in(std::string_view text) {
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
    const bool counted = parts.size() > 1 &&
                         parts.back().find_first_not_of("0123456789KMG") == std::string::npos &&
                         leading_number(parts.back()) > 0;
    const Amount count = counted ? leading_number(parts.back()) : 1;
    if (counted) parts.pop_back();
    if (!parts.empty()) gres[parts.front()] += count;
    if (parts.size() > 1) gres[parts[0] + ":" + parts[1]] += count;
  }
  return gres;
}

/// For `8_[1-50%2]`, two.
std::int64_t tasks_in(std::string_view id) {
  const std::size_t open = id.find('[');
  if (open == std::string_view::npos) return 1;
  const std::size_t limit = id.find('%', open);
  std::int64_t tasks = 0;
  for (const std::string& range : words_in(id.substr(open + 1, limit - open - 1), ",]")) {
    const std::int64_t step =
        range.find(':') == std::string::npos ? 1 : leading_number(range.substr(range.find(':') + 1));
    tasks +=
        std::max<std::int64_t>(0, leading_number(range.substr(range.find('-') + 1)) - leading_number(range)) /
            std::max<std::int64_t>(1, step) +
        1;
  }
  const std::int64_t most = limit == std::string_view::npos ? 0 : leading_number(id.substr(limit + 1));
  return std::max<std::int64_t>(1, most > 0 ? std::min(tasks, most) : tasks);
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
          .nodes = std::max<std::int64_t>(1, leading_number(fields[3])),
          .cpus = std::max<std::int64_t>(1, leading_number(fields[4])),
          .memory = bytes_in(fields[5]),
          .features = std::string(unless_null(features)),
          .gres = gres_in(behind[0]),
          .required_nodes = expand_hosts(behind[1]),
          .priority = leading_number(behind[2], kLargestAmount),
          .running_on = expand_hosts(behind[3]),
          .reason = std::string(behind[4]),
          .tasks = tasks_in(fields[0])};
}

}  // namespace

std::map<std::string, NodeRecord> parse_nodes(std::string_view text) {
  std::map<std::string, NodeRecord> nodes;
  for (const std::string& line : words_in(text, "\r\n")) {
    const std::string_view name = value_of(line, "NodeName");
    const auto states = words_in(lower_case(value_of(line, "State")), "+");
    if (name.empty() || states.empty() || value_of(line, "CPUAlloc").empty()) refuse("scontrol", line);
    const std::string_view usable = value_of(line, "CPUEfctv");
    NodeRecord node{
        .states = {states.begin(), states.end()},
        .cpus = leading_number(usable.empty() ? value_of(line, "CPUTot") : usable),
        .memory = bytes_in(value_of(line, "RealMemory")) - bytes_in(value_of(line, "MemSpecLimit")),
        .cpus_in_use = leading_number(value_of(line, "CPUAlloc")),
        .memory_in_use = bytes_in(value_of(line, "AllocMem")),
        .features = words_in(value_of(line, "AvailableFeatures"), ","),
        .partitions = words_in(value_of(line, "Partitions"), ","),
        .gres = gres_in(value_of(line, "Gres")),
        .started = std::string(value_of(line, "SlurmdStartTime"))};
    const std::string_view busy = value_of(line, "LastBusyTime");
    if (busy.find('-') == std::string_view::npos) node.last_busy = leading_number(busy, kLargestAmount);
    if (const std::size_t at = line.find(" Reason="); at != std::string::npos) {
      node.reason = line.substr(at + 8);
      const std::size_t stamp = node.reason.rfind(" [", node.reason.rfind('@'));
      node.reason = node.reason.substr(0, stamp);
    }
    nodes[std::string(name)] = std::move(node);
  }
  if (nodes.empty()) throw InputError("scontrol lists no nodes");
  return nodes;
}

std::vector<JobRecord> parse_jobs(std::string_view queue, std::string_view details) {
  const std::vector<std::string> lines = words_in(details, "\r\n");
  std::map<std::int64_t, std::string_view> by_id;
  for (const std::string& line : lines) by_id[leading_number(value_of(line, "JobId"))] = line;
  std::vector<JobRecord> jobs;
  for (const std::string& line : words_in(queue, "\r\n")) {
    JobRecord& job = jobs.emplace_back(job_in(line));
    const std::string_view own = by_id[leading_number(job.id)];
    job.memory_per_cpu = !value_of(own, "MinMemoryCPU").empty();
    job.exclusive = value_of(own, "OverSubscribe") == "NO" || value_of(own, "Exclusive") == "NODE";
    job.reservation = value_of(own, "Reservation");
    job.gres_in_all = gres_in(value_of(own, "TresPerJob"));
    for (const auto& [gres, count] : gres_in(value_of(own, "TresPerTask"))) {
      if (gres != "cpu")
        job.gres_in_all[gres] = std::min(
            kLargestCount, count * std::max<std::int64_t>(1, leading_number(value_of(own, "NumTasks"))));
    }
    // A job's name comes before this key, and is anyone's to choose.
    try {
      job.excluded_nodes = expand_hosts(value_of(own, "ExcNodeList"));
    } catch (const InputError&) {
      job.excluded_nodes.clear();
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
}

void parse_partitions(std::string_view text, Records& records) {
  for (const std::string& line : words_in(text, "\r\n")) {
    if (leading_number(value_of(line, "SuspendTime")) > 0)
      records.saving_partitions.emplace_back(value_of(line, "PartitionName"));
  }
}

void parse_reservations(std::string_view text, Records& records) {
  for (const std::string& line : words_in(text, "\r\n")) {
    const std::string name(value_of(line, "ReservationName"));
    if (!name.empty()) records.reservations[name] = expand_hosts(value_of(line, "Nodes"));
  }
}

}  // namespace evenkeel::slurm
