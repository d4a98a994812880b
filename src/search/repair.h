#pragma once

#include <vector>

#include "search/band.h"
#include "search/exchange.h"

/// The search for a placement in which every bin meets its targets. Balancing, packing and relieving a node
/// all come down to this, with different targets.
namespace evenkeel::search {

struct RepairGoal {
  BinRange bins;
  std::int64_t max_moves = kUnlimited;
  /// The search gives up after this much work without getting nearer.
  Work patience = 0;
  /// If this is set, the targets come from this band, and the search may slide it.
  const Band* band = nullptr;
  /// If this is set, a swap is tried only where no single move helps, and moved items are never shuffled.
  bool frugal = true;
  /// If this is set, it runs on each placement that is on target, before that is judged acceptable or not.
  std::function<void()> tidy;
};

/// Brings every bin on target within a budget of moves.
///
/// It descends on the weighted distances, and where it is stuck it raises the weights of the targets
/// that are missed. With no move to spare it also takes one back, so that another can replace it.
class Repair {
 public:
  explicit Repair(Search& search) : search_(search), placement_(search.placement), exchange_(search) {}

  /// Returns true with the placement on target and acceptable. After false the placement is wherever the
  /// search stopped, and the caller must roll back.
  [[nodiscard]] bool run(const RepairGoal& goal);

  /// Takes back moves for as long as run() can make up for them, down to `bound` moves. The placement must
  /// start on target, and ends so.
  void shorten(RepairGoal goal, std::int64_t bound, Work work);

 private:
  [[nodiscard]] bool search_until_on_target();
  void list_missed();
  [[nodiscard]] Change best_change(Bin bin);
  void escape(Bin bin);
  /// Sends back the moved item whose return costs least. Returns false if none can go back.
  bool take_back_a_move();
  /// Swaps items that move anyway and fit either way, which gathers the spare room differently.
  void shuffle();
  /// Tries one random move out of `bin`. Raising weights cannot break a tie between two bins that are alike.
  void redirect_at_random(Bin bin);
  /// Sends back about half of the items for which no order of moves was found. Returns whether any went.
  bool disturb_stranded();
  /// Makes a move if it is legal, whatever it does to the load cost.
  bool try_move(Move move);
  void forbid_return(Item item);
  [[nodiscard]] bool is_tabu(Move move) const;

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
  std::int64_t iteration_ = 0;
  bool stuck_before_ = false;
};

}  // namespace evenkeel::search
