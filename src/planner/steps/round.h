#pragma once

#include <optional>
#include <vector>

#include "planner/problem/problem_mapping.h"
#include "search/band.h"
#include "search/search.h"

namespace evenkeel::planner {

/// The goal for whose sake a workload moves.
enum class Motive : std::uint8_t { kNone, kDrain, kMend, kRoom, kSurvive, kRelieve, kBalance, kPack };

/// One search under ranked goals. Each step works on what the steps before it left, may redirect
/// their moves, and gives up nothing that they won.
class Round {
 public:
  Round(const PlanningContext& context, const Positions& start, std::size_t thread_count,
        search::Signals& signals);

  void run();

  [[nodiscard]] const Policy& policy() const { return mapping.context().policy(); }
  [[nodiscard]] search::Placement& placement() { return search.placement; }
  /// `work` at the policy's effort.
  [[nodiscard]] search::Work scaled(search::Work work) const { return work / 100 * policy().effort; }
  [[nodiscard]] std::int64_t items_in(BinRange bins) const;

  ProblemMapping mapping;
  search::Search search;
  std::size_t threads;

  /// The moves that `--max-moves` does not count.
  std::int64_t drain_moves = 0;
  std::int64_t max_moves = search::kUnlimited;
  /// By item.
  std::vector<Motive> motives;
  bool over_budget = false;
  /// The last step stopped short of its goal.
  bool open_ended = false;
  /// A fresh round on the result might make more moves.
  bool may_go_further = false;
  /// No plan that reaches the last step's goal has fewer moves.
  std::int64_t fewest_moves = 0;
  /// The bounds of a packing hold however far it got.
  bool packed = false;
  std::optional<std::int64_t> fewest_nodes;
};

/// The steps, from the highest goal down. A new one is a file and a line in Round::run().
void drain_nodes(Round& round);
void mend_rules(Round& round);
void make_room(Round& round);
void keep_survivable(Round& round);
void relieve_node(Round& round);
void balance_load(Round& round);
void pack_nodes(Round& round);
/// The steps above each settle their own goal first. On a small cluster this finds the plans in which
/// one move serves several.
void try_every_short_plan(Round& round);

/// Whether the band holds, or its bins are too idle to balance.
[[nodiscard]] bool is_even(const Round& round, const search::Band& band);
/// By bin: whether it stays in use whatever the plan does.
[[nodiscard]] std::vector<bool> pinned_bins(const ProblemMapping& mapping);

/// A placement at the layout's start, under the ceilings that every move must keep.
[[nodiscard]] search::Placement starting_placement(const ProblemMapping& mapping);

}  // namespace evenkeel::planner
