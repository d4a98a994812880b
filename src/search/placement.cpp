#include "search/placement.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <tuple>

namespace evenkeel::search {
namespace {

void enlist(std::vector<Item>& list, std::vector<std::uint32_t>& slots, Item item) {
  slots[item] = static_cast<std::uint32_t>(list.size());
  list.push_back(item);
}

void delist(std::vector<Item>& list, std::vector<std::uint32_t>& slots, Item item) {
  list[slots[item]] = list.back();
  slots[list.back()] = slots[item];
  list.pop_back();
}

std::size_t first_of(std::uint32_t bits) { return static_cast<std::size_t>(std::countr_zero(bits)); }

}  // namespace

Placement::Placement(const Problem& problem, Terms terms)
    : problem_(&problem),
      terms_(std::move(terms)),
      loads_(problem),
      fixed_(problem.base),
      start_(problem.base),
      watchers_(problem.items.size()),
      contents_(problem.bins),
      content_slot_(problem.items.size()),
      moved_slot_(problem.items.size()),
      arrivals_(problem.bins),
      shut_(problem.bins) {
  assert(terms_.size() <= 32);
  bins_.reserve(problem.items.size());
  for (Item item = 0; item < problem.items.size(); ++item) {
    const Bin origin = spec(item).origin;
    bins_.push_back(origin);
    for (std::size_t term = 0; term < terms_.size(); ++term) {
      if (terms_[term].watches(item)) watchers_[item] |= 1U << term;
    }
    if (origin == kNoBin) continue;
    loads_.add(origin, demand(item), 1);
    if (spec(item).movable) enlist(contents_[origin], content_slot_, item);
    for (std::size_t d = 0; d < fixed_.size(); ++d) {
      start_[d][origin] += demand(item)[d];
      if (!spec(item).movable) fixed_[d][origin] += demand(item)[d];
    }
  }
  for (const auto& term : terms_) cost_ = cost_ + term->cost_of(bins_);
}

Cost Placement::cost_from_scratch() const {
  Cost cost;
  auto load = problem_->base;
  for (Item item = 0; item < bins_.size(); ++item) {
    if (bins_[item] == kNoBin) continue;
    cost = cost + own_cost(item, bins_[item]) + Cost{.load = move_penalty_in(item, bins_[item])};
    for (std::size_t d = 0; d < load.size(); ++d) load[d][bins_[item]] += demand(item)[d];
  }
  for (std::size_t d = 0; d < load.size(); ++d) {
    for (Bin bin = 0; bin < problem_->bins; ++bin) cost.load += loads_.cost_at(d, bin, load[d][bin]);
  }
  for (const auto& term : terms_) cost = cost + term->cost_of(bins_);
  return cost;
}

bool Placement::better(const Cost& a, const Cost& b) const {
  if (!loads_.targets().moves_first) return a < b;
  return std::tie(a.new_violations, a.unmet, a.moves, a.disruption, a.load) <
         std::tie(b.new_violations, b.unmet, b.moves, b.disruption, b.load);
}

bool Placement::admits(Item item, Bin bin) const {
  for (std::uint32_t rest = watchers_[item]; rest != 0; rest &= rest - 1) {
    if (!terms_[first_of(rest)].admits(item, bin)) return false;
  }
  return true;
}

std::int64_t Placement::unmet_of(Item item) const {
  std::int64_t unmet = 0;
  for (std::uint32_t rest = watchers_[item]; rest != 0; rest &= rest - 1) {
    unmet = std::max(unmet, terms_[first_of(rest)].unmet_of(item, bins_[item]));
  }
  return unmet;
}

Item Placement::blocker(Item item, Bin bin) const {
  for (std::uint32_t rest = watchers_[item]; rest != 0; rest &= rest - 1) {
    const Term& term = terms_[first_of(rest)];
    if (!term.admits(item, bin)) return term.blocker(item, bin, bins_);
  }
  return kNoItem;
}

Cost Placement::own_cost(Item item, Bin bin) const {
  const ItemSpec& own = spec(item);
  return bin == own.origin ? Cost{} : Cost{.moves = own.moves, .disruption = own.disruption};
}

void Placement::tell_lift(Item item, Bin bin, Cost& cost) {
  if (bin == kNoBin) return;
  cost = cost - own_cost(item, bin);
  for (std::uint32_t rest = watchers_[item]; rest != 0; rest &= rest - 1) {
    terms_[first_of(rest)].lift(item, bin, cost);
  }
}

void Placement::tell_place(Item item, Bin bin, Cost& cost) {
  if (bin == kNoBin) return;
  cost = cost + own_cost(item, bin);
  for (std::uint32_t rest = watchers_[item]; rest != 0; rest &= rest - 1) {
    terms_[first_of(rest)].place(item, bin, cost);
  }
}

std::optional<Cost> Placement::probe(std::span<const Move> moves) {
  Cost delta;
  for (const Move& entry : moves) tell_lift(entry.item, bins_[entry.item], delta);
  std::size_t placed = 0;
  for (; placed < moves.size() && admits(moves[placed].item, moves[placed].to); ++placed) {
    tell_place(moves[placed].item, moves[placed].to, delta);
  }
  const auto result = placed == moves.size() ? std::optional(delta) : std::nullopt;
  for (const Move& entry : moves.first(placed)) tell_lift(entry.item, entry.to, delta);
  for (const Move& entry : moves) tell_place(entry.item, bins_[entry.item], delta);
  assert(delta == Cost{});
  return result;
}

void Placement::set_move_penalty(std::int64_t rate) {
  move_penalty_rate_ = rate;
  move_penalties_ = 0;
  for (const Item item : moved_) move_penalties_ += move_penalty(item);
}

void Placement::move(Item item, Bin to) {
  if (bins_[item] == to) return;
  log_.push_back({item, bins_[item]});
  relocate(item, to);
}

void Placement::relocate(Item item, Bin to) {
  const ItemSpec& own = spec(item);
  move_penalties_ += move_penalty_in(item, to) - move_penalty_in(item, bins_[item]);
  if (const Bin from = bins_[item]; from != kNoBin) {
    tell_lift(item, from, cost_);
    loads_.add(from, demand(item), -1);
    if (own.movable) delist(contents_[from], content_slot_, item);
    if (from != own.origin) {
      delist(moved_, moved_slot_, item);
      --arrivals_[from];
    }
  }
  bins_[item] = to;
  if (to == kNoBin) return;
  tell_place(item, to, cost_);
  loads_.add(to, demand(item), 1);
  if (own.movable) enlist(contents_[to], content_slot_, item);
  if (to != own.origin) {
    enlist(moved_, moved_slot_, item);
    ++arrivals_[to];
  }
}

void Placement::rollback(Mark mark) {
  for (; log_.size() > mark; log_.pop_back()) relocate(log_.back().item, log_.back().to);
}

std::vector<Move> Placement::moves_since(Mark mark) const {
  std::vector<Move> moves;
  for (const Move& left : std::span(log_).subspan(mark)) moves.push_back({left.item, bins_[left.item]});
  std::ranges::sort(moves, {}, &Move::item);
  moves.erase(std::ranges::unique(moves).begin(), moves.end());
  return moves;
}

void Placement::condense_history(Mark mark) {
  std::vector<bool> seen(bins_.size());
  for (const Move left : std::span(log_).subspan(mark)) {
    if (!seen[left.item] && left.to != bins_[left.item]) log_[mark++] = left;
    seen[left.item] = true;
  }
  log_.resize(mark);
}

void Placement::apply(std::span<const Move> moves) {
  for (const Move& entry : moves) move(entry.item, entry.to);
}

bool Placement::move_together(std::span<const Move> moves) {
  for (const Move& entry : moves) lift(entry.item);
  return std::ranges::all_of(moves, [&](Move entry) {
    if (!takes(entry.item, entry.to)) return false;
    move(entry.item, entry.to);
    return true;
  });
}

}  // namespace evenkeel::search
