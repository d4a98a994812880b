#include "search/exchange.h"

#include <tuple>

namespace evenkeel::search {

Change Exchange::best_around(Bin bin, const Reach& reach) {
  reach_ = &reach;
  bin_ = bin;
  best_ = {};
  own_.clear();
  scanned_.clear();
  add_distinct(bin, reach.own_items, own_);
  for (const Item item : own_) try_leaving(item);

  const bool pulls = placement_.loads().floored();
  if (reach.other_items == 0 || (!pulls && !reach.swaps)) return best_;
  choose_others();
  tabulate(others_);
  thrifty_is_known_ = false;
  search_.spend(static_cast<Work>(others_.items.size() * (12 + 3 * others_.offers.size())));
  if (pulls) try_trading(kNoItem);
  if (reach.swaps) {
    for (const Item item : own_) try_trading(item);
  }
  return best_;
}

void Exchange::add_distinct(Bin bin, std::size_t most, std::vector<Item>& items) {
  const std::vector<Item>& contents = placement_.items_in(bin);
  if (contents.empty()) return;
  ++listing_;
  const std::size_t limit = items.size() + most;
  std::size_t at = search_.random.below(contents.size());
  for (std::size_t tried = 0; tried < contents.size() && items.size() < limit; ++tried) {
    at = at + 1 == contents.size() ? 0 : at + 1;
    const ItemSpec& spec = placement_.spec(contents[at]);
    if (spec.kind >= seen_.size()) seen_.resize(spec.kind + 1);
    const std::pair stamp{listing_, spec.origin};
    if (std::exchange(seen_[spec.kind], stamp) != stamp) items.push_back(contents[at]);
  }
}

bool Exchange::promising(std::int64_t load, std::int64_t moves, std::int64_t disruption) const {
  const Cost& best = best_.delta;
  return load < 0 && moves <= reach_->extra_moves &&
         std::tie(load, moves, disruption) < std::tie(best.load, best.moves, best.disruption);
}

void Exchange::consider(Change change) {
  for (const Move& move : change.moves()) {
    if (!placement_.permits(move.item, move.to)) return;
  }
  if (reach_->wanted && !reach_->wanted(change)) return;
  search_.spend(kWorkPerStep * static_cast<Work>(change.count));
  const auto rest = placement_.probe(change.moves());
  if (!rest || !rest->keeps_rules()) return;
  change.delta = change.delta + *rest;
  if (change.delta.load < 0 && (!best_.found() || change.delta < best_.delta)) best_ = change;
}

bool Exchange::twin_leaves_hope(Item item, std::int64_t relief) const {
  const auto twin = std::ranges::find_if(scanned_, [&](const auto& scan) {
    return std::ranges::equal(placement_.demand(scan.first), placement_.demand(item));
  });
  const ItemSpec& spec = placement_.spec(item);
  return twin == scanned_.end() || promising(twin->second + relief, spec.moves, spec.disruption);
}

void Exchange::try_leaving(Item item) {
  const Loads& loads = placement_.loads();
  const ItemSpec& spec = placement_.spec(item);
  const bool at_home = spec.origin == bin_;
  if (at_home && spec.moves > reach_->extra_moves) return;
  search_.spend(kWorkPerStep / 2);
  const std::int64_t move_penalty = placement_.move_penalty(item);
  const std::int64_t relief = loads.delta(bin_, placement_.demand(item), -1) + (at_home ? move_penalty : 0);
  const std::int64_t refund = at_home ? 0 : move_penalty;
  if (relief - refund >= 0 || (!loads.floored() && relief - refund > best_.delta.load)) return;

  const BinRange range = reach_->bins;
  const bool shares_scan = at_home && range.size() > kManyBins;
  if (shares_scan && !twin_leaves_hope(item, relief)) return;
  loads.scan(range, placement_.demand(item), deltas_);
  search_.spend(static_cast<Work>(range.size() * placement_.problem().dimensions));
  if (range.contains(spec.origin)) deltas_[spec.origin - range.first] -= refund;
  const std::int64_t least = lowest(deltas_.data(), deltas_.size());
  if (shares_scan) scanned_.emplace_back(item, least);
  if (least + relief > best_.delta.load) return;
  // A random start spreads ties over the bins.
  std::size_t at = search_.random.below(range.size());
  for (std::size_t tried = 0; tried < range.size(); ++tried) {
    at = at + 1 == range.size() ? 0 : at + 1;
    const std::int64_t load = deltas_[at] + relief;
    if (load > best_.delta.load) continue;
    const Bin to = range.first + static_cast<Bin>(at);
    if (to != bin_ && promising(load, placement_.moves_delta(item, to), at_home ? spec.disruption : 0)) {
      consider({.slots = {Move{item, to}}, .count = 1, .delta = {.load = load}});
    }
  }
}

void Exchange::choose_others() {
  others_.items.clear();
  const BinRange range = reach_->bins;
  const Loads& loads = placement_.loads();
  if (reach_->extra_moves < 1) {
    choose_moved_others();
    return;
  }
  partners_.clear();
  for (Bin bin = range.first; bin < range.last; ++bin) {
    if (bin != bin_ && !placement_.is_shut(bin)) partners_.push_back(bin);
  }
  search_.spend(std::ssize(partners_));
  // Where too little load costs too, the best partners are bins that are off target themselves, since one
  // move then helps two bins.
  constexpr int kDraws = 4;
  while (!partners_.empty() && others_.items.size() < reach_->other_items) {
    std::size_t chosen = search_.random.below(partners_.size());
    for (int draw = 1; draw < kDraws && loads.floored() && loads.cost(partners_[chosen]) == 0; ++draw) {
      chosen = search_.random.below(partners_.size());
    }
    add_distinct(partners_[chosen], reach_->own_items, others_.items);
    partners_[chosen] = partners_.back();
    partners_.pop_back();
  }
}

/// With no move to spare, a change must redirect an item that moves anyway, or send one home in
/// exchange for another.
void Exchange::choose_moved_others() {
  const BinRange range = reach_->bins;
  const std::vector<Item>& moved = placement_.moved();
  search_.spend(4 * std::ssize(moved));
  const std::size_t stride = moved.size() / reach_->other_items + 1;
  std::size_t skip = search_.random.below(stride);
  for (const Item item : moved) {
    const Bin at = placement_.bin_of(item);
    const bool sampled = skip == 0;
    skip = sampled ? stride - 1 : skip - 1;
    if ((sampled || placement_.spec(item).origin == bin_) && at != bin_ && range.contains(at)) {
      others_.items.push_back(item);
    }
  }
  partners_.clear();
  for (const Item item : own_) {
    const Bin origin = placement_.spec(item).origin;
    if (origin == bin_ || !range.contains(origin) || std::ranges::count(partners_, origin) > 0) continue;
    if (others_.items.size() >= 2 * reach_->other_items) break;
    partners_.push_back(origin);
    add_distinct(origin, reach_->own_items, others_.items);
  }
}

void Exchange::tabulate(Market& market) const {
  const Loads& loads = placement_.loads();
  const std::size_t rows = market.items.size();
  market.bins.resize(rows);
  market.moves.resize(rows);
  market.costs.resize(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const Item item = market.items[row];
    const Bin bin = market.bins[row] = placement_.bin_of(item);
    market.moves[row] = placement_.moves_delta(item, bin_);
    market.costs[row] = placement_.move_penalty_in(item, bin_) - placement_.move_penalty_in(item, bin) -
                        loads.cost(bin) - loads.cost(bin_);
  }
  market.offers.resize(placement_.problem().dimensions);
  for (std::size_t d = 0; d < market.offers.size(); ++d) {
    Offers& offers = market.offers[d];
    for (auto* values :
         {&offers.demand, &offers.rest, &offers.cap, &offers.low, &offers.high, &offers.weight}) {
      values->resize(rows);
    }
    const Column all = loads.column(d, {0, static_cast<Bin>(placement_.problem().bins)});
    for (std::size_t row = 0; row < rows; ++row) {
      const Bin bin = market.bins[row];
      offers.demand[row] = placement_.demand(market.items[row])[d];
      offers.rest[row] = all.load[bin] - offers.demand[row];
      offers.cap[row] = all.cap[bin];
      offers.low[row] = all.low[bin];
      offers.high[row] = all.high[bin];
      offers.weight[row] = all.weight[bin];
    }
  }
}

const Exchange::Market& Exchange::market_for(Item item) {
  if (item == kNoItem || reach_->extra_moves > 0) return others_;
  const ItemSpec& spec = placement_.spec(item);
  if (spec.origin != bin_ || spec.moves == 0) return others_;
  if (!std::exchange(thrifty_is_known_, true)) {
    thrifty_.items.clear();
    for (std::size_t row = 0; row < others_.items.size(); ++row) {
      if (others_.moves[row] < reach_->extra_moves) thrifty_.items.push_back(others_.items[row]);
    }
    tabulate(thrifty_);
  }
  return thrifty_;
}

void Exchange::add_trade_costs(Item item, const Market& market) {
  const Loads& loads = placement_.loads();
  const std::size_t rows = market.items.size();
  for (std::size_t d = 0; d < market.offers.size(); ++d) {
    const Dimension& target = loads.targets().dimensions[d];
    const Offers& offers = market.offers[d];
    const Amount demand = item != kNoItem ? placement_.demand(item)[d] : 0;
    const Column theirs{offers.rest.data(), offers.cap.data(),      offers.low.data(),
                        offers.high.data(), offers.weight.data(),   rows,
                        target.shift,       loads.targets().squared};
    Cell ours = loads.cell(d, bin_);
    ours.load -= demand;
    if (target.penalised) {
      add_costs(theirs, demand, deltas_.data());
      add_costs(ours, offers.demand.data(), theirs, deltas_.data());
    }
    if (target.capped) {
      if (demand > 0) block_full(theirs, demand, deltas_.data());
      block_large(ours, offers.demand.data(), rows, deltas_.data());
    }
  }
}

void Exchange::try_trading(Item item) {
  search_.spend(kWorkPerStep + static_cast<Work>(others_.items.size() * (1 + others_.offers.size())));
  const Market& market = market_for(item);
  const std::size_t rows = market.items.size();
  if (rows == 0) return;
  const bool swap = item != kNoItem;
  const Bin origin = swap ? placement_.spec(item).origin : kNoBin;
  const std::int64_t moves_away = swap ? placement_.spec(item).moves : 0;
  const std::int64_t moves_now = swap ? placement_.moves_in(item, bin_) : 0;
  const auto moves_of = [&](std::size_t row) {
    return market.moves[row] + (market.bins[row] == origin ? 0 : moves_away) - moves_now;
  };
  deltas_.resize(rows);
  const std::int64_t extra_moves = reach_->extra_moves;
  const std::int64_t penalty_away = swap ? placement_.move_penalty(item) : 0;
  const std::int64_t penalty_now = swap ? placement_.move_penalty_in(item, bin_) : 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::int64_t move_penalty = (market.bins[row] == origin ? 0 : penalty_away) - penalty_now;
    deltas_[row] = moves_of(row) > extra_moves ? kBlocked : market.costs[row] + move_penalty;
  }
  add_trade_costs(item, market);
  if (lowest(deltas_.data(), rows) > std::min<std::int64_t>(-1, best_.delta.load)) return;

  const std::int64_t own_disruption = swap && origin == bin_ ? placement_.spec(item).disruption : 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (deltas_[row] > best_.delta.load) continue;
    const std::int64_t disruption = market.moves[row] > 0 ? placement_.spec(market.items[row]).disruption : 0;
    if (!promising(deltas_[row], moves_of(row), own_disruption + disruption)) continue;
    consider({.slots = {Move{market.items[row], bin_}, Move{item, market.bins[row]}},
              .count = swap ? 2U : 1U,
              .delta = {.load = deltas_[row]}});
  }
}

}  // namespace evenkeel::search
