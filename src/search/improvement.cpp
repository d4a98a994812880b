#include "search/improvement.h"

#include <array>

#include "search/ejection.h"
#include "search/exchange.h"
#include "search/reinsertion.h"

namespace evenkeel::search {
namespace {

constexpr int kPenaltyStages = 40;
/// These set the part of the effort that runs under a move penalty, the first penalty as a part of
/// best_rate(), and how much of its penalty each stage hands to the next.
constexpr int kPenalisedPercent = 85;
constexpr int kFirstPenaltyPercent = 50;
constexpr int kPenaltyKeptPercent = 90;
/// The neighbourhood that gains most gets this many times the effort of each other one.
constexpr int kLeaderShares = 5;

class Improvement {
 public:
  Improvement(Search& search, const ImprovementGoal& goal)
      : search_(search),
        placement_(search.placement),
        goal_(goal),
        exchange_(search),
        ejection_(search, goal.bins),
        reinsertion_(search) {}

  void run() {
    const Placement::Mark start = placement_.mark();
    const Cost before = placement_.cost();
    // Moves of little worth use up room that better ones need. So each move pays a penalty, which starts near
    // the best rate of gain and falls to nothing.
    const Work period = goal_.work / 100 * kPenalisedPercent / kPenaltyStages;
    std::int64_t move_penalty = best_rate() * kFirstPenaltyPercent / 100;
    const Allowance allowance(search_, goal_.work);
    const auto used = [&] { return goal_.used ? goal_.used() : goal_.work - allowance.left(); };
    int stage = 0;
    while (used() < goal_.work && !search_.stopped() && placement_.loads().cost() > 0) {
      for (; stage < kPenaltyStages && used() >= (stage + 1) * period; ++stage)
        move_penalty = move_penalty * kPenaltyKeptPercent / 100;
      placement_.set_move_penalty(stage < kPenaltyStages ? move_penalty : 0);
      share_out(std::min(goal_.used ? period / 4 : period, goal_.work - used()));
    }
    placement_.set_move_penalty(0);
    if (placement_.better(before, placement_.cost())) placement_.rollback(start);
  }

 private:
  struct Arm {
    void (Improvement::*neighbourhood)(Bin);
    /// Measures the gain for each share of effort, with older gains fading.
    std::int64_t gain = 0;
  };

  /// Returns the penalty rate at which a typical item of the costliest bin just breaks even by leaving.
  std::int64_t best_rate() {
    const auto costs = placement_.loads().costs(goal_.bins);
    const Bin bin = goal_.bins.first + static_cast<Bin>(std::ranges::max_element(costs) - costs.begin());
    std::vector<std::int64_t> rates{0};
    for (const Item item : placement_.items_in(bin)) {
      const std::int64_t disruption = placement_.spec(item).disruption;
      if (disruption > 0)
        rates.push_back(-1000 * placement_.loads().delta(bin, placement_.demand(item), -1) / disruption);
    }
    std::ranges::sort(rates);
    return std::clamp<std::int64_t>(rates[rates.size() / 2], 0, std::numeric_limits<std::int32_t>::max());
  }

  void share_out(Work work) {
    const Arm* leader = &*std::ranges::max_element(arms_, {}, &Arm::gain);
    for (Arm& arm : arms_) {
      const int shares = &arm == leader ? kLeaderShares : 1;
      const Allowance share(search_, work / (kLeaderShares + std::ssize(arms_) - 1) * shares + 1);
      const std::int64_t before = placement_.cost().load;
      while (share.remains()) attempt(arm.neighbourhood);
      arm.gain = arm.gain / 2 + (before - placement_.cost().load) / shares;
    }
  }

  void attempt(void (Improvement::*neighbourhood)(Bin)) {
    const Placement::Mark mark = placement_.mark();
    const Cost before = placement_.cost();
    (this->*neighbourhood)(costly_bin());
    if (placement_.mark() == mark) return;
    const Cost after = placement_.cost();
    search_.spend(2 * kWorkPerStep * static_cast<Work>(placement_.mark() - mark));
    if (!placement_.better(after, before) || after.moves > goal_.max_moves || !search_.acceptable()) {
      placement_.rollback(mark);
    }
  }

  Bin any_bin() { return goal_.bins.first + search_.random.below(goal_.bins.size()); }

  /// Returns the costliest of a few random bins.
  Bin costly_bin() {
    search_.spend(kWorkPerStep);
    Bin chosen = any_bin();
    for (std::uint32_t draws = search_.random.below(5); draws > 0; --draws) {
      const Bin other = any_bin();
      if (placement_.loads().cost(other) > placement_.loads().cost(chosen)) chosen = other;
    }
    return chosen;
  }

  void exchange(Bin bin) {
    const Reach reach{.bins = goal_.bins,
                      .extra_moves = goal_.max_moves - placement_.cost().moves,
                      .own_items = 32,
                      .other_items = 256};
    placement_.apply(exchange_.best_around(bin, reach).moves());
  }

  /// Forces one of the items that weigh most on `bin` into another bin, and lets smaller ones make way.
  void move_large_item(Bin bin) {
    const std::vector<Item>& items = placement_.items_in(bin);
    if (items.empty()) return;
    const Loads& loads = placement_.loads();
    Item item = kNoItem;
    std::int64_t most_relief = 1;
    const std::size_t draws = std::min(2 * items.size(), std::size_t{2} << search_.random.below(9));
    for (std::size_t draw = 0; draw < draws; ++draw) {
      const Item other = search_.random.pick(items);
      const std::int64_t relief = loads.delta(bin, placement_.demand(other), -1);
      if (relief < most_relief) std::tie(most_relief, item) = std::pair(relief, other);
    }
    search_.spend(static_cast<Work>(draws * (20 + 3 * placement_.problem().dimensions)));
    if (item == kNoItem) return;
    Bin target = any_bin();
    for (std::uint32_t draw = search_.random.below(4); draw > 0; --draw) {
      const Bin other = any_bin();
      if (loads.delta(other, placement_.demand(item), 1) < loads.delta(target, placement_.demand(item), 1))
        target = other;
    }
    if (target == bin || !placement_.permits(item, target)) return;
    const Placement::Mark mark = placement_.mark();
    if (ejection_.force(item, target, 0)) {
      ejection_.shed(target, item);
    } else {
      placement_.rollback(mark);
    }
  }

  void reinsert(Bin bin) {
    const std::size_t others = 1 + search_.random.below(6);
    reinsertion_.improve_around(bin, goal_.bins, others, std::min<std::size_t>(10, 30 / (others + 1)),
                                goal_.max_moves);
  }

  Search& search_;
  Placement& placement_;
  const ImprovementGoal& goal_;
  Exchange exchange_;
  Ejection ejection_;
  Reinsertion reinsertion_;
  std::array<Arm, 3> arms_{
      {{&Improvement::exchange}, {&Improvement::move_large_item}, {&Improvement::reinsert}}};
};

}  // namespace

void improve(Search& search, const ImprovementGoal& goal) {
  if (goal.bins.size() > 1) Improvement(search, goal).run();
}

}  // namespace evenkeel::search
