#include "search/lp/pattern_lp.h"

#include <algorithm>
#include <array>
#include <optional>

#include "search/lp/simplex.h"

namespace evenkeel::search {
namespace {

bool lies_within(std::span<const Amount> demand, std::span<const Amount> room) {
  return std::ranges::equal(demand, room, std::less_equal{});
}

bool fits(const FleetProblem& problem, std::size_t shape, const BinKind& kind) {
  return kind.takes[shape] && lies_within(problem.shapes[shape].demand, kind.room);
}

/// Whether there is a bin of each kind for every item, as in a catalogue.
bool is_unlimited(const FleetProblem& problem) {
  std::int64_t items = 0;
  for (const ItemShape& shape : problem.shapes) items += shape.count;
  return std::ranges::all_of(problem.kinds, [&](const BinKind& kind) { return kind.count >= items; });
}

/// Returns the cost of the dearest kind that may be needed. A catalogue's dearest can cost a thousand times
/// that.
double unit_cost(const FleetProblem& problem) {
  double unit = 0;
  if (!is_unlimited(problem)) {
    for (const BinKind& kind : problem.kinds) unit = std::max(unit, kind.cost);
  }
  for (std::size_t shape = 0; shape < problem.shapes.size(); ++shape) {
    std::optional<double> least;
    for (const BinKind& kind : problem.kinds) {
      if (fits(problem, shape, kind)) least = std::min(least.value_or(kind.cost), kind.cost);
    }
    unit = std::max(unit, least.value_or(0));
  }
  return unit > 0 ? unit : 1;
}

/// The programme has a row for each shape, which must be covered. If bins can run out, it then has one for
/// each kind, which limits it. Inside it, costs are in units of unit_cost().
class ColumnGeneration {
 public:
  explicit ColumnGeneration(const FleetProblem& problem)
      : problem_(problem),
        shapes_(problem.shapes),
        kinds_(problem.kinds),
        is_unlimited_(is_unlimited(problem)),
        unit_(unit_cost(problem)),
        master_(start(problem)),
        fitting_(kinds_.size()) {
    for (std::size_t shape = 0; shape < shapes_.size(); ++shape) list_kinds_for(shape);
    for (std::size_t shape = 0; shape < shapes_.size(); ++shape) add_substitutions(shape);
    fleet_.worth.resize(kinds_.size());
  }

  Fleet run(Work limit, const std::function<bool()>& stopped) {
    constexpr double kNearEnough = 0.998;
    constexpr double kSmoothing = 0.7;
    constexpr Work kQuickEffort = 75'000;
    price_kinds(1);
    while (fleet_.work < limit && !stopped()) {
      fleet_.work += master_.solve(limit - fleet_.work);
      if (fleet_.bound >= kNearEnough * master_.objective() * unit_) break;
      if (price_kinds(kSmoothing) || price_kinds(0)) continue;
      if (complete_ || problem_.may_cut) break;
      if (!problem_.needs_best_bound && effort_ > kQuickEffort) break;
      effort_ *= 8;
    }
    const std::vector<double> values = master_.values();
    for (auto& [column, pattern] : patterns_) {
      pattern.bins = values[column];
      fleet_.cost += pattern.bins * kinds_[pattern.kind].cost;
      if (pattern.bins > 0) fleet_.patterns.push_back(std::move(pattern));
    }
    return std::move(fleet_);
  }

 private:
  /// Starts with every item left out, at the cost of a few bins. A higher cost would take more rounds.
  static Simplex start(const FleetProblem& problem) {
    constexpr double kLeftOut = 4;
    // Slightly different right-hand sides break the ties on which the simplex method could cycle.
    constexpr double kNudge = 1e-6;
    std::vector<double> counts;
    for (const ItemShape& shape : problem.shapes) counts.push_back(static_cast<double>(shape.count));
    if (!is_unlimited(problem)) {
      for (const BinKind& kind : problem.kinds) counts.push_back(static_cast<double>(kind.count));
    }
    std::vector<double> costs(counts.size());
    for (std::size_t row = 0; row < counts.size(); ++row) {
      const bool covers = row < problem.shapes.size();
      const double nudge = kNudge * static_cast<double>(1 + row * 37 % 101);
      counts[row] = std::max(0.0, counts[row] + (covers ? -nudge : nudge));
      const auto demands = [](Amount amount) { return amount > 0; };
      if (covers && std::ranges::any_of(problem.shapes[row].demand, demands)) costs[row] = kLeftOut;
    }
    return {std::move(counts), costs};
  }

  /// Also adds the cheapest pattern that holds this shape alone, and takes the first price from it.
  void list_kinds_for(std::size_t shape) {
    master_.add_column(0, std::array{Simplex::Entry{shape, -1}});
    std::optional<Pattern> cheapest;
    double least = 0;
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
      const std::int64_t copies =
          fits(problem_, shape, kinds_[kind]) ? copies_within(shapes_[shape].demand, kinds_[kind].room) : 0;
      if (copies == 0 || copies == kUnlimited) continue;
      fitting_[kind].push_back(shape);
      // A kind with too few bins for the whole shape would make a poor start.
      const bool plenty = kinds_[kind].cost > 0 && kinds_[kind].count >= shapes_[shape].count / copies;
      const double each = (plenty ? kinds_[kind].cost : 2 * unit_) / static_cast<double>(copies);
      if (cheapest && each >= least) continue;
      cheapest = Pattern{kind, {{shape, static_cast<double>(copies)}}};
      least = each;
    }
    fleet_.prices.push_back(least);
    if (cheapest) add(std::move(*cheapest));
  }

