#pragma once

#include <span>
#include <vector>

#include "search/kernels.h"
#include "search/targets.h"

/// The load part of a placement's cost. Loads are stored by dimension and then by bin, so that the kernels
/// can scan many bins at once.
namespace evenkeel::search {

/// Tracks what each bin holds, and what that costs under the present targets.
class Loads {
 public:
  explicit Loads(const Problem& problem);

  void set_targets(Targets targets);
  [[nodiscard]] const Targets& targets() const { return targets_; }
  void set_band(std::size_t dimension, Bin bin, Amount low, Amount high);

  /// Adds `demand` to the bin if `sign` is 1, and takes it away if `sign` is -1.
  void add(Bin bin, std::span<const Amount> demand, int sign);

  [[nodiscard]] Amount load(std::size_t dimension, Bin bin) const { return load_[dimension][bin]; }
  [[nodiscard]] std::int64_t cost() const { return total_; }
  [[nodiscard]] std::int64_t cost(Bin bin) const { return costs_[bin]; }
  [[nodiscard]] std::span<const std::int64_t> costs(BinRange range) const {
    return {costs_.data() + range.first, range.size()};
  }
  [[nodiscard]] std::int64_t cost_at(std::size_t dimension, Bin bin, Amount load) const {
    const Dimension& target = targets_.dimensions[dimension];
    const Amount over = load - target.high[bin];
    const Amount under = target.low[bin] - load;
    return targets_.squared ? distance_cost<true>(over, under, target.weight[bin], target.shift)
                            : distance_cost<false>(over, under, target.weight[bin], target.shift);
  }
  /// Returns how add() would change the cost.
  [[nodiscard]] std::int64_t delta(Bin bin, std::span<const Amount> demand, int sign) const;
  /// Returns whether `demand` stays within the bin's caps in each dimension that it uses.
  [[nodiscard]] bool fits(Bin bin, std::span<const Amount> demand) const;
  /// Returns whether the bin stays on or above its floors if `arriving`, which may be empty, replaces
  /// `leaving`.
  [[nodiscard]] bool spares(Bin bin, std::span<const Amount> leaving, std::span<const Amount> arriving) const;
  [[nodiscard]] bool keeps_floors() const;
  /// Returns whether any target has a low mark, so that adding load can lower the cost.
  [[nodiscard]] bool floored() const { return floored_; }

  /// Fills `deltas` with the change from adding `demand` to each bin, or kBlocked where it does not fit.
  void scan(BinRange range, std::span<const Amount> demand, std::vector<std::int64_t>& deltas) const;
  [[nodiscard]] Column column(std::size_t dimension, BinRange range) const;
  [[nodiscard]] Cell cell(std::size_t dimension, Bin bin) const;

  /// Raises the weights of the bin's missed targets, so that a descent can leave a local minimum.
  void stress(Bin bin);
  /// Returns the factor by which stress() has raised a target's weight.
  [[nodiscard]] std::int64_t stress_on(std::size_t dimension, Bin bin) const {
    return targets_.dimensions[dimension].weight[bin] / plain_weight_[dimension][bin];
  }
  /// Undoes every stress().
  void relax();

 private:
  void recompute_costs(Bin bin);
  /// Halves the raised weights, since old stress says little about where the search is stuck now.
  void fade_stress();

  struct Stress {
    std::size_t dimension;
    Bin bin;
  };

  Targets targets_;
  std::vector<std::vector<Amount>> load_;
  std::vector<std::vector<std::int64_t>> plain_weight_;
  std::vector<std::size_t> penalised_;
  std::vector<Stress> stressed_;
  std::vector<std::int64_t> costs_;
  std::int64_t total_ = 0;
  std::int64_t stresses_ = 0;
  bool floored_ = false;
};

}  // namespace evenkeel::search
