#include "check/arrival.h"

#include <fmt/core.h>

#include <utility>

#include "check/checker.h"

namespace evenkeel::check {

std::optional<Objection> objection_to_arrival(Cluster cluster, const std::string& successor,
                                              const Step& move) {
  using enum Offence;
  const auto id = cluster.find_workload(successor);
  const auto from = cluster.find_node(move.from);
  const auto to = cluster.find_node(move.node);
  if (!id || !from || !to)
    return Objection{fmt::format("{} or a node of its move has gone", successor), true};
  // The checker knows only moves, so it starts where its predecessor was.
  cluster.workloads[*id].node = from;
  amend(cluster, {*id}, [](Profile& profile) {
    profile.protections.clear();
    profile.budgets.clear();
  });
  const Policy policy;
  const Plan plan{.actions = {{.wave = 1, .workload = *id, .from = *from, .node = *to}}};
  for (Violation& found : check_wave(PlanningContext(cluster, policy), plan)) {
    if (found.offence == kClosed || found.offence == kFilter || found.offence == kCapacity ||
        found.offence == kRule)
      return Objection{std::move(found.message), found.offence == kRule};
  }
  return std::nullopt;
}

}  // namespace evenkeel::check
