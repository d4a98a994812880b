#pragma once

#include <vector>

#include "model/failures.h"
#include "planner/problem/problem_mapping.h"
#include "search/search.h"

/// The N+1 check, for any set of nodes that may fail together: would their work fit on the others?
/// `--survive` plans for that, and `status` reports it.
namespace evenkeel::planner {

class GroupTerm;

/// Simulates each of failures_of() in turn.
class Survival {
 public:
  /// Which nodes may take the work.
  enum class Room : std::uint8_t {
    kAnyNode,
    /// The nodes that a packing leaves empty are meant to be given up.
    kNodesInUse,
  };
  /// The room that `--survive` may count on under the policy's goal.
  [[nodiscard]] static Room room_for(const PlanningContext& context) {
    const bool packs = context.goal() == Goal::kPack && context.policy().survive != Survive::kNone;
    return packs ? Room::kNodesInUse : Room::kAnyNode;
  }

  explicit Survival(const ProblemMapping& mapping, Room room = Room::kAnyNode);

  struct Loss {
    /// A position in failures().
    std::size_t failure = 0;
    Item item = 0;
  };
  struct Losses {
    std::vector<Loss> list;
    std::int64_t items = 0;
  };

  [[nodiscard]] const std::vector<Failure>& failures() const { return failures_; }
  /// Places each failure's work greedily, largest first, under the hard rules and up to capacity. Leaves the
  /// placement as it was, adds its effort to `work`, and stops once more than `enough` items are lost.
  [[nodiscard]] Losses losses(search::Placement& placement, search::Work& work,
                              std::int64_t enough = search::kUnlimited) const;
  /// The filters that a node must pass to take the item after this failure.
  [[nodiscard]] std::vector<FilterId> filters_after(const Failure& failure, Item item) const;

 private:
  [[nodiscard]] std::vector<bool> usable_bins(const search::Placement& placement) const;
  [[nodiscard]] std::vector<Item> stranded_by(const Failure& failure,
                                              const search::Placement& placement) const;
  /// Moves a lifted item to the first usable bin that takes it, if there is one.
  void restart(search::Placement& placement, Item item, const Failure& failure,
               const std::vector<bool>& usable, const std::vector<const GroupTerm*>& terms,
               search::Work& work) const;
  [[nodiscard]] bool has_room(const search::Placement& placement, Item item, Bin bin) const;

  struct Traits {
    bool occupies = false;
    bool needs_room = false;
    /// A member has a Failover, so the item's own mask does not say where it may start.
    bool has_failover = false;
    bool heeds_rules = false;
  };

  const ProblemMapping* mapping_;
  Room room_;
  std::vector<Failure> failures_;
  std::vector<Traits> traits_;
  /// How many nodes each filter allows. It is filled only if some workload has ranks.
  Table<FilterId, std::int64_t> sizes_;
  /// Lists each bin's protected work. No plan moves it, but a failure does.
  std::vector<std::vector<Item>> fixed_;
};

}  // namespace evenkeel::planner
