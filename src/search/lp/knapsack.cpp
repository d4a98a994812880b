#include "search/lp/knapsack.h"

#include <algorithm>

#include "search/lp/simplex.h"

namespace evenkeel::search {
namespace {

/// A branch is cut unless it could beat the best by this factor. Proving the last thousandth takes longest.
constexpr double kWorthBranching = 1.0005;

/// Drops each piece whose place one that is worth as much could take.
void drop_dominated(std::vector<Piece>& pieces) {
  std::ranges::sort(pieces, {}, [](const Piece& piece) { return std::pair(-piece.value, piece.id); });
  std::vector<Piece> kept;
  for (const Piece& piece : pieces) {
    const auto replaces = [](const Piece& a, const Piece& b) {
      return a.value >= b.value && std::ranges::equal(a.demand, b.demand, std::less_equal{});
    };
    if (std::ranges::any_of(kept, [&](const Piece& other) { return replaces(other, piece); })) continue;
    kept.push_back(piece);
  }
  pieces = std::move(kept);
}

class KnapsackSearch {
 public:
  KnapsackSearch(std::vector<Piece> pieces, std::span<const Amount> room, Work limit, double least)
      : pieces_(std::move(pieces)), left_(room.begin(), room.end()), best_(least), limit_(limit) {}

  KnapsackResult run() {
    result_.work = 40 * std::ssize(pieces_);
    drop_dominated(pieces_);
    weigh_dimensions();
    rank_pieces();
    limit_ += result_.work;
    const double at_most = bound_from(0);
    descend(0, 0);
    result_.complete = result_.work < limit_;
    result_.bound = result_.complete ? std::min(at_most, best_ * kWorthBranching) : at_most;
    return std::move(result_);
  }

 private:
  /// Takes the weights from the duals of the relaxation, which makes the one weighted sum of the dimensions
  /// bound as tightly as all of them together.
  void weigh_dimensions() {
    const std::size_t dimensions = left_.size();
    Simplex relaxed(std::vector(dimensions, 1.0), std::vector(dimensions, 0.0));
    const auto size = [&](std::size_t d) { return static_cast<double>(std::max<Amount>(1, left_[d])); };
    std::vector<Simplex::Entry> entries(dimensions);
    for (const Piece& piece : pieces_) {
      for (std::size_t d = 0; d < dimensions; ++d)
        entries[d] = {d, static_cast<double>(piece.demand[d]) / size(d)};
      relaxed.add_column(-piece.value, entries);
    }
    result_.work += relaxed.solve(kMillion);
    const std::vector<double> shares = relaxed.values();
    for (std::size_t at = 0; at < pieces_.size(); ++at) {
      if (shares[dimensions + at] > 0)
        result_.fractional.emplace_back(pieces_[at].id, shares[dimensions + at]);
    }
    constexpr double kLeastWeight = 1e-9;
    for (std::size_t d = 0; d < dimensions; ++d)
      weights_.push_back(std::max(kLeastWeight, -relaxed.duals()[d]) / size(d));
  }

  [[nodiscard]] double weight_of(std::span<const Amount> amounts) const {
    double sum = 0;
    for (std::size_t d = 0; d < amounts.size(); ++d) sum += weights_[d] * static_cast<double>(amounts[d]);
    return sum;
  }

  void rank_pieces() {
    const auto yield = [&](const Piece& piece) { return piece.value / weight_of(piece.demand); };
    std::ranges::stable_sort(pieces_, std::greater{}, yield);
    for (const Piece& piece : pieces_) yields_.push_back(yield(piece));
    yields_.push_back(0);
  }

  /// Returns a value that the pieces from `first` on cannot pass in the room that is left.
  [[nodiscard]] double bound_from(std::size_t first) const { return weight_of(left_) * yields_[first]; }

  void take(const Piece& piece, std::int64_t copies) {
    for (std::size_t d = 0; d < left_.size(); ++d) left_[d] -= copies * piece.demand[d];
  }

  void descend(std::size_t first, double value) {
    if (value > best_) {
      best_ = value;
      result_.best = taken_;
    }
    const double weight = weight_of(left_);
    result_.work += 20;
    for (std::size_t at = first; at < pieces_.size() && result_.work < limit_; ++at) {
      if (value + weight * yields_[at] <= best_ * kWorthBranching) return;
      const Piece& piece = pieces_[at];
      result_.work += 4;
      for (std::int64_t copies = copies_within(piece.demand, left_); copies > 0 && result_.work < limit_;
           --copies) {
        const double with = value + static_cast<double>(copies) * piece.value;
        take(piece, copies);
        // Fewer copies leave their room to pieces that yield less, so they cannot promise more.
        const bool promising = with + bound_from(at + 1) > best_ * kWorthBranching;
        if (promising) {
          taken_.emplace_back(piece.id, static_cast<double>(copies));
          descend(at + 1, with);
          taken_.pop_back();
        }
        take(piece, -copies);
        if (!promising) break;
      }
    }
  }

  std::vector<Piece> pieces_;
  std::vector<Amount> left_;
  std::vector<double> weights_;
  /// Holds each piece's value for a unit of weight, in falling order, and then a zero.
  std::vector<double> yields_;
  Filling taken_;
  double best_;
  Work limit_;
  KnapsackResult result_;
};

}  // namespace

std::int64_t copies_within(std::span<const Amount> demand, std::span<const Amount> room) {
  for (std::size_t d = 0; d < demand.size(); ++d) {
    if (demand[d] > room[d]) return 0;
  }
  std::int64_t copies = kUnlimited;
  for (std::size_t d = 0; d < demand.size(); ++d) {
    if (demand[d] > 0) copies = std::min(copies, room[d] / demand[d]);
  }
  return copies;
}

KnapsackResult fill_knapsack(std::vector<Piece> pieces, std::span<const Amount> room, Work limit,
                             double least) {
  return KnapsackSearch(std::move(pieces), room, limit, least).run();
}

}  // namespace evenkeel::search
