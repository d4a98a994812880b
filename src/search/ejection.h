#pragma once

#include <vector>

#include "search/search.h"

/// Ejection chains: an item that fits nowhere is put into a bin all the same, and the items in its way are
/// pushed on to other bins.
namespace evenkeel::search {

/// Finds a bin for an item, if need be by pushing others out in a chain.
class Ejection {
 public:
  Ejection(Search& search, BinRange bins) : search_(search), placement_(search.placement), bins_(bins) {}

  /// Returns the best other bin that takes `item`, or kNoBin. Bins are tried in order of load cost. Only
  /// those whose change to `new_violations`, `unmet` and `load` is at most `bar`'s qualify, and only the
  /// first `breadth` of them are compared.
  [[nodiscard]] Bin best_bin(Item item, std::size_t breadth, const Cost& bar = {.load = kUnlimited}) {
    return best_bin_among(bins_, item, breadth, bar);
  }
  /// Looks only at some of the bins, which takes less time.
  [[nodiscard]] Bin best_bin_among(BinRange bins, Item item, std::size_t breadth, const Cost& bar);

  /// Returns up to `count` bins that could take `item` once others have left, the least overfull first.
  [[nodiscard]] std::vector<Bin> nearest_bins(Item item, std::size_t count);

  /// Puts `item` in `bin` and moves out whatever is in its way. Those may push out others in turn,
  /// `depth` more times. On failure the caller must roll back.
  [[nodiscard]] bool force(Item item, Bin bin, int depth);

  /// Keeps pushed items out of `bin`. Naming the forced item's source rules out cycles.
  void avoid(Bin bin) { avoided_ = bin; }

  /// Moves residents of `bin` away for as long as that lowers the cost, but never `keep`.
  void shed(Bin bin, Item keep);

 private:
  [[nodiscard]] bool force_locked(Item item, Bin bin, int depth);
  [[nodiscard]] bool push_one_out(Item arrival, Bin bin, int depth);
  [[nodiscard]] bool force_elsewhere(Item item, int depth);
  /// Returns how much of the overflow that `arrival` causes would leave with `resident`, in thousandths
  /// summed over the dimensions.
  [[nodiscard]] std::int64_t relief(Item arrival, Item resident, Bin bin) const;
  [[nodiscard]] bool overfull(Item arrival, Bin bin) const;
  /// Returns whether the present scan has already met an empty bin of this kind, which stands for them all.
  [[nodiscard]] bool repeats_an_empty_bin(Bin bin);
  /// Returns whether `bin` is avoided or is being cleared. Nothing enters such a bin, or the clearing might
  /// never end.
  [[nodiscard]] bool is_barred(Bin bin) const;
  [[nodiscard]] bool is_locked(Item item) const;

  Search& search_;
  Placement& placement_;
  BinRange bins_;
  Bin avoided_ = kNoBin;
  /// Nothing may push out these items, which are being forced in.
  std::vector<Item> locked_;
  std::vector<std::int64_t> deltas_;
  std::vector<std::pair<std::int64_t, Bin>> heap_;
  std::vector<std::pair<std::int64_t, Item>> residents_;
  Cost best_delta_;
  /// Holds, for each kind of bin, the number of the last scan that met an empty one.
  std::vector<std::uint64_t> last_listing_ = std::vector<std::uint64_t>(placement_.problem().bins);
  std::uint64_t listing_ = 0;
};

}  // namespace evenkeel::search
