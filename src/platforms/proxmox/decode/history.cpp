#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "platforms/proxmox/decode.h"

namespace evenkeel::proxmox {
namespace {

/// A mean of fewer points than this says no more than the present figure does.
constexpr std::size_t kFewestPoints = 3;
constexpr std::size_t kPeakPoints = 6;

/// Returns the values of `key` from `since` on. A gap in the history is a row without the key, and is
/// skipped like a negative value.
std::vector<double> series(io::Json rows, std::string_view key, std::int64_t since) {
  std::vector<double> values;
  for (const io::Json row : rows.elements()) {
    if (row[key].present() && row[key].number() >= 0 && row["time"].integer() >= since) {
      values.push_back(std::min(row[key].number(), static_cast<double>(kLargestAmount)));
    }
  }
  return values;
}

double mean(const std::vector<double>& values) {
  return values.empty() ? 0 : std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

}  // namespace

Trend decode_history(io::Json rows, std::int64_t since) {
  Trend trend;
  if (const auto cpu = series(rows, "cpu", since); cpu.size() >= kFewestPoints)
    trend.cpu = std::min(1.0, mean(cpu));
  if (const auto cache = series(rows, "arcsize", 0); !cache.empty())
    trend.zfs_cache = std::llround(cache.back());
  if (const auto memory = series(rows, "memused", since); memory.size() >= kFewestPoints)
    trend.memory =
        std::llround(mean(memory) - mean(series(rows, "arcsize", since))) + trend.zfs_cache.value_or(0);
  if (series(rows, "pressurecpusome", 0).empty()) return trend;
  Pressures& pressures = trend.pressures.emplace();
  for (std::size_t at = 0; at < kPressures.size(); ++at) {
    const auto some = series(rows, fmt::format("pressure{}some", kPressures.at(at)), since);
    auto full = series(rows, fmt::format("pressure{}full", kPressures.at(at)), since);
    // A node has no figure for full CPU stalls.
    if (full.empty()) full = some;
    pressures.at(at) = {mean(some), mean(full)};
    for (std::size_t back = 1; back <= std::min(kPeakPoints, full.size()); ++back) {
      pressures.at(at).peak = std::max(pressures.at(at).peak, full[full.size() - back]);
    }
  }
  return trend;
}

}  // namespace evenkeel::proxmox
