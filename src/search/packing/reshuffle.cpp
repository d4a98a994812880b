#include "search/packing/reshuffle.h"

#include <algorithm>
#include <bit>
#include <numbers>

namespace evenkeel::search {
namespace {

/// An item that stays unplaced costs as much as this many moves. Those that need more are left to chains.
constexpr double kUnplacedCost = 30;
constexpr Work kWorkPerTrial = 2 * kWorkPerStep;

}  // namespace

Reshuffle::Reshuffle(Search& search, Layout& layout, std::int64_t max_moves, double base_price)
    : search_(search),
      layout_(layout),
      max_moves_(max_moves),
      base_price_(base_price),
      dimensions_(layout.shapes().dimensions().size()),
      random_state_(search.random.next()),
      prices_((layout.nowhere() + 1) * dimensions_, base_price_),
      penalties_(layout.nowhere() + 1),
      overfull_(1, penalties_.size()),
      dear_(1, penalties_.size()),
      changed_(1, layout.shapes().items().size()) {
  for (std::size_t d = 0; d < dimensions_; ++d) per_unit_.push_back(1 / layout.shapes().typical(d));
  for (Bin bin = 0; bin < layout.nowhere(); ++bin) update(bin);
  for (Item item = 0; item < layout.shapes().items().size(); ++item)
    best_bins_.push_back(layout.bin_of(item));
  note_if_best();
}

/// A trial draws a dozen numbers, so they come from a linear congruential generator (Knuth's MMIX), of which
/// only the high half is used.
std::uint32_t Reshuffle::draw(std::size_t bound) {
  random_state_ = random_state_ * 6364136223846793005U + 1442695040888963407U;
  return static_cast<std::uint32_t>(((random_state_ >> 32) * bound) >> 32);
}

/// The logarithm is linear between powers of two, since std::log differs from one library to the next.
double Reshuffle::draw_exponential() {
  constexpr std::uint32_t kHalf = 1U << 31;
  const std::uint32_t bits = draw(std::size_t{1} << 32) | 1U;
  const int halvings = std::countl_zero(bits);
  return std::numbers::ln2 * (halvings + 2 - static_cast<double>(bits << halvings) / kHalf);
}

/// Of 16 draws, three or eight go to overfull bins, three to unplaced items, one to a guest's neighbour, and
/// the rest to guests.
Item Reshuffle::draw_item(bool settling) {
  const std::uint32_t choice = draw(16);
  const std::vector<Item>& unplaced = layout_.items_in(layout_.nowhere());
  if (choice < (settling ? 8U : 3U) && !overfull().empty()) {
    const std::vector<Item>& items = layout_.items_in(draw_from(overfull()));
    return items.empty() ? kNoItem : draw_from(items);
  }
  if (!unplaced.empty() && (choice >= 13 || layout_.guests().empty())) return draw_from(unplaced);
  if (layout_.guests().empty()) return kNoItem;
  const Item guest = draw_from(layout_.guests());
  return choice == 12 ? draw_from(layout_.items_in(layout_.bin_of(guest))) : guest;
}

/// Of 16 draws, one gives up the item's place if it may, five go to its vacancies, and the rest anywhere.
Bin Reshuffle::draw_bin(Item item) {
  const std::uint32_t choice = draw(16);
  if (choice == 0 && layout_.may_enter(item, layout_.nowhere())) return layout_.nowhere();
  const std::vector<Item>& vacancies = layout_.vacancies_for(item);
  if (choice < 6 && !vacancies.empty()) return layout_.origin_of(draw_from(vacancies));
  const std::vector<Bin>& bins = layout_.bins_for(item);
  return bins.empty() ? layout_.bin_of(item) : draw_from(bins);
}

void Reshuffle::anneal(const Schedule& schedule, std::int64_t enough) {
  const std::pair<std::size_t, std::int64_t> goal{0, enough};
  const Allowance allowance(search_, schedule.work);
  while (allowance.remains() && !(best_score_ && *best_score_ <= goal)) {
    const double left = static_cast<double>(allowance.left()) / static_cast<double>(schedule.work);
    run_sweep(schedule.cold + (schedule.hot - schedule.cold) * left, schedule.overfilling, false);
  }
}

bool Reshuffle::settle(Work work) {
  constexpr double kTemperature = 0.1;
  constexpr double kMostPressure = 20;
  const Allowance allowance(search_, work);
  while (allowance.remains() && !overfull().empty()) {
    // Moves count for less and less, or some bin would always be overfilled afresh to save one.
    pressure_ = 1 + kMostPressure * (1 - static_cast<double>(allowance.left()) / static_cast<double>(work));
    run_sweep(kTemperature, Overfilling::kToSaveMoves, true);
  }
  pressure_ = 1;
  return overfull().empty();
}

void Reshuffle::run_sweep(double temperature, Overfilling overfilling, bool settling) {
  // Prices change once each overfull bin has had a fair number of trials.
  const std::int64_t trials = 100 * (1 + std::ssize(overfull()));
  for (std::int64_t trial = 0; trial < trials; ++trial) {
    const Item item = draw_item(settling);
    if (item != kNoItem) try_chain(item, temperature * draw_exponential(), overfilling);
  }
  adjust_prices();
  search_.spend(kWorkPerTrial * trials + 10 * std::ssize(dear_[0]));
}

void Reshuffle::try_chain(Item item, double allowance, Overfilling overfilling) {
  const Bin from = layout_.bin_of(item);
  const Bin to = draw_bin(item);
  if (to == from || !layout_.may_enter(item, to)) return;
  const Bin nowhere = layout_.nowhere();
  const std::int64_t moves_before = layout_.moves();
  const double at_stake =
      allowance + pressure_ * (penalties_[from] + penalties_[to]) + (from == nowhere ? kUnplacedCost : 0);
  const std::int64_t most_moves =
      moves_before + static_cast<std::int64_t>(at_stake) + std::ssize(layout_.vacancies_in(from));

  chain_.clear();
  link(item, to);
  bool wanted = push_out(to, from, most_moves);
  if (wanted && from != nowhere) refill(from);
  wanted = wanted && layout_.moves() <= std::max(max_moves_, moves_before);
  if (wanted) {
    std::int64_t placed = 0;
    for (const Link& own : chain_) placed += (own.from == nowhere ? 1 : 0) - (own.to == nowhere ? 1 : 0);
    const double overload = change_in_penalties();
    const bool may_overfill = placed > 0 ? overfilling == Overfilling::kToPlace &&
                                               layout_.moves() + std::ssize(overfull()) < max_moves_
                                         : overfilling != Overfilling::kNever;
    const double cost = static_cast<double>(layout_.moves() - moves_before) + pressure_ * overload -
                        kUnplacedCost * static_cast<double>(placed);
    wanted = cost <= allowance && (overload <= 0 || may_overfill);
  }
  for (std::size_t at = chain_.size(); at-- > 0;) layout_.shift(chain_[at].item, chain_[at].from);
  if (wanted) keep_chain();
}

bool Reshuffle::push_out(Bin bin, Bin vacated, std::int64_t most_moves) {
  const std::vector<Item>& residents = layout_.items_in(bin);
  for (std::size_t tries = 0; tries < 2 * residents.size() && is_overfull(bin); ++tries) {
    if (layout_.moves() > most_moves) return false;
    // The chain may leave the bin overfull, for later ones to mend.
    if (draw(3) == 0) break;
    const Item resident = draw_from(residents);
    if (layout_.bin_of(resident) != bin || layout_.are_twins(resident, chain_.front().item)) continue;
    const Bin to = find_room(resident, vacated);
    if (to == kNoBin) break;
    link(resident, to);
  }
  return layout_.moves() <= most_moves;
}

/// Returns a bin for an item that is pushed out, if possible one with room.
Bin Reshuffle::find_room(Item item, Bin vacated) {
  constexpr int kDraws = 2;
  const bool may_swap = layout_.may_enter(item, vacated);
  if (may_swap && draw(2) == 0) return vacated;
  for (int count = 0; count < kDraws; ++count) {
    const Bin bin = draw_bin(item);
    if (layout_.fits(item, bin) && bin != layout_.bin_of(item) && layout_.may_enter(item, bin)) return bin;
  }
  return may_swap ? vacated : kNoBin;
}

void Reshuffle::refill(Bin bin) {
  for (const Item native : layout_.vacancies_in(bin)) {
    const std::vector<Item>& guests = layout_.guests_like(native);
    if (guests.empty() || !layout_.fits(native, bin)) continue;
    const Item guest = draw_from(guests);
    if (!is_linked(guest) && layout_.may_enter(guest, bin)) link(guest, bin);
  }
}

void Reshuffle::link(Item item, Bin to) {
  chain_.push_back({item, layout_.bin_of(item), to});
  layout_.shift(item, to);
}

bool Reshuffle::is_linked(Item item) const { return std::ranges::count(chain_, item, &Link::item) > 0; }

bool Reshuffle::is_overfull(Bin bin) const {
  Amount least = 0;
  for (const Amount spare : layout_.spare(bin)) least = std::min(least, spare);
  return least < 0;
}

double Reshuffle::penalty_now(Bin bin) const {
  // Any overload costs this many typical items more, so that a slight one is not nearly free.
  constexpr double kStep = 0.3;
  const auto spare = layout_.spare(bin);
  double penalty = 0;
  for (std::size_t d = 0; d < spare.size(); ++d) {
    if (spare[d] < 0)
      penalty += prices_[bin * spare.size() + d] * (kStep - static_cast<double>(spare[d]) * per_unit_[d]);
  }
  return penalty;
}

double Reshuffle::change_in_penalties() {
  touched_.clear();
  double change = 0;
  for (const Link& own : chain_) {
    for (const Bin bin : {own.from, own.to}) {
      if (std::ranges::count(touched_, bin) > 0) continue;
      touched_.push_back(bin);
      change += penalty_now(bin) - penalties_[bin];
    }
  }
  return change;
}

void Reshuffle::keep_chain() {
  moves_.clear();
  // Those that make way go first, as they would have to.
  for (std::size_t at = chain_.size(); at-- > 0;) moves_.push_back({chain_[at].item, chain_[at].to});
  // The layout looks through each bin that changes.
  for (const Bin bin : touched_)
    search_.spend(bin == layout_.nowhere() ? 0 : kWorkPerStep + 16 * std::ssize(layout_.items_in(bin)));
  if (!layout_.try_moves(moves_)) return;
  for (const Link& own : chain_) changed_.set(0, own.item, true);
  for (const Bin bin : touched_) update(bin);
  note_if_best();
}

void Reshuffle::update(Bin bin) {
  penalties_[bin] = penalty_now(bin);
  overfull_.set(0, bin, penalties_[bin] > 0);
}

void Reshuffle::adjust_prices() {
  constexpr double kRise = 1.02;
  constexpr double kFall = 0.999;
  constexpr double kHighestPrice = 1e6;
  for (const Bin bin : overfull()) dear_.set(0, bin, true);
  for (std::size_t at = dear_[0].size(); at-- > 0;) {
    const Bin bin = dear_[0][at];
    bool dear = false;
    for (std::size_t d = 0; d < dimensions_; ++d) {
      double& price = prices_[bin * dimensions_ + d];
      price = std::clamp(price * (layout_.spare(bin)[d] < 0 ? kRise : kFall), base_price_, kHighestPrice);
      dear = dear || price > base_price_;
    }
    update(bin);
    dear_.set(0, bin, dear);
  }
}

void Reshuffle::note_if_best() {
  if (!overfull().empty() || (best_score_ && *best_score_ <= score())) return;
  best_score_ = score();
  while (!changed_[0].empty()) {
    const Item item = changed_[0].back();
    best_bins_[item] = layout_.bin_of(item);
    changed_.set(0, item, false);
  }
}

bool Reshuffle::restore_best() {
  if (!best_score_) return false;
  for (const Item item : changed_[0]) layout_.move(item, best_bins_[item]);
  for (Bin bin = 0; bin < layout_.nowhere(); ++bin) update(bin);
  return true;
}

bool hold_stranded(Search& search, const Shapes& shapes, std::span<const Bin> start,
                   std::vector<Freedom>& freedom) {
  const Placement::Mark mark = search.placement.mark();
  std::ranges::sort(search.stranded);
  for (Item item = 0; item < freedom.size(); ++item) {
    const Item outside = shapes.items()[item];
    if (!std::ranges::binary_search(search.stranded, outside)) continue;
    search.placement.move(outside, start[outside]);
    freedom[item].held = true;
  }
  return search.placement.mark() != mark;
}

}  // namespace evenkeel::search
