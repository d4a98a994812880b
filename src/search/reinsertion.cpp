#include "search/reinsertion.h"

#include <numeric>

namespace evenkeel::search {

bool Reinsertion::improve_around(Bin focus, BinRange range, std::size_t others, std::size_t each,
                                 std::int64_t max_moves) {
  picked_bins_.assign(1, focus);
  const auto pick = [&](Bin bin) {
    if (range.contains(bin) && std::ranges::count(picked_bins_, bin) == 0) picked_bins_.push_back(bin);
  };
  // With the origin of one of its items among the bins, a move can be taken back.
  if (!placement_.items_in(focus).empty())
    pick(placement_.spec(search_.random.pick(placement_.items_in(focus))).origin);
  for (std::size_t draw = 0; draw < 2 * others && picked_bins_.size() <= others; ++draw) {
    pick(range.first + search_.random.below(range.size()));
  }
  picked_items_.clear();
  for (const Bin bin : picked_bins_) {
    contents_ = placement_.items_in(bin);
    search_.random.sample(contents_, each);
    picked_items_.insert(picked_items_.end(), contents_.begin(), contents_.end());
  }
  return improve(picked_items_, picked_bins_, max_moves, 2 * std::ssize(picked_items_));
}

bool Reinsertion::improve(const std::vector<Item>& items, const std::vector<Bin>& bins,
                          std::int64_t max_moves, std::int64_t dead_ends) {
  items_ = items;
  bins_ = bins;
  max_moves_ = max_moves;
  dead_ends_ = dead_ends;
  best_.clear();
  best_cost_ = placement_.cost();
  order_.resize(items.size());
  std::iota(order_.begin(), order_.end(), 0);
  deltas_.resize(items.size() * bins.size());

  const Placement::Mark mark = placement_.mark();
  for (const Item item : items_) placement_.lift(item);
  search_.spend(kWorkPerStep * (1 + 2 * std::ssize(items_)));
  for (std::size_t column = 0; column < bins_.size(); ++column) refresh_column(column, 0);
  descend(0);
  placement_.rollback(mark);
  placement_.apply(best_);
  return !best_.empty();
}

void Reinsertion::refresh_column(std::size_t column, std::size_t placed) {
  const Bin bin = bins_[column];
  for (const std::size_t row : std::span(order_).subspan(placed)) {
    const Item item = items_[row];
    const bool possible = placement_.permits(item, bin) && placement_.fits(item, bin);
    delta(row, column) = possible ? placement_.loads().delta(bin, placement_.demand(item), 1) +
                                        placement_.move_penalty_in(item, bin)
                                  : kBlocked;
  }
  search_.spend(static_cast<Work>((order_.size() - placed) * (8 + 3 * placement_.problem().dimensions)));
}

std::optional<Cost> Reinsertion::choose_next(std::size_t placed) {
  // Load costs are convex, so items placed together cost at least the sum of what each costs alone.
  Cost floor = placement_.cost();
  floor.new_violations = 0;
  std::size_t hardest = placed;
  std::pair<std::int64_t, std::int64_t> most{-kBlocked, 0};
  for (std::size_t at = placed; at < order_.size(); ++at) {
    std::int64_t least = kBlocked;
    std::int64_t second = kBlocked;
    for (std::size_t column = 0; column < bins_.size(); ++column) {
      const std::int64_t cost = delta(order_[at], column);
      second = std::min(second, std::max(least, cost));
      least = std::min(least, cost);
    }
    if (is_blocked(least)) return std::nullopt;
    floor.load += least;
    if (const std::pair regret{second - least, least}; regret > most) {
      most = regret;
      hardest = at;
    }
  }
  search_.spend(static_cast<Work>(2 * (order_.size() - placed) * bins_.size()));
  std::swap(order_[placed], order_[hardest]);
  return floor;
}

void Reinsertion::descend(std::size_t placed) {
  if (placed == order_.size()) {
    const Cost cost = placement_.cost();
    if (!placement_.better(cost, best_cost_) || cost.moves > max_moves_ || !search_.acceptable()) {
      --dead_ends_;
      return;
    }
    best_cost_ = cost;
    best_.clear();
    for (const Item item : items_) best_.push_back({item, placement_.bin_of(item)});
    return;
  }
  const auto floor = choose_next(placed);
  if (!floor || floor->moves > max_moves_ || !placement_.better(*floor, best_cost_)) {
    --dead_ends_;
    return;
  }
  const std::size_t row = order_[placed];
  const Item item = items_[row];
  const bool moves_first = placement_.loads().targets().moves_first;
  const std::size_t first = choices_.size();
  for (std::size_t column = 0; column < bins_.size(); ++column) {
    if (is_blocked(delta(row, column))) continue;
    const bool home = bins_[column] == placement_.spec(item).origin;
    choices_.emplace_back(home && moves_first ? -kBlocked : 2 * delta(row, column) + (home ? 0 : 1), column);
  }
  std::sort(choices_.begin() + static_cast<std::ptrdiff_t>(first), choices_.end());
  for (std::size_t at = first; at < choices_.size() && dead_ends_ > 0; ++at) {
    const std::size_t column = choices_[at].second;
    if (!placement_.admits(item, bins_[column])) continue;
    const Placement::Mark mark = placement_.mark();
    search_.spend(2 * kWorkPerStep);
    placement_.move(item, bins_[column]);
    refresh_column(column, placed + 1);
    descend(placed + 1);
    placement_.rollback(mark);
    if (dead_ends_ > 0) refresh_column(column, placed + 1);
  }
  choices_.resize(first);
}

}  // namespace evenkeel::search
