#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <pugixml.hpp>

#include "base/error.h"
#include "base/text.h"
#include "io/time.h"
#include "platforms/gridengine/records.h"

namespace evenkeel::gridengine {
namespace {

constexpr std::int64_t kLargestNumber = std::int64_t{1} << 32;

/// The number at its start, or zero.
std::int64_t number_at(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return std::clamp<std::int64_t>(number, 0, kLargestNumber);
}

/// Returns the root element, which lives as long as the document.
pugi::xml_node load(pugi::xml_document& document, std::string_view xml, std::string_view tool,
                    const char* root) {
  // Job names are in whatever encoding their owners use, so the bytes are taken as they are.
  const pugi::xml_parse_result result =
      document.load_buffer(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result) {
    throw InputError(fmt::format("{} printed XML that evenkeel cannot read: {} at byte {}", tool,
                                 result.description(), result.offset));
  }
  if (document.child(root).empty()) throw InputError(fmt::format("{} printed no <{}>", tool, root));
  return document.child(root);
}

/// For `1-19:2,25`, eleven.
std::int64_t count_of_tasks(std::string_view ranges) {
  std::int64_t tasks = 0;
  for (const std::string& range : words_in(ranges, ",")) {
    const std::vector<std::string> parts = words_in(range, "-:");
    const std::int64_t span = parts.size() > 1 ? number_at(parts[1]) - number_at(parts[0]) : 0;
    const std::int64_t step = parts.size() > 2 ? number_at(parts[2]) : 1;
    tasks += std::max<std::int64_t>(0, span) / std::max<std::int64_t>(1, step) + 1;
  }
  return std::max<std::int64_t>(1, tasks);
}

std::string texts_of(pugi::xml_node parent, const char* name) {
  std::vector<std::string> texts;
  for (const pugi::xml_node child : parent.children(name)) texts.emplace_back(child.child_value());
  return join(texts, ",");
}

Instance instance_in(pugi::xml_node queue) {
  Instance instance{.name = queue.child_value("name"),
                    .type = queue.child_value("qtype"),
                    .state = queue.child_value("state"),
                    .slots = number_at(queue.child_value("slots_total")),
                    .slots_used = number_at(queue.child_value("slots_used"))};
  instance.host = instance.name.substr(instance.name.find('@') + 1);
  if (instance.host == instance.name || instance.host.empty() || queue.child("slots_used").empty())
    throw InputError(
        fmt::format("qstat lists the queue \"{}\" without its host or its slots", instance.name));
  for (const pugi::xml_node resource : queue.children("resource")) {
    const std::string_view origin = resource.attribute("type").value();
    instance.values[resource.attribute("name").value()] = {resource.child_value(), !origin.ends_with('f'),
                                                           origin.starts_with('g'), origin.starts_with('h')};
  }
  for (const pugi::xml_node job : queue.children("job_list")) {
    const std::string task = job.child_value("tasks");
    instance.running.push_back(job.child_value("JB_job_number") + (task.empty() ? "" : "." + task));
  }
  return instance;
}

}  // namespace

std::map<std::string, Complex> parse_complexes(std::string_view text) {
  std::map<std::string, Complex> complexes;
  for (const std::string& line : words_in(text, "\r\n")) {
    const std::vector<std::string> words = words_in(line, " \t");
    if (words.empty() || words[0].starts_with('#')) continue;
    if (words.size() < 7) throw InputError("qconf -sc printed a line that evenkeel cannot read: " + line);
    complexes[words[0]] = {words[2],         words[3],          words[4] == "FORCED",
                           words[5] != "NO", words[5] == "JOB", words[6]};
  }
  if (!complexes.contains("slots")) throw InputError("qconf -sc does not list the resource slots");
  return complexes;
}

std::vector<Instance> parse_instances(std::string_view xml) {
  pugi::xml_document document;
  std::vector<Instance> instances;
  for (const pugi::xml_node queue :
       load(document, xml, "qstat", "job_info").child("queue_info").children("Queue-List"))
    instances.push_back(instance_in(queue));
  if (instances.empty()) throw InputError("qstat lists no queues");
  return instances;
}

std::vector<WaitingJob> parse_waiting(std::string_view xml) {
  pugi::xml_document document;
  std::vector<WaitingJob> jobs;
  for (const pugi::xml_node own :
       load(document, xml, "qstat", "job_info").child("job_info").children("job_list")) {
    const pugi::xml_node environment = own.child("requested_pe");
    WaitingJob job{.id = std::to_string(number_at(own.child_value("JB_job_number"))),
                   .owner = own.child_value("JB_owner"),
                   .state = own.child_value("state"),
                   .priority = std::max(0.0, own.child("JAT_prio").text().as_double()),
                   .environment = environment.attribute("name").value(),
                   .slots = std::max<std::int64_t>(1, number_at(environment.child_value())),
                   .array_tasks = count_of_tasks(own.child_value("tasks")),
                   .queues = texts_of(own, "hard_req_queue"),
                   .master_queues = texts_of(own, "master_hard_req_queue")};
    for (const pugi::xml_node request : own.children("hard_request"))
      job.requests[request.attribute("name").value()] = request.child_value();
    jobs.push_back(std::move(job));
  }
  return jobs;
}

void parse_details(std::string_view xml, std::vector<WaitingJob>& jobs) {
  // All the jobs that were asked for have ended meanwhile. In some versions this answer is not well formed.
  if (xml.substr(0, 200).find("<unknown_jobs") != std::string_view::npos) return;
  pugi::xml_document document;
  std::map<std::string_view, pugi::xml_node> by_id;
  for (const pugi::xml_node own :
       load(document, xml, "qstat -j", "detailed_job_info").child("djob_info").children())
    by_id[own.child_value("JB_job_number")] = own;
  for (WaitingJob& job : jobs) {
    const auto own = by_id.find(job.id);
    if (own == by_id.end()) continue;
    job.not_before = own->second.child("JB_execution_time").text().as_llong();
    // Version 8.1 prints a time after 2038 as a negative number.
    if (job.not_before < 0) job.not_before += kLargestNumber;
    // Later versions count in milliseconds or microseconds.
    while (job.not_before > 10 * kLargestNumber) job.not_before /= 1000;
    job.array_limit = number_at(own->second.child_value("JB_ja_task_concurrency"));
    job.reservation = number_at(own->second.child_value("JB_ar"));
  }
}

ParallelEnvironment parse_environment(std::string_view text) {
  ParallelEnvironment environment;
  for (const std::string& line : words_in(text, "\r\n")) {
    const std::vector<std::string> words = words_in(line, " \t");
    if (words.size() < 2) continue;
    if (words[0] == "slots") environment.slots = number_at(words[1]);
    if (words[0] == "allocation_rule") environment.allocation_rule = words[1];
  }
  if (environment.allocation_rule.empty()) throw InputError("qconf -sp printed no allocation_rule");
  return environment;
}

std::vector<AdvanceReservation> parse_reservations(std::string_view xml) {
  pugi::xml_document document;
  std::vector<AdvanceReservation> reservations;
  for (const pugi::xml_node own : load(document, xml, "qrstat", "qrstat").children("ar_summary")) {
    AdvanceReservation reservation{
        std::to_string(number_at(own.child_value("id"))),
        io::parse_utc_time(std::string(own.child_value("start_time")) + "Z").value_or(0)};
    for (const pugi::xml_node granted : own.child("granted_slots_list").children("granted_slots"))
      reservation.slots[granted.attribute("queue_instance").value()] =
          number_at(granted.attribute("slots").value());
    reservations.push_back(std::move(reservation));
  }
  return reservations;
}

}  // namespace evenkeel::gridengine
