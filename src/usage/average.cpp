#include "usage/average.h"

namespace evenkeel::usage {
namespace {

using ByName = std::map<std::string, Reading>;

void accumulate(ByName& sums, const ByName& sample) {
  std::erase_if(sums, [&](const auto& entry) { return !sample.contains(entry.first); });
  for (auto& [name, sum] : sums) sum = {sum[0] + sample.at(name)[0], sum[1] + sample.at(name)[1]};
}

void divide(ByName& sums, std::int64_t count) {
  for (auto& [name, sum] : sums) sum = {sum[0] / count, sum[1] / count};
}

}  // namespace

Readings average(UsageSource& source, std::int64_t samples, const std::function<void()>& pause) {
  Readings sums = source.read();
  for (std::int64_t taken = 1; taken < samples; ++taken) {
    pause();
    const Readings sample = source.read();
    accumulate(sums.nodes, sample.nodes);
    accumulate(sums.workloads, sample.workloads);
  }
  divide(sums.nodes, samples);
  divide(sums.workloads, samples);
  return sums;
}

}  // namespace evenkeel::usage
