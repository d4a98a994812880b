#include "search/descent.h"

#include "search/exchange.h"

namespace evenkeel::search {
namespace {

class Descent {
 public:
  Descent(Search& search, const DescentGoal& goal)
      : search_(search), placement_(search.placement), goal_(goal), exchange_(search) {}

  bool run() {
    // Swaps cost two moves, so they come only once single moves have done what they can.
    while (sweep(goal_.max_moves, false) || sweep(goal_.max_moves, true) || drop_idle_moves()) {
    }
    if (!may_go_on()) return true;
    if (placement_.cost().moves + 2 <= goal_.max_moves) return false;
    const Placement::Mark mark = placement_.mark();
    const bool more = sweep(placement_.cost().moves + 2, false) || sweep(placement_.cost().moves + 2, true);
    placement_.rollback(mark);
    return more;
  }

 private:
  struct Candidate {
    Bin bin;
    BinRange range;
  };

  [[nodiscard]] bool may_go_on() const {
    return goal_.ignores_stop ? allowance_.left() > 0 : allowance_.remains();
  }

  bool sweep(std::int64_t max_moves, bool swaps) {
    std::vector<Candidate> open;
    for (const BinRange range : goal_.ranges) {
      for (Bin bin = range.first; bin < range.last; ++bin) {
        if (range.size() <= kWindow || is_far_off(bin)) open.push_back({bin, range});
      }
    }
    const std::size_t most_rivals = std::clamp<std::size_t>(8192 / (open.size() + 1), 2, 8);
    bool progress = false;
    while (!open.empty() && may_go_on()) {
      // On a short budget it pays to compare several bins before spending a move. Among thousands, the
      // costliest few are nearly alike.
      const std::int64_t spare = max_moves - placement_.cost().moves;
      const std::size_t rivals = std::min<std::size_t>(open.size(), spare <= kShortBudget ? most_rivals : 1);
      std::ranges::partial_sort(
          open, open.begin() + static_cast<std::ptrdiff_t>(rivals), {},
          [&](Candidate c) { return std::pair(-placement_.loads().cost(c.bin), c.bin); });
      search_.spend(3 * std::ssize(open));
      if (placement_.loads().cost(open.front().bin) == 0) break;
      Change best;
      for (std::size_t at = rivals; at-- > 0;) {
        const Change change = best_around(open[at], spare, swaps);
        if (!change.found()) open.erase(open.begin() + static_cast<std::ptrdiff_t>(at));
        if (change.found() && (!best.found() || gains_more(change.delta, best.delta))) best = change;
      }
      progress = (best.found() && commit(best.moves())) || progress;
      // Once the budget is spent, only exchanges of one move for another can help. A large problem has too
      // many to try, so the sweep gives up after a few bins in vain.
      if (spare <= 0 && !best.found() && ++fruitless_ > kMostFruitless) break;
    }
    return progress;
  }

  static bool gains_more(const Cost& a, const Cost& b) {
    const auto per_move = [](const Cost& delta) {
      return delta.load / std::max<std::int64_t>(1, delta.moves);
    };
    return std::tuple(per_move(a), a.moves, a.disruption) < std::tuple(per_move(b), b.moves, b.disruption);
  }

  Change best_around(Candidate candidate, std::int64_t spare, bool swaps) {
    Reach reach{.bins = candidate.range, .extra_moves = spare, .other_items = 1024, .swaps = swaps};
    reach.wanted = [this, is_large = candidate.range.size() > kWindow](const Change& change) {
      // A large range can have thousands of changes that lower the cost, and none by enough.
      if (is_large) search_.spend(kWorkPerStep / 4);
      const auto refused = [&](Move move) { return std::ranges::count(refused_, move) > 0; };
      return std::ranges::none_of(change.moves(), refused) && worthwhile(change.moves()) &&
             keeps_floors(change.moves());
    };
    if (candidate.range.size() > kWindow) {
      if (!is_far_off(candidate.bin)) return {};
      // With moves to spare, the best partner among some hundred bins is about as good as the best of all.
      if (spare > kShortBudget) {
        Reach nearby = reach;
        const Bin first = candidate.range.first + search_.random.below(candidate.range.size() - kWindow + 1);
        nearby.bins = {first, first + kWindow};
        nearby.other_items = kWindow / 2;
        if (const Change change = exchange_.best_around(candidate.bin, nearby); change.found()) return change;
      }
    }
    return exchange_.best_around(candidate.bin, reach);
  }

