#pragma once

#include <functional>
#include <vector>

#include "search/lp/knapsack.h"

/// The cheapest fleet of bins for a set of items, as Gilmore and Gomory's linear programme. A pattern is one
/// way to fill one kind of bin, and the programme chooses how often to use each. It counts items by shape and
/// bins by kind, and knows nothing of a placement. Its time grows with the cube of their sum.
namespace evenkeel::search {

struct ItemShape {
  std::vector<Amount> demand;
  std::int64_t count = 0;
};

struct BinKind {
  std::vector<Amount> room;
  /// At most this many bins of the kind exist.
  std::int64_t count = 0;
  /// Each bin in use costs this much, which may be zero.
  double cost = 1;
  /// Says, by shape, which items may enter.
  std::vector<bool> takes;
};

struct FleetProblem {
  std::vector<ItemShape> shapes;
  std::vector<BinKind> kinds;
  /// A kind with too many patterns to search may hold fractions of items. Only its volume bounds such a kind
  /// anyway, so this gives a higher bound sooner. Without it, every pattern is whole.
  bool may_cut = false;
  /// Without this, it ends once good patterns are hard to find. Proving that there are none takes most of the
  /// work.
  bool needs_best_bound = true;
};

struct Pattern {
  std::size_t kind = 0;
  /// Lists shapes and their counts. A place may stay empty, or go to an item that is no larger and that all
  /// the same kinds take.
  Filling places;
  /// The programme uses this many such bins, which need not be a whole number.
  double bins = 0;
};

struct Fleet {
  /// No fleet that holds every item costs less. This holds however early the work ran out.
  double bound = 0;
  /// These patterns are the cheapest mix that was found, and cost `cost`. They leave out the items that
  /// demand nothing, and those for which no room was found at four times the cost of the dearest kind that
  /// may be needed.
  std::vector<Pattern> patterns;
  double cost = 0;
  /// Holds what one more item of each shape would cost.
  std::vector<double> prices;
  /// Holds, for each kind, at most how much the items of one bin are worth at those prices.
  std::vector<double> worth;
  Work work = 0;
};

/// Solves the programme by column generation. It returns what it has once `limit` is spent or `stopped` says
/// so.
[[nodiscard]] Fleet cheapest_fleet(const FleetProblem& problem, Work limit,
                                   const std::function<bool()>& stopped);

}  // namespace evenkeel::search
