#include "formats/usage_trace.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "io/lines.h"
#include "io/os/files.h"

namespace evenkeel::formats {
namespace {

constexpr double kHighestPercent = 1e6;

UsageSeries read_series(const std::string& folder, const std::string& path) {
  UsageSeries series{std::filesystem::path(path).lexically_relative(folder).string()};
  io::ByteSource source = io::ByteSource::open(path);
  io::read_lines(source, [&](std::string_view line, std::size_t number) {
    const std::vector<std::string> words = words_in(line.substr(0, line.find('#')), " \t\r%");
    if (words.empty()) return;
    const double percent = parse_number<double>(words.front()).value_or(-1);
    const bool in_range = percent >= 0 && percent <= kHighestPercent;
    if (words.size() > 1 || !in_range) {
      throw InputError(
          fmt::format("{}:{}: this is no percentage. Give one number on each line.", path, number));
    }
    series.percent.push_back(percent);
  });
  return series;
}

}  // namespace

std::vector<UsageSeries> read_usage_trace(const std::string& folder) {
  std::vector<UsageSeries> all;
  for (const std::string& path : io::files_in(folder)) {
    const std::size_t samples = all.emplace_back(read_series(folder, path)).percent.size();
    if (samples == 0 || samples != all.front().percent.size()) {
      throw InputError(
          fmt::format("{}: it has {}, and {} has {}. Give each workload the same number, and at least one.",
                      path, count_of(static_cast<std::int64_t>(samples), "sample"), all.front().name,
                      all.front().percent.size()));
    }
  }
  if (all.empty())
    throw InputError(folder + ": this folder is empty. Give one with a file for each workload.");
  return all;
}

}  // namespace evenkeel::formats
