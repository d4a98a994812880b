#pragma once

#include <optional>
#include <vector>

#include "search/packing/layout.h"
#include "search/search.h"

/// Simulated annealing on a layout's count of moves. Bins may be overfilled at a price, which rises for as
/// long as a bin stays so. A trial costs the same however many bins there are.
namespace evenkeel::search {

/// Says what a bin may be overfilled for. Each reason includes those before it.
enum class Overfilling : std::uint8_t { kNever, kToSaveMoves, kToPlace };

/// One stretch of annealing. Temperatures are in moves.
struct Schedule {
  Work work = 0;
  double hot = 0;
  double cold = 0;
  Overfilling overfilling = Overfilling::kToSaveMoves;
};

class Reshuffle {
 public:
  /// No trial takes the layout past `max_moves`. One typical item too many costs at least `base_price` moves.
  /// While this lives, the layout must change only through it, except for the opening of bins.
  Reshuffle(Search& search, Layout& layout, std::int64_t max_moves, double base_price);

  /// Places as many items as it can, and then makes as few moves as it can. It ends early once a legal layout
  /// has every item placed with `enough` moves.
  void anneal(const Schedule& schedule, std::int64_t enough);
  /// Works on the overfull bins until there is none, and returns whether it got there.
  bool settle(Work work);
  /// Goes back to the best legal layout so far. Returns false if there was none.
  bool restore_best();

  [[nodiscard]] const std::vector<Bin>& overfull() const { return overfull_[0]; }
  /// Returns what the bin's overload costs, in moves.
  [[nodiscard]] double penalty(Bin bin) const { return penalties_[bin]; }

 private:
  struct Link {
    Item item;
    Bin from;
    Bin to;
  };

  [[nodiscard]] std::uint32_t draw(std::size_t bound);
  [[nodiscard]] std::uint32_t draw_from(const std::vector<std::uint32_t>& values) {
    return values[draw(values.size())];
  }
  /// Returns a number from the exponential distribution of mean one, roughly.
  [[nodiscard]] double draw_exponential();
  [[nodiscard]] Item draw_item(bool settling);
  [[nodiscard]] Bin draw_bin(Item item);

  void run_sweep(double temperature, Overfilling overfilling, bool settling);
  /// Moves the item, pushes out what is in its way, and brings others back to the room that it left. Keeps
  /// that chain if it costs at most `allowance`.
  void try_chain(Item item, double allowance, Overfilling overfilling);
  /// Returns false if the chain has passed `most_moves`.
  [[nodiscard]] bool push_out(Bin bin, Bin vacated, std::int64_t most_moves);
  [[nodiscard]] Bin find_room(Item item, Bin vacated);
  void refill(Bin bin);
  void link(Item item, Bin to);
  [[nodiscard]] bool is_linked(Item item) const;
  [[nodiscard]] bool is_overfull(Bin bin) const;
  [[nodiscard]] double penalty_now(Bin bin) const;
  [[nodiscard]] double change_in_penalties();
  void keep_chain();
  void update(Bin bin);
  void adjust_prices();
  void note_if_best();
  [[nodiscard]] std::pair<std::size_t, std::int64_t> score() const {
    return {layout_.items_in(layout_.nowhere()).size(), layout_.moves()};
  }

  Search& search_;
  Layout& layout_;
  std::int64_t max_moves_;
  double base_price_;
  std::size_t dimensions_;
  std::uint64_t random_state_;
  /// Holds what one typical item too many costs, by bin and then by dimension.
  std::vector<double> prices_;
  std::vector<double> per_unit_;
  std::vector<double> penalties_;
  Lists overfull_;
  /// Lists the bins whose prices are above the base.
  Lists dear_;
  /// Multiplies every penalty.
  double pressure_ = 1;

  std::vector<Link> chain_;
  std::vector<Bin> touched_;
  std::vector<Move> moves_;

  std::optional<std::pair<std::size_t, std::int64_t>> best_score_;
  std::vector<Bin> best_bins_;
  /// Lists the items that may have moved since the best layout.
  Lists changed_;
};

/// Sends the items that verify() could not order back to their bins in `start`, and holds them there in the
/// next layout. Returns false if that changes nothing.
bool hold_stranded(Search& search, const Shapes& shapes, std::span<const Bin> start,
                   std::vector<Freedom>& freedom);

}  // namespace evenkeel::search
