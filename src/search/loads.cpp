#include "search/loads.h"

namespace evenkeel::search {

Loads::Loads(const Problem& problem) : load_(problem.base), costs_(problem.bins) {
  set_targets({std::vector(problem.dimensions, Dimension(problem.bins))});
}

void Loads::set_targets(Targets targets) {
  targets_ = std::move(targets);
  stressed_.clear();
  plain_weight_.clear();
  penalised_.clear();
  floored_ = false;
  for (const Dimension& dimension : targets_.dimensions) {
    if (dimension.penalised) penalised_.push_back(plain_weight_.size());
    plain_weight_.push_back(dimension.weight);
    floored_ = floored_ || dimension.floored;
  }
  for (Bin bin = 0; bin < costs_.size(); ++bin) recompute_costs(bin);
}

void Loads::set_band(std::size_t dimension, Bin bin, Amount low, Amount high) {
  targets_.dimensions[dimension].low[bin] = low;
  targets_.dimensions[dimension].high[bin] = high;
  recompute_costs(bin);
}

void Loads::add(Bin bin, std::span<const Amount> demand, int sign) {
  for (std::size_t d = 0; d < demand.size(); ++d) load_[d][bin] += sign * demand[d];
  recompute_costs(bin);
}

void Loads::recompute_costs(Bin bin) {
  std::int64_t cost = 0;
  for (const std::size_t d : penalised_) cost += cost_at(d, bin, load_[d][bin]);
  total_ += cost - costs_[bin];
  costs_[bin] = cost;
}

std::int64_t Loads::delta(Bin bin, std::span<const Amount> demand, int sign) const {
  std::int64_t change = -costs_[bin];
  for (const std::size_t d : penalised_) change += cost_at(d, bin, load_[d][bin] + sign * demand[d]);
  return change;
}

bool Loads::fits(Bin bin, std::span<const Amount> demand) const {
  for (std::size_t d = 0; d < demand.size(); ++d) {
    if (demand[d] > 0 && load_[d][bin] + demand[d] > targets_.dimensions[d].cap[bin]) return false;
  }
  return true;
}

bool Loads::spares(Bin bin, std::span<const Amount> leaving, std::span<const Amount> arriving) const {
  for (std::size_t d = 0; d < leaving.size(); ++d) {
    const std::vector<Amount>& floor = targets_.dimensions[d].floor;
    const Amount left = load_[d][bin] - leaving[d] + (arriving.empty() ? 0 : arriving[d]);
    if (!floor.empty() && left < floor[bin]) return false;
  }
  return true;
}

bool Loads::keeps_floors() const {
  // The sign bit gathers the shortfalls, which lets the compiler vectorise the loop.
  Amount signs = 0;
  for (std::size_t d = 0; d < load_.size(); ++d) {
    const std::vector<Amount>& floor = targets_.dimensions[d].floor;
    for (std::size_t bin = 0; bin < floor.size(); ++bin) signs |= load_[d][bin] - floor[bin];
  }
  return signs >= 0;
}

void Loads::scan(BinRange range, std::span<const Amount> demand, std::vector<std::int64_t>& deltas) const {
  deltas.resize(range.size());
  std::ranges::transform(costs(range), deltas.begin(), std::negate{});
  for (std::size_t d = 0; d < demand.size(); ++d) {
    const Dimension& target = targets_.dimensions[d];
    if (target.penalised) add_costs(column(d, range), demand[d], deltas.data());
    if (target.capped && demand[d] > 0) block_full(column(d, range), demand[d], deltas.data());
  }
}

Column Loads::column(std::size_t dimension, BinRange range) const {
  const Dimension& target = targets_.dimensions[dimension];
  const Bin first = range.first;
  return {.load = load_[dimension].data() + first,
          .cap = target.cap.data() + first,
          .low = target.low.data() + first,
          .high = target.high.data() + first,
          .weight = target.weight.data() + first,
          .size = range.size(),
          .shift = target.shift,
          .squared = targets_.squared};
}

Cell Loads::cell(std::size_t dimension, Bin bin) const {
  const Dimension& target = targets_.dimensions[dimension];
  return {load_[dimension][bin], target.cap[bin], target.low[bin], target.high[bin], target.weight[bin]};
}

void Loads::stress(Bin bin) {
  // The limit keeps weighted distances far from overflowing.
  constexpr std::int64_t kHeaviest = 1 << 14;
  for (const std::size_t d : penalised_) {
    std::int64_t& weight = targets_.dimensions[d].weight[bin];
    const std::int64_t plain = plain_weight_[d][bin];
    if (cost_at(d, bin, load_[d][bin]) == 0 || weight >= kHeaviest * plain) continue;
    if (weight == plain) stressed_.push_back({d, bin});
    weight += std::max(plain, weight / 3);
  }
  recompute_costs(bin);
  if (++stresses_ % (5 * std::ssize(costs_) / 2) == 0) fade_stress();
}

void Loads::fade_stress() {
  std::erase_if(stressed_, [&](Stress stress) {
    std::int64_t& weight = targets_.dimensions[stress.dimension].weight[stress.bin];
    const std::int64_t plain = plain_weight_[stress.dimension][stress.bin];
    weight = std::max(plain, weight / 2);
    recompute_costs(stress.bin);
    return weight == plain;
  });
}

void Loads::relax() {
  for (const auto [d, bin] : stressed_) {
    targets_.dimensions[d].weight[bin] = plain_weight_[d][bin];
    recompute_costs(bin);
  }
  stressed_.clear();
  stresses_ = 0;
}

}  // namespace evenkeel::search
