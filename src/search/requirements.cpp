#include "search/requirements.h"

#include <set>

#include "search/ejection.h"
#include "search/packing/shapes.h"
#include "search/repair.h"

namespace evenkeel::search {
namespace {

constexpr std::size_t kBinsToCompare = 24;
constexpr int kChainDepth = 2;
constexpr Cost kMeetsARequirement{.unmet = -1, .load = kUnlimited};

/// Compares several ways to meet one requirement, and keeps the best.
class Contest {
 public:
  Contest(Search& search, const RequirementGoal& goal)
      : search_(search), goal_(goal), mark_(search.placement.mark()), best_cost_(search.placement.cost()) {
    // With this as the cost to beat, an entry wins only if it meets a requirement of the goal's weight.
    best_cost_ = {.unmet = best_cost_.unmet - goal.weight / 2, .load = -kUnlimited, .moves = -1};
  }

  /// Enters the present placement as a candidate if it is `complete`, and rolls it back either way.
  void enter(bool complete) {
    Placement& placement = search_.placement;
    Cost cost = placement.cost();
    if (complete && placement.better(cost, best_cost_) && search_.acceptable()) {
      cost.moves += search_.parked;
      over_budget_ = over_budget_ || cost.moves > goal_.max_moves;
      if (cost.moves <= goal_.max_moves && placement.better(cost, best_cost_)) {
        best_cost_ = cost;
        best_ = placement.moves_since(mark_);
      }
    }
    placement.rollback(mark_);
  }

  [[nodiscard]] bool won() const { return !best_.empty(); }
  [[nodiscard]] bool lost_to_budget() const { return over_budget_ && !won(); }
  void apply_winner() { search_.placement.apply(best_); }

 private:
  Search& search_;
  const RequirementGoal& goal_;
  Placement::Mark mark_;
  Cost best_cost_;
  std::vector<Move> best_;
  bool over_budget_ = false;
};

class Requirements {
 public:
  Requirements(Search& search, const RequirementGoal& goal)
      : search_(search),
        placement_(search.placement),
        goal_(goal),
        ejection_(search, goal.bins),
        repair_(search) {}

  /// Calls `attempt` for each item with an unmet requirement. Returns whether any was met.
  bool sweep(void (Requirements::*attempt)(Item, Contest&)) {
    bool progress = false;
    // Once an item has failed, others of its kind in the same bin would fail too, and are skipped.
    std::set<std::pair<std::uint32_t, Bin>> failed;
    for (const Item item : goal_.items) {
      const std::pair likeness{placement_.spec(item).kind, placement_.bin_of(item)};
      if (search_.stopped()) break;
      if (placement_.unmet_of(item) < goal_.weight || failed.contains(likeness)) continue;
      Contest contest(search_, goal_);
      (this->*attempt)(item, contest);
      contest.apply_winner();
      if (!contest.won()) failed.insert(likeness);
      progress = progress || contest.won();
      over_budget_ = over_budget_ || contest.lost_to_budget();
    }
    return progress;
  }

  void move_plainly(Item item, Contest& contest) {
    const ItemSpec& spec = placement_.spec(item);
    const bool unaffordable = out_of_moves() && spec.moves > 0 && placement_.bin_of(item) == spec.origin;
    const Bin to = unaffordable ? kNoBin : good_bin(item);
    if (to != kNoBin) placement_.move(item, to);
    contest.enter(to != kNoBin);
    gather(item, contest);
  }

  void move_in_chain(Item item, Contest& contest) {
    if (!allowance_.remains() || out_of_moves()) return;
    const Bin source = placement_.bin_of(item);
    for (const Bin avoided : {source, kNoBin}) {
      ejection_.avoid(avoided);
      for (const Bin bin : ejection_.nearest_bins(item, kBinsToCompare)) {
        contest.enter(ejection_.force(item, bin, kChainDepth));
      }
      if (contest.won() || source == kNoBin) break;
    }
    ejection_.avoid(kNoBin);
  }

