#pragma once

#include <vector>

#include "search/ejection.h"
#include "search/packing/packing.h"
#include "search/packing/shapes.h"
#include "search/repair.h"

/// Empties one bin at a time: it overfills the others with the bin's items, and repairs. A bin that is not in
/// use is shut.
namespace evenkeel::search {

/// A repair that needs more work than this seldom succeeds.
inline constexpr Work kQuickPatience = 300'000;

class Emptier {
 public:
  Emptier(Search& search, const PackGoal& goal);

  /// Whether the problem has too many items for a patient repair to help.
  [[nodiscard]] bool is_large() const { return is_large_; }
  /// Whether the limit on moves has kept a bin from being tried.
  [[nodiscard]] bool met_budget() const { return met_budget_; }

  void shut_empty_bins();
  /// Goes back to an earlier placement, and shuts exactly the bins that are empty there.
  void rollback(Placement::Mark mark);
  [[nodiscard]] std::size_t in_use() const;
  [[nodiscard]] std::int64_t moves_to_empty(Bin bin) const;
  /// Adds up the limits of `bin` over the dimensions, each as a share of that of the first open bin.
  [[nodiscard]] Share size_of(Bin bin) const;
  /// Lists the bins that could be emptied, the emptiest first. With `by_moves`, those that need the fewest
  /// moves come first.
  [[nodiscard]] std::vector<Bin> victims(bool by_moves) const;
  /// Returns whether the other bins in use have room, in sum, for the victim's items.
  [[nodiscard]] bool others_have_room(Bin victim) const;

  /// Puts an empty bin into use, and brings back what began there.
  void reopen(Bin bin);
  /// Changes no item's place if it fails. Either way it may shut bins that were open but empty.
  bool try_to_empty(Bin victim, Work patience, bool frugal);
  /// Takes back moves for as long as the bins in use hold the items without them.
  void shorten(std::int64_t bound, Work patience, Work work);

 private:
  /// Adds up `amount(dimension)` over the dimensions, each as a share of the limit of `bin`.
  template <typename AmountIn>
  [[nodiscard]] Share bulk(Bin bin, AmountIn amount) const {
    Share sum = 0;
    for (std::size_t d = 0; d < placement_.problem().dimensions; ++d)
      sum += share_in(amount(d), std::max<Amount>(1, limit_of(placement_, d, bin)));
    return sum;
  }
  bool scatter(Bin victim);

  Search& search_;
  Placement& placement_;
  const PackGoal& goal_;
  Ejection ejection_;
  Repair repair_;
  bool is_large_ = false;
  bool met_budget_ = false;
};

}  // namespace evenkeel::search
