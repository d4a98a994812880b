#pragma once

#include <memory>
#include <span>
#include <vector>

#include "search/problem.h"

/// The interface through which a caller adds its own rules and costs to the search, beside the loads of the
/// bins.
namespace evenkeel::search {

/// A rule or a cost that follows the items as they move. A new term starts with every item at its origin.
///
/// lift() and place() must be exact inverses, because a placement undoes a change by making the opposite one.
class Term {
 public:
  Term() = default;
  Term(const Term&) = default;
  Term& operator=(const Term&) = delete;
  virtual ~Term() = default;

  /// Returns a copy with the present state, which a copy of the placement can change on another thread.
  [[nodiscard]] virtual std::unique_ptr<Term> clone() const = 0;
  /// Returns whether the item matters to this term. A placement asks once for each item, and reports no moves
  /// of the others.
  [[nodiscard]] virtual bool watches(Item item) const = 0;

  /// Returns whether a lifted item may be placed in `bin`.
  [[nodiscard]] virtual bool admits(Item /*item*/, Bin /*bin*/) const { return true; }
  /// Notes that the item has left `bin`, and adds the resulting change to `cost`.
  virtual void lift(Item item, Bin bin, Cost& cost) = 0;
  /// Notes that the item has entered `bin`, and adds the resulting change to `cost`.
  virtual void place(Item item, Bin bin, Cost& cost) = 0;

  /// Computes the term's whole cost with each item in `bins[item]`. It must use none of the state that lift()
  /// and place() keep, so that it can check them.
  [[nodiscard]] virtual Cost cost_of(std::span<const Bin> bins) const = 0;
  /// Returns a lower bound on the moves that meet all of this term's requirements.
  [[nodiscard]] virtual std::int64_t bound() const { return 0; }

  /// Returns the weight of the requirement that moving the item out of `at` could meet, or zero.
  [[nodiscard]] virtual std::int64_t unmet_of(Item /*item*/, Bin /*at*/) const { return 0; }
  /// Returns an item whose leaving would help admit `item` to `bin`, or kNoItem. `bins` says where each item
  /// is.
  [[nodiscard]] virtual Item blocker(Item /*item*/, Bin /*bin*/, std::span<const Bin> /*bins*/) const {
    return kNoItem;
  }
  /// Appends the items that ought to share a bin with this one.
  virtual void add_companions(Item /*item*/, std::vector<Item>& /*companions*/) const {}
};

/// A list of terms that clones them when it is copied, so that each placement has its own.
class Terms {
 public:
  Terms() = default;
  Terms(const Terms& other) {
    for (const auto& term : other.terms_) terms_.push_back(term->clone());
  }
  Terms(Terms&&) = default;
  Terms& operator=(const Terms&) = delete;
  Terms& operator=(Terms&&) = default;
  ~Terms() = default;

  void add(std::unique_ptr<Term> term) { terms_.push_back(std::move(term)); }
  [[nodiscard]] std::size_t size() const { return terms_.size(); }
  [[nodiscard]] Term& operator[](std::size_t position) const { return *terms_[position]; }
  [[nodiscard]] auto begin() const { return terms_.begin(); }
  [[nodiscard]] auto end() const { return terms_.end(); }

 private:
  std::vector<std::unique_ptr<Term>> terms_;
};

}  // namespace evenkeel::search
