#include "planner/problem/aims.h"
#include "planner/steps/round.h"
#include "search/enumeration.h"

namespace evenkeel::planner {
namespace {

using search::kNoBin;

/// With more pairs of item and bin than this, there are too many short plans to try.
constexpr std::size_t kMostChoices = 300;

/// How well a placement meets the goals, the highest first. Lower is better.
struct Score {
  std::int64_t unmet = 0;
  bool passes_max_load = false;
  /// Counts the uneven pools or the nodes in use, each at its price if they differ, or is 1 for a node that
  /// is not relieved, as the goal requires.
  std::int64_t shortfall = 0;

  auto operator<=>(const Score&) const = default;
};

class Shortcut {
 public:
  explicit Shortcut(Round& round)
      : round_(round), mapping_(round.mapping), context_(mapping_.context()), placement_(round.placement()) {
    for (const BinRange bins : mapping_.node_sets())
      bands_.push_back(band_of(mapping_, bins, round.policy().threshold));
    for (Item item = 0; item < mapping_.problem().items.size(); ++item) {
      const search::ItemSpec& spec = placement_.spec(item);
      if (spec.origin == kNoBin && spec.movable && !context_.relieved()) waiting_.push_back(item);
    }
    waiting_work_gathers_ = std::ranges::any_of(waiting_, [&](Item item) {
      return std::ranges::any_of(mapping_.profile(item).memberships, [&](const Membership& own) {
        const Rule& rule = mapping_.cluster().rules[own.rule];
        return own.bound && rule.hard() && rule.kind == RuleKind::kNear;
      });
    });
    const auto priority = [&](Item item) { return mapping_.profile(item).priority; };
    std::ranges::stable_sort(waiting_, std::greater{}, priority);
    std::ranges::copy_if(waiting_, std::back_inserter(privileged_), [&](Item item) {
      return placement_.bin_of(item) != kNoBin && priority(item) > priority(waiting_.back());
    });
  }

  void run() {
    search::Targets targets = capped(mapping_, Ceiling::kMaxLoad);
    targets.only_favoured = true;
    placement_.loads().set_targets(std::move(targets));
    best_score_ = score();
    best_cost_ = placement_.cost();
    best_cost_.moves += round_.search.most_parked;
    perfect_ = {.shortfall = packing() && !round_.open_ended ? best_score_.shortfall : 0};
    if (best_score_ == perfect_ && best_cost_.moves <= round_.fewest_moves) return;

    const search::Placement::Mark planned = placement_.mark();
    for (const Item item : std::vector(placement_.moved()))
      placement_.move(item, placement_.spec(item).origin);
    const Motive motive = motive_at_start();
    const std::int64_t most_parked = std::exchange(round_.search.most_parked, 0);
    search::Enumeration enumeration(round_.search, round_.scaled(40 * search::kMillion));
    for (std::int64_t moves = 1;
         moves <= round_.max_moves && (best_score_ != perfect_ || moves < best_cost_.moves); ++moves) {
      if (!enumeration.visit_all(moves, [this] { judge(); })) break;
    }
    if (best_.empty()) {
      placement_.rollback(planned);
      round_.search.most_parked = most_parked;
      return;
    }
    placement_.apply(best_);
    for (const Item item : placement_.moved()) round_.motives[item] = motive;
    round_.open_ended = best_score_.shortfall > perfect_.shortfall;
    round_.over_budget = false;
  }

 private:
  [[nodiscard]] bool packing() const { return context_.goal() == Goal::kPack && !context_.relieved(); }

  [[nodiscard]] Motive motive_at_start() const {
    if (context_.goal() == Goal::kBalance && !context_.relieved() && shortfall() > 0) return Motive::kBalance;
    return waiting_.empty() ? Motive::kMend : Motive::kRoom;
  }

  [[nodiscard]] bool is_over(Bin bin, std::size_t axis) const {
    const search::Cell cell = placement_.loads().cell(axis, bin);
    return cell.load > cell.cap;
  }

  [[nodiscard]] bool overfills() const {
    for (const Item item : placement_.moved()) {
      for (std::size_t axis = 0; axis < mapping_.axes().size(); ++axis) {
        if (placement_.demand(item)[axis] > 0 && is_over(placement_.bin_of(item), axis)) return true;
      }
    }
    return false;
  }

