#pragma once

#include <vector>

#include "search/band.h"
#include "search/exchange.h"

namespace evenkeel::search {

struct RepairGoal {
  BinRange bins;
  std::int64_t max_moves = kUnlimited;
  /// How long to go on without getting any nearer.
  Work patience = 0;
  /// If set, the targets are this band and may slide.
  const Band* band = nullptr;
  /// Spends a second move on a swap only where no single move helps, and never shuffles.
  bool frugal = true;
  /// Runs on a placement that is on target, before it is judged.
  std::function<void()> tidy;
};

/// Brings every bin on target within a budget of moves.
///
/// It descends on the weighted distances, and where it is stuck it raises the weights of the targets
/// that are missed. With no move to spare it also takes one back, so that another can replace it.
class Repair {
 public:
  explicit Repair(Search& search) : search_(search), placement_(search.placement), exchange_(search) {}

  /// On success the placement is acceptable. On failure it is left wherever the search was.
  [[nodiscard]] bool run(const RepairGoal& goal);

  /// Takes back moves for as long as run() can make up for them, down to `bound`. Starts and ends
  /// on target.
  void shorten(RepairGoal goal, std::int64_t bound, Work work);

 private:
  [[nodiscard]] bool search_until_on_target();
  void list_missed();
  [[nodiscard]] Change best_change(Bin bin);
  void escape(Bin bin);
  /// Sends home the moved item that is missed least.
  bool take_back_a_move();
  /// Swaps items that move anyway and fit either way, which gathers the spare room differently.
  void shuffle();
  /// Weights cannot break a tie between two bins that mirror each other.
  void redirect_at_random(Bin bin);
  bool disturb_stranded();
  /// Takes a step if it is legal, whatever it does to the load.
  bool try_step(Move step);
  void forbid_return(Item item);
  [[nodiscard]] bool is_tabu(Move step) const;

  struct Tabu {
    Item item;
    Bin bin;
    std::int64_t until;
  };

  Search& search_;
  Placement& placement_;
  Exchange exchange_;
  RepairGoal goal_;
  std::vector<Bin> missed_;
  std::vector<Tabu> tabu_;
  std::int64_t step_ = 0;
  bool stuck_before_ = false;
};

}  // namespace evenkeel::search