  [[nodiscard]] std::int64_t distance(std::size_t dimension, Bin bin, Amount change) const {
    const Cell cell = placement_.loads().cell(dimension, bin);
    return distance_cost<false>(cell.load + change - cell.high, cell.low - cell.load - change, cell.weight,
                                placement_.loads().targets().dimensions[dimension].shift);
  }

  /// Returns whether a change could bring the bin `least_gain` nearer to a target. Every worthwhile change
  /// has such a bin, so a large range is searched from those alone.
  [[nodiscard]] bool is_far_off(Bin bin) const {
    for (std::size_t d = 0; d < placement_.problem().dimensions; ++d) {
      if (distance(d, bin, 0) >= goal_.least_gain) return true;
    }
    return false;
  }

  /// Returns whether a move or swap brings one of its two bins nearer to a target by `least_gain`.
  [[nodiscard]] bool worthwhile(std::span<const Move> moves) const {
    for (std::size_t d = 0; d < placement_.problem().dimensions; ++d) {
      const Amount carried =
          placement_.demand(moves[0].item)[d] - (moves.size() > 1 ? placement_.demand(moves[1].item)[d] : 0);
      for (const auto& [bin, change] :
           {std::pair(moves[0].to, carried), std::pair(placement_.bin_of(moves[0].item), -carried)}) {
        if (distance(d, bin, 0) - distance(d, bin, change) >= goal_.least_gain) return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool keeps_floors(std::span<const Move> moves) const {
    const auto first = placement_.demand(moves[0].item);
    const auto second = moves.size() > 1 ? placement_.demand(moves[1].item) : std::span<const Amount>{};
    return placement_.loads().spares(placement_.bin_of(moves[0].item), first, second) &&
           placement_.loads().spares(moves[0].to, second, first);
  }

  bool commit(std::span<const Move> moves) {
    const Placement::Mark mark = placement_.mark();
    placement_.apply(moves);
    if (search_.acceptable()) return true;
    placement_.rollback(mark);
    refused_.push_back(moves.front());
    return false;
  }

  /// Takes back each move that later ones have made useless. Returns whether there was any.
  bool drop_idle_moves() {
    bool dropped = false;
    for (const Item item : std::vector(placement_.moved())) {
      const Move home{item, placement_.spec(item).origin};
      if (home.to == kNoBin || !may_go_on() || !placement_.fits(item, home.to)) continue;
      // A move elsewhere served a goal that the present targets know nothing of.
      const auto is_touched = [&](BinRange range) {
        return range.contains(home.to) || range.contains(placement_.bin_of(item));
      };
      if (std::ranges::none_of(goal_.ranges, is_touched)) continue;
      const Loads& loads = placement_.loads();
      const auto demand = placement_.demand(item);
      const bool idle =
          loads.delta(placement_.bin_of(item), demand, -1) + loads.delta(home.to, demand, 1) <= 0;
      if (!idle || placement_.is_shut(home.to)) continue;
      const auto rest = placement_.probe({&home, 1});
      dropped = (rest && rest->keeps_rules() && commit({&home, 1})) || dropped;
    }
    return dropped;
  }

  static constexpr int kMostFruitless = 16;
  static constexpr std::int64_t kShortBudget = 256;
  static constexpr Bin kWindow = 256;

  Search& search_;
  Placement& placement_;
  const DescentGoal& goal_;
  Allowance allowance_{search_, goal_.work};
  Exchange exchange_;
  /// These moves led to a placement that was not acceptable, and are not tried again.
  std::vector<Move> refused_;
  int fruitless_ = 0;
};

}  // namespace

bool descend(Search& search, const DescentGoal& goal) { return Descent(search, goal).run(); }

}  // namespace evenkeel::search
