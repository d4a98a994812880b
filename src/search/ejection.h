#pragma once

#include <vector>

#include "search/search.h"

namespace evenkeel::search {

/// Finds a bin for an item, if need be by pushing others out in a chain.
class Ejection {
 public:
  Ejection(Search& search, BinRange bins) : search_(search), placement_(search.placement), bins_(bins) {}

  /// The best move of an item to another bin that takes it, or kNoBin. It compares the first
  /// `breadth` bins by load whose change to harm, duty and load is at most `bar`'s.
  [[nodiscard]] Bin best_bin(Item item, std::size_t breadth, const Cost& bar = {.load = kUnlimited});

  /// The bins that could take `item` once others have left, least overfull first.
  [[nodiscard]] std::vector<Bin> nearest_bins(Item item, std::size_t count);

  /// Puts `item` in `bin` and moves out whatever is in its way. Those may push out others in turn,
  /// `depth` more times. On failure the caller must roll back.
  [[nodiscard]] bool force(Item item, Bin bin, int depth);

  /// No pushed item goes to this bin. Naming the forced item's source rules out cycles.
  void avoid(Bin bin) { avoided_ = bin; }

  /// Moves residents of `bin` away for as long as that lowers the cost, but never `keep`.
  void shed(Bin bin, Item keep);

 private:
  [[nodiscard]] bool force_locked(Item item, Bin bin, int depth);
  [[nodiscard]] bool push_one_out(Item arrival, Bin bin, int depth);
  [[nodiscard]] bool force_elsewhere(Item item, int depth);
  /// How much of the overflow that `arrival` causes would go with `resident`, in thousandths.
  [[nodiscard]] std::int64_t relief(Item arrival, Item resident, Bin bin) const;
  [[nodiscard]] bool overfull(Item arrival, Bin bin) const;
  /// Whether the present listing has an empty bin of this kind already, which can stand for it.
  [[nodiscard]] bool repeats_an_empty_bin(Bin bin);
  /// Nothing enters a bin that is being cleared, or the clearing might never end.
  [[nodiscard]] bool is_barred(Bin bin) const;
  [[nodiscard]] bool is_locked(Item item) const;

  Search& search_;
  Placement& placement_;
  BinRange bins_;
  Bin avoided_ = kNoBin;
  /// The items being forced in, which nothing may push out again.
  std::vector<Item> locked_;
  std::vector<std::int64_t> deltas_;
  std::vector<std::pair<std::int64_t, Bin>> heap_;
  std::vector<std::pair<std::int64_t, Item>> residents_;
  Cost best_delta_;
  /// By kind of bin.
  std::vector<std::uint64_t> last_listing_ = std::vector<std::uint64_t>(placement_.problem().bins);
  std::uint64_t listing_ = 0;
};

}  // namespace evenkeel::search
