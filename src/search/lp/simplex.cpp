#include "search/lp/simplex.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace evenkeel::search {
namespace {

constexpr double kLeastGain = 1e-6;
constexpr double kLeastPivot = 1e-5;
constexpr double kRoundingNoise = 1e-11;

}  // namespace

Simplex::Simplex(std::vector<double> right_side, const std::vector<double>& unit_costs)
    : rows_(right_side.size()),
      inverse_(rows_ * rows_),
      basic_values_(std::move(right_side)),
      duals_(unit_costs),
      direction_(rows_) {
  for (std::size_t row = 0; row < rows_; ++row) {
    basis_.push_back(add_column(unit_costs[row], std::array{Entry{row, 1}}));
    inverse_[row * rows_ + row] = 1;
  }
}

std::size_t Simplex::add_column(double cost, std::span<const Entry> entries) {
  costs_.push_back(cost);
  entries_.insert(entries_.end(), entries.begin(), entries.end());
  starts_.push_back(entries_.size());
  return costs_.size() - 1;
}

double Simplex::reduced_cost(std::size_t number) const {
  double cost = costs_[number];
  for (const auto [row, value] : column(number)) cost -= duals_[row] * value;
  return cost;
}

void Simplex::list_candidates() {
  constexpr std::size_t kCandidates = 32;
  candidates_.clear();
  for (std::size_t number = 0; number < costs_.size(); ++number) {
    if (const double cost = reduced_cost(number); cost < -kLeastGain) candidates_.emplace_back(cost, number);
  }
  const std::size_t kept = std::min(kCandidates, candidates_.size());
  std::ranges::partial_sort(candidates_, candidates_.begin() + static_cast<std::ptrdiff_t>(kept));
  candidates_.resize(kept);
  work_ += 2 * std::ssize(entries_);
}

Work Simplex::solve(Work limit) {
  work_ = 0;
  while (work_ < limit) {
    list_candidates();
    if (candidates_.empty()) break;
    // The candidates serve until they promise much less than the best of them did.
    const double enough = std::min(-kLeastGain, candidates_.front().first / 4);
    for (auto best = candidates_.front(); best.first <= enough && work_ < limit;
         best = std::ranges::min(candidates_)) {
      if (!pivot(best.second)) return work_;
      for (auto& [cost, number] : candidates_) cost = reduced_cost(number);
    }
  }
  return work_;
}

/// Harris's ratio test: of the rows that run out at nearly the same step, the largest pivot is the safest.
std::size_t Simplex::leaving_row() const {
  constexpr double kTolerance = 1e-7;
  double step = std::numeric_limits<double>::max();
  for (std::size_t row = 0; row < rows_; ++row) {
    if (direction_[row] > kLeastPivot)
      step = std::min(step, (basic_values_[row] + kTolerance) / direction_[row]);
  }
  std::size_t leaving = rows_;
  double largest = kLeastPivot;
  for (std::size_t row = 0; row < rows_; ++row) {
    if (direction_[row] <= largest || basic_values_[row] / direction_[row] > step) continue;
    leaving = row;
    largest = direction_[row];
  }
  return leaving;
}

bool Simplex::pivot(std::size_t entering) {
  const std::size_t rows = rows_;
  std::ranges::fill(direction_, 0);
  for (const auto [at, value] : column(entering)) {
    for (std::size_t row = 0; row < rows; ++row) direction_[row] += inverse_[at * rows + row] * value;
  }
  const std::size_t leaving = leaving_row();
  if (leaving == rows) return false;

  const double gain = reduced_cost(entering);
  const double pivot = direction_[leaving];
  const double step = basic_values_[leaving] / pivot;
  for (std::size_t row = 0; row < rows; ++row)
    basic_values_[row] = std::max(0.0, basic_values_[row] - step * direction_[row]);
  basic_values_[leaving] = step;
  basis_[leaving] = entering;
  for (std::size_t at = 0; at < rows; ++at) {
    const std::span<double> own(&inverse_[at * rows], rows);
    if (std::abs(own[leaving]) < kRoundingNoise) continue;
    const double factor = own[leaving] / pivot;
    for (std::size_t row = 0; row < rows; ++row) own[row] -= factor * direction_[row];
    own[leaving] = factor;
    duals_[at] += gain * factor;
    work_ += static_cast<Work>(rows / 3);
  }
  work_ += kWorkPerStep + static_cast<Work>(12 * rows);
  return true;
}

double Simplex::objective() const {
  double sum = 0;
  for (std::size_t row = 0; row < rows_; ++row) sum += costs_[basis_[row]] * basic_values_[row];
  return sum;
}

std::vector<double> Simplex::values() const {
  std::vector<double> all(costs_.size());
  for (std::size_t row = 0; row < rows_; ++row) all[basis_[row]] = basic_values_[row];
  return all;
}

}  // namespace evenkeel::search
