#include "formats/job_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "formats/accounting.h"
#include "io/lines.h"

namespace evenkeel::formats {
namespace {

/// Thirty years of seconds, which is also far more processors than any machine has.
constexpr double kLargest = 1e9;
constexpr int kLongestTitle = 10;
constexpr std::string_view kKindsOfLog =
    "Give the output of sacct with its header, Grid Engine's accounting file, or the Standard Workload "
    "Format";

std::optional<double> number_in(std::string_view text) {
  const auto number = parse_number<double>(text);
  return number && std::abs(*number) <= 1e15 ? number : std::nullopt;
}

void read_workload_line(std::string_view line, JobLog& log) {
  if (const std::size_t comment = line.find_first_of(";#"); comment != std::string_view::npos) {
    const auto words = words_in(lower_case(line.substr(comment + 1)), " \t:");
    if (words.size() == 2 && words[0] == "maxprocs")
      log.processors = std::llround(std::clamp(number_in(words[1]).value_or(0), 0.0, kLargest));
    if (words.size() == 2 && words[0] == "unixstarttime")
      log.start = std::llround(std::clamp(number_in(words[1]).value_or(0), 1e8, 4e9));
    line = line.substr(0, comment);
  }
  const std::vector<std::string> words = words_in(line, " \t");
  if (words.empty()) return;
  if (words.size() != 18)
    throw InputError(fmt::format("a job has 18 fields, and this line has {}. {}", words.size(), kKindsOfLog));
  const auto field = [&](std::size_t position) {
    const auto value = number_in(words[position - 1]);
    if (!value || *value > kLargest) {
      throw InputError(fmt::format("field {} is \"{}\", not a number within reason. {}", position,
                                   words[position - 1].substr(0, 40), kKindsOfLog));
    }
    return *value;
  };
  log.jobs.push_back(
      {field(2), field(4), std::max(field(9), field(4)), std::llround(field(5) > 0 ? field(5) : field(8))});
}

}  // namespace

JobLog read_job_log(io::ByteSource& source) {
  JobLog log;
  AccountingReader accounted;
  // Lines that cannot be read are a title if a header follows them.
  std::optional<std::string> complaint;
  int title_lines = 0;
  io::read_lines(source, [&](std::string_view line, std::size_t number) {
    const std::size_t first = line.find_first_not_of(" \t");
    if (first == std::string_view::npos) return;
    const bool is_comment = line[first] == '#' || (line[first] == ';' && !accounted);
    try {
      if (!is_comment && !accounted && log.jobs.empty()) accounted = accounting_reader(line);
      if (!accounted) {
        read_workload_line(line, log);
      } else if (const auto job = is_comment ? std::nullopt : accounted(line)) {
        log.jobs.push_back(*job);
      }
    } catch (const InputError& error) {
      if (!complaint || accounted) complaint = fmt::format("{}:{}: {}.", source.name(), number, error.what());
      if (accounted || !log.jobs.empty() || ++title_lines > kLongestTitle) throw InputError(*complaint);
    }
  });
  if (complaint && !accounted) throw InputError(*complaint);
  std::erase_if(log.jobs, [](const LoggedJob& job) {
    return job.submitted < 0 || job.seconds <= 0 || job.seconds > kLargest || job.processors <= 0;
  });
  if (log.jobs.empty())
    throw InputError(fmt::format("{}: it holds no job that ran. {}.", source.name(), kKindsOfLog));
  std::ranges::stable_sort(log.jobs, {}, &LoggedJob::submitted);
  // The times in these logs are Unix times already.
  if (accounted) log.start = 0;
  return log;
}

}  // namespace evenkeel::formats
