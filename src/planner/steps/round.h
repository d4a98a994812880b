#pragma once

#include <optional>
#include <vector>

#include "planner/problem/problem_mapping.h"
#include "search/band.h"
#include "search/search.h"

/// The planner's sequence of steps: drain, mend, make room, survive, and then relieve, balance or pack. Each
/// step sets the targets for its own goal and runs the search strategies that suit it.
namespace evenkeel::planner {

/// The goal for whose sake a workload moves.
enum class Motive : std::uint8_t { kNone, kDrain, kMend, kRoom, kSurvive, kRelieve, kBalance, kPack };

/// One pass through the steps, on one placement. Each step works on what the steps before it left, may
/// redirect their moves, and gives up nothing that they won.
class Round {
 public:
  Round(const PlanningContext& context, const Positions& start, std::size_t thread_count,
        search::Signals& signals);

  void run();

  [[nodiscard]] const Policy& policy() const { return mapping.context().policy(); }
  [[nodiscard]] search::Placement& placement() { return search.placement; }
  /// Scales `work` by the policy's effort.
  [[nodiscard]] search::Work scaled(search::Work work) const { return work / 100 * policy().effort; }
  [[nodiscard]] std::int64_t items_in(BinRange bins) const;

  ProblemMapping mapping;
  search::Search search;
  std::size_t threads;

  /// Counts the moves that drain nodes, which `--max-moves` does not limit.
  std::int64_t drain_moves = 0;
  std::int64_t max_moves = search::kUnlimited;
  /// Records, for each item, the goal for which it moves.
  std::vector<Motive> motives;
  /// The limit on moves kept a step from its goal.
  bool over_budget = false;
  /// The last step stopped short of its goal.
  bool open_ended = false;
  /// A fresh round on the result might make more moves.
  bool may_go_further = false;
  /// No plan that reaches the last step's goal has fewer moves.
  std::int64_t fewest_moves = 0;
  /// The round packed nodes. The bounds of a packing hold however far it got.
  bool packed = false;
  std::optional<std::int64_t> fewest_nodes;
};

/// These are the steps, from the highest goal down. Each does nothing unless the policy asks for its goal. A
/// new step needs a file and a line in Round::run().
void drain_nodes(Round& round);
void mend_rules(Round& round);
void make_room(Round& round);
void keep_survivable(Round& round);
void relieve_node(Round& round);
void balance_load(Round& round);
void pack_nodes(Round& round);
/// Tries every short plan on a small cluster. The steps above each settle their own goal first, and so can
/// miss a plan in which one move serves several goals.
void try_every_short_plan(Round& round);

/// Returns whether the band holds, or its bins are too idle to balance.
[[nodiscard]] bool is_even(const Round& round, const search::Band& band);
/// Marks each bin that stays in use whatever the plan does.
[[nodiscard]] std::vector<bool> pinned_bins(const ProblemMapping& mapping);
/// Returns each bin's price, or nothing if they all cost the same. A node without a price counts as the
/// dearest.
[[nodiscard]] std::vector<std::int64_t> bin_prices(const ProblemMapping& mapping);
/// Marks each bin in which nothing runs, but which holds room for waiting work.
[[nodiscard]] std::vector<bool> awaited_bins(const ProblemMapping& mapping,
                                             const search::Placement& placement);

/// Returns a placement with every item at its origin, and with `--max-load` as the ceiling.
[[nodiscard]] search::Placement starting_placement(const ProblemMapping& mapping);

}  // namespace evenkeel::planner
