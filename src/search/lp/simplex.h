#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "search/search.h"

/// A linear programme of up to a few hundred rows, whose columns may arrive between solves. It uses only the
/// four operations of IEEE arithmetic in a fixed order, so it reaches the same vertex on every machine. A
/// library would not promise that from one version or BLAS to the next.
namespace evenkeel::search {

/// Minimises the cost of non-negative columns that add up to the right-hand side, by the revised primal
/// simplex method with a dense inverse.
class Simplex {
 public:
  struct Entry {
    std::size_t row;
    double value;
  };

  /// Starts from one unit column for each row, which costs `unit_costs[row]` and has the row's number. No
  /// right-hand side may be negative.
  Simplex(std::vector<double> right_side, const std::vector<double>& unit_costs);

  /// Returns the number of the new column.
  std::size_t add_column(double cost, std::span<const Entry> entries);
  /// Pivots until the solution is optimal or `limit` is spent, and returns the work done. The programme must
  /// be bounded.
  Work solve(Work limit);

  [[nodiscard]] const std::vector<double>& duals() const { return duals_; }
  [[nodiscard]] double objective() const;
  /// Returns the value of each column.
  [[nodiscard]] std::vector<double> values() const;

 private:
  [[nodiscard]] std::span<const Entry> column(std::size_t number) const {
    return std::span(entries_).subspan(starts_[number], starts_[number + 1] - starts_[number]);
  }
  [[nodiscard]] double reduced_cost(std::size_t number) const;
  void list_candidates();
  /// Returns false if no row limits the entering column.
  bool pivot(std::size_t entering);
  [[nodiscard]] std::size_t leaving_row() const;

  std::size_t rows_;
  std::vector<double> costs_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> starts_{0};
  /// Holds the inverse of the basis, column after column.
  std::vector<double> inverse_;
  std::vector<std::size_t> basis_;
  std::vector<double> basic_values_;
  std::vector<double> duals_;
  std::vector<double> direction_;
  /// Lists the most promising columns of the last full pricing, with their reduced costs.
  std::vector<std::pair<double, std::size_t>> candidates_;
  Work work_ = 0;
};

}  // namespace evenkeel::search