  [[nodiscard]] std::int64_t shortfall() const {
    std::int64_t count = 0;
    if (const auto node = context_.relieved()) {
      for (std::size_t axis = 0; axis < mapping_.axes().size(); ++axis) {
        if (mapping_.axes()[axis].limited && is_over(mapping_.bin(*node), axis)) return 1;
      }
    } else if (packing()) {
      for (Bin bin = 0; bin < pinned_.size(); ++bin) {
        if (pinned_[bin] || !placement_.items_in(bin).empty()) count += prices_.empty() ? 1 : prices_[bin];
      }
    } else if (context_.goal() == Goal::kBalance) {
      for (const search::Band& band : bands_) count += is_even(round_, band) ? 0 : 1;
    }
    return count;
  }

  [[nodiscard]] Score score() const { return {placement_.cost().unmet, overfills(), shortfall()}; }

  void judge() {
    if (placement_.cost().new_violations > 0 || overfills()) return;
    // Under pod affinity, the first arrival decides where the others may go.
    for (Bin first = 0; first < (waiting_work_gathers_ ? mapping_.problem().bins : 1); ++first)
      judge_from(first);
  }

  /// Seats each waiting item in the first bin that takes it, counting from `first`.
  void judge_from(Bin first) {
    const search::Placement::Mark mark = placement_.mark();
    const auto bins = static_cast<Bin>(mapping_.problem().bins);
    for (const Item item : waiting_) {
      for (Bin step = 0; step < bins && placement_.bin_of(item) == kNoBin; ++step) {
        if (const Bin bin = (first + step) % bins; placement_.takes(item, bin)) placement_.move(item, bin);
      }
    }
    round_.search.spend(search::kWorkPerStep * (2 + std::ssize(waiting_)));
    const auto is_seated = [&](Item item) { return placement_.bin_of(item) != kNoBin; };
    if (placement_.cost().unmet <= best_score_.unmet && std::ranges::all_of(privileged_, is_seated) &&
        wins(score(), placement_.cost()) && round_.search.verify()) {
      best_score_ = score();
      best_cost_ = placement_.cost();
      best_.clear();
      for (const Item item : placement_.moved()) best_.push_back({item, placement_.bin_of(item)});
    }
    placement_.rollback(mark);
  }

  [[nodiscard]] bool wins(const Score& score, const search::Cost& cost) const {
    if (score != best_score_) return score < best_score_;
    // If neither plan reaches the threshold, the shorter one is no better: the extra moves bring the loads
    // nearer.
    if (score.shortfall > 0 && !packing()) return false;
    return std::pair(cost.moves, cost.disruption) <
           std::pair(best_cost_.moves, best_.empty() ? -search::kUnlimited : best_cost_.disruption);
  }

  Round& round_;
  const ProblemMapping& mapping_;
  const PlanningContext& context_;
  search::Placement& placement_;
  std::vector<search::Band> bands_;
  std::vector<bool> pinned_ = pinned_bins(mapping_);
  std::vector<std::int64_t> prices_ = bin_prices(mapping_);
  std::vector<Item> waiting_;
  bool waiting_work_gathers_ = false;
  /// These waiting items have room, and must not lose it to several of a lower priority.
  std::vector<Item> privileged_;
  Score perfect_;
  Score best_score_;
  search::Cost best_cost_;
  std::vector<search::Move> best_;
};

}  // namespace

void try_every_short_plan(Round& round) {
  const PlanningContext& context = round.mapping.context();
  const std::size_t choices =
      static_cast<std::size_t>(round.items_in(round.mapping.pooled_bins())) * round.mapping.problem().bins;
  // In a pool with another controller's nodes, a short plan could reach the threshold by pushing work onto
  // those.
  const auto is_mixed = [](const BalanceGroup& pool) {
    return !pool.balanced.empty() && pool.balanced != pool.open;
  };
  if (choices > kMostChoices || round.policy().survive != Survive::kNone ||
      std::ranges::any_of(context.pools(), is_mixed))
    return;
  Shortcut(round).run();
}

}  // namespace evenkeel::planner