  [[nodiscard]] bool may_replace(std::size_t shape, std::size_t other) const {
    return lies_within(shapes_[shape].demand, shapes_[other].demand) &&
           std::ranges::all_of(kinds_,
                               [&](const BinKind& kind) { return kind.takes[shape] || !kind.takes[other]; });
  }

  /// Lets a shape take the places of the next larger ones. That changes no optimum, but keeps the prices in
  /// order, and so saves most of the rounds.
  void add_substitutions(std::size_t shape) {
    std::vector<std::size_t> nearest;
    for (std::size_t other = 0; other < shapes_.size(); ++other) {
      if (other == shape || !may_replace(shape, other)) continue;
      if (std::ranges::any_of(nearest, [&](std::size_t known) { return may_replace(known, other); }))
        continue;
      std::erase_if(nearest, [&](std::size_t known) { return may_replace(other, known); });
      nearest.push_back(other);
    }
    for (const std::size_t other : nearest)
      master_.add_column(0, std::array{Simplex::Entry{shape, 1}, Simplex::Entry{other, -1}});
    fleet_.work += 20 * std::ssize(shapes_);
  }

  /// Adds the pattern as a column if that would lower the cost.
  bool add(Pattern pattern) {
    constexpr double kLeastGain = 1e-4;
    const double cost = kinds_[pattern.kind].cost / unit_;
    std::vector<Simplex::Entry> entries;
    if (!is_unlimited_) entries.push_back({shapes_.size() + pattern.kind, 1});
    for (const auto& [shape, count] : pattern.places) entries.push_back({shape, count});
    double gain = -cost;
    for (const auto [row, value] : entries) gain += master_.duals()[row] * value;
    if (gain < kLeastGain) return false;
    patterns_.emplace_back(master_.add_column(cost, entries), std::move(pattern));
    return true;
  }

  /// Adds patterns that would lower the cost, and returns whether it found any. The duals swing
  /// widely between rounds, so it prices at a mix of them and the best prices so far (Wentges).
  bool price_kinds(double smoothing) {
    constexpr double kNearlyPays = 0.998;
    const std::vector<double>& duals = master_.duals();
    std::vector<double> prices;
    for (std::size_t shape = 0; shape < shapes_.size(); ++shape)
      prices.push_back(smoothing * fleet_.prices[shape] +
                       (1 - smoothing) * std::max(0.0, duals[shape]) * unit_);
    std::vector<double> worth;
    bool added = false;
    complete_ = true;
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
      std::vector<Piece> pieces;
      for (const std::size_t shape : fitting_[kind]) {
        if (prices[shape] > 0) pieces.push_back({shape, prices[shape], shapes_[shape].demand});
      }
      // Most kinds of a catalogue cannot pay for themselves, which is quicker to prove than by how much.
      const double least = is_unlimited_ ? kNearlyPays * kinds_[kind].cost : 0;
      KnapsackResult found = fill_knapsack(std::move(pieces), kinds_[kind].room, effort_, least);
      fleet_.work += found.work;
      worth.push_back(found.bound);
      added = add({kind, std::move(found.best)}) || added;
      if (problem_.may_cut && !found.complete) added = add({kind, std::move(found.fractional)}) || added;
      complete_ = complete_ && found.complete;
    }
    raise_bound(prices, worth);
    return added;
  }

  /// Any prices give a bound: what the items are worth, less what the bins could gain by holding them. So do
  /// the same prices scaled, and the best scale is one at which some kind breaks even.
  void raise_bound(const std::vector<double>& prices, const std::vector<double>& worth) {
    constexpr double kRoundingMargin = 1e-9;
    double total = 0;
    for (std::size_t shape = 0; shape < shapes_.size(); ++shape)
      total += prices[shape] * static_cast<double>(shapes_[shape].count);
    for (std::size_t even = 0; even < kinds_.size(); ++even) {
      if (worth[even] <= 0 || kinds_[even].cost == 0) continue;
      const double scale = kinds_[even].cost / worth[even];
      double bound = scale * total * (1 - kRoundingMargin);
      for (std::size_t kind = 0; kind < kinds_.size(); ++kind)
        bound -=
            std::max(0.0, scale * worth[kind] - kinds_[kind].cost) * static_cast<double>(kinds_[kind].count);
      if (bound <= fleet_.bound) continue;
      fleet_.bound = bound;
      const auto scaled = [&](double value) { return scale * value; };
      std::ranges::transform(prices, fleet_.prices.begin(), scaled);
      std::ranges::transform(worth, fleet_.worth.begin(), scaled);
    }
  }

  const FleetProblem& problem_;
  const std::vector<ItemShape>& shapes_;
  const std::vector<BinKind>& kinds_;
  bool is_unlimited_;
  double unit_;
  /// Limits each search for a kind's best pattern.
  Work effort_ = 20'000;
  /// The last such searches all came to their end.
  bool complete_ = false;
  Simplex master_;
  /// Lists, for each kind, the shapes that may enter it and fit.
  std::vector<std::vector<std::size_t>> fitting_;
  /// Holds each pattern with its column.
  std::vector<std::pair<std::size_t, Pattern>> patterns_;
  Fleet fleet_;
};

}  // namespace

Fleet cheapest_fleet(const FleetProblem& problem, Work limit, const std::function<bool()>& stopped) {
  if (problem.kinds.empty()) return {.prices = std::vector<double>(problem.shapes.size())};
  return ColumnGeneration(problem).run(limit, stopped);
}

}  // namespace evenkeel::search