  void squeeze(Item item, Contest& contest) {
    if (!allowance_.remains() || out_of_moves() || !could_ever_fit(placement_, item, goal_.bins)) return;
    const Bin to = ejection_.best_bin(item, 1, kMeetsARequirement);
    if (to == kNoBin) return;
    placement_.move(item, to);
    const std::int64_t fewest = placement_.cost().moves;
    const RepairGoal repair{.bins = goal_.bins, .patience = goal_.work / 8};
    const bool repaired = repair_.run(repair);
    if (repaired) repair_.shorten(repair, fewest, goal_.work / 16);
    contest.enter(repaired);
  }

  [[nodiscard]] bool over_budget() const { return over_budget_; }

 private:
  /// Where thousands of items need a bin, each takes the best of a window that moves through the bins, if
  /// that has one.
  Bin good_bin(Item item) {
    constexpr std::size_t kManyItems = 2000;
    constexpr Bin kWindow = 256;
    if (goal_.items.size() > kManyItems && goal_.bins.size() > kWindow) {
      window_ = window_ + kWindow < goal_.bins.size() ? window_ + kWindow : 0;
      const Bin first = std::min(goal_.bins.first + window_, goal_.bins.last - kWindow);
      if (const Bin near = ejection_.best_bin_among({first, first + kWindow}, item, kBinsToCompare / 4,
                                                    kMeetsARequirement);
          near != kNoBin)
        return near;
    }
    return ejection_.best_bin(item, kBinsToCompare, kMeetsARequirement);
  }

  /// Brings an item and all its companions to one bin.
  void gather(Item item, Contest& contest) {
    std::vector<Item> group;
    for (const auto& term : placement_.terms()) term->add_companions(item, group);
    if (group.empty() || !allowance_.remains()) return;
    group.push_back(item);
    std::vector<Bin> bins = ejection_.nearest_bins(item, kBinsToCompare);
    for (const Item member : group) bins.push_back(placement_.bin_of(member));
    for (const Bin bin : bins) {
      const auto arrives = [&](Item member) {
        return placement_.bin_of(member) == bin ||
               (placement_.spec(member).movable && placement_.permits(member, bin) &&
                ejection_.force(member, bin, 0));
      };
      if (goal_.bins.contains(bin)) contest.enter(std::ranges::all_of(group, arrives));
    }
  }

  [[nodiscard]] bool out_of_moves() const {
    return over_budget_ && placement_.cost().moves >= goal_.max_moves;
  }

  Search& search_;
  Placement& placement_;
  const RequirementGoal& goal_;
  Allowance allowance_{search_, goal_.work};
  Ejection ejection_;
  Repair repair_;
  Bin window_ = 0;
  bool over_budget_ = false;
};

}  // namespace

bool could_ever_fit(const Placement& placement, Item item, BinRange bins) {
  const auto demand = placement.demand(item);
  for (Bin bin = bins.first; bin < bins.last; ++bin) {
    bool fits = bin != placement.bin_of(item) && placement.permits(item, bin);
    for (std::size_t d = 0; fits && d < demand.size(); ++d)
      fits = demand[d] <= 0 || placement.fixed_load(d, bin) + demand[d] <= limit_of(placement, d, bin);
    if (fits) return true;
  }
  return false;
}

bool meet_requirements(Search& search, const RequirementGoal& goal) {
  Requirements requirements(search, goal);
  // Meeting one requirement can open the way for another, as under a spread rule.
  while (requirements.sweep(&Requirements::move_plainly) ||
         requirements.sweep(&Requirements::move_in_chain)) {
  }
  return requirements.over_budget();
}

bool squeeze_in(Search& search, const RequirementGoal& goal) {
  Requirements requirements(search, goal);
  requirements.sweep(&Requirements::squeeze);
  return requirements.over_budget();
}

}  // namespace evenkeel::search
