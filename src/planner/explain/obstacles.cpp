#include "planner/explain/obstacles.h"

#include <fmt/core.h>

#include "model/words.h"

namespace evenkeel::planner {
namespace {

/// After this many diagnoses the rest are left to `evenkeel explain`, since each one tries every node.
constexpr std::size_t kMostDiagnoses = 200;

}  // namespace

void add_cause(Causes& causes, const std::string& cause, WorkloadId workload) {
  auto same = std::ranges::find(causes, cause, &Causes::value_type::first);
  if (same == causes.end()) same = causes.insert(same, {cause, {}});
  same->second.push_back(workload);
}

Causes Obstacles::of(const std::vector<WorkloadId>& workloads, const std::string& otherwise) {
  Causes causes;
  for (const WorkloadId id : workloads) {
    std::string cause = analysis_.hold_on(id);
    if (cause.empty()) cause = refusal_of(id);
    add_cause(causes, cause.empty() ? otherwise : cause, id);
  }
  // Causes that --allow would lift come first, because the reader can act on them.
  std::ranges::stable_sort(causes, std::greater{}, [](const auto& entry) {
    return std::pair(entry.first.find("--allow") != std::string::npos, entry.second.size());
  });
  return causes;
}

std::string Obstacles::refusal_of(WorkloadId id) {
  const search::ItemSpec& spec = analysis_.mapping().problem().items[analysis_.mapping().item(id)];
  const std::pair key{spec.kind, end_[id]};
  if (const auto known = refusals_.find(key); known != refusals_.end()) return known->second;
  if (refusals_.size() >= kMostDiagnoses) return "see evenkeel explain";
  const FitResult options = analysis_.options_for(id);
  return refusals_[key] = options.possible.empty()
                              ? "no other node takes it: " + describe(analysis_.mapping().cluster(), options)
                              : "";
}

std::string listed(const Cluster& cluster, const Causes& causes, Mentions& mentions) {
  constexpr std::size_t kMostCauses = 5;
  std::string text;
  for (const auto& [cause, workloads] : causes | std::views::take(kMostCauses)) {
    text += fmt::format(" {}: {}.", mention(cluster, workloads, mentions), cause);
  }
  if (causes.size() > kMostCauses) text += " evenkeel explain has the rest.";
  return text;
}

}  // namespace evenkeel::planner
