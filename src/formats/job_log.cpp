#include "formats/job_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "io/lines.h"

namespace evenkeel::formats {
namespace {

/// Thirty years of seconds, which is also far more processors than any machine has.
constexpr double kLargest = 1e9;

std::optional<double> number_in(std::string_view text) {
  const auto number = parse_number<double>(text);
  return number && std::abs(*number) <= 1e15 ? number : std::nullopt;
}

}  // namespace

JobLog read_job_log(io::ByteSource& source) {
  JobLog log;
  io::read_lines(source, [&](std::string_view line, std::size_t number) {
    const auto fail = [&](std::string_view problem) {
      throw InputError(fmt::format("{}:{}: {}. Give a log in the Standard Workload Format.", source.name(),
                                   number, problem));
    };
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
    if (words.size() != 18) fail(fmt::format("a job has 18 fields, and this line has {}", words.size()));
    const auto field = [&](std::size_t position) {
      const auto value = number_in(words[position - 1]);
      if (!value || *value > kLargest)
        fail(fmt::format("field {} is \"{}\", not a number within reason", position,
                         words[position - 1].substr(0, 40)));
      return value.value_or(0);
    };
    const LoggedJob job{field(2), field(4), std::max(field(9), field(4)),
                        std::llround(field(5) > 0 ? field(5) : field(8))};
    if (job.submitted >= 0 && job.seconds > 0 && job.processors > 0) log.jobs.push_back(job);
  });
  if (log.jobs.empty())
    throw InputError(fmt::format("{}: it holds no job that ran. Give a log in the Standard Workload Format.",
                                 source.name()));
  std::ranges::stable_sort(log.jobs, {}, &LoggedJob::submitted);
  return log;
}

}  // namespace evenkeel::formats
