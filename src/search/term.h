#pragma once

#include <memory>
#include <span>
#include <vector>

#include "search/problem.h"

namespace evenkeel::search {

/// A rule or a cost beyond the loads of the bins. A new term starts with every item at its origin.
///
/// lift() and place() are exact inverses, which is all that undoing needs.
class Term {
 public:
  Term() = default;
  Term(const Term&) = default;
  Term& operator=(const Term&) = delete;
  virtual ~Term() = default;

  [[nodiscard]] virtual std::unique_ptr<Term> clone() const = 0;
  /// Asked once for each item. The term hears nothing more of those that it does not watch.
  [[nodiscard]] virtual bool watches(Item item) const = 0;

  /// Whether a lifted item may be placed in `bin`.
  [[nodiscard]] virtual bool admits(Item /*item*/, Bin /*bin*/) const { return true; }
  /// Both add what they change to `cost`.
  virtual void lift(Item item, Bin bin, Cost& cost) = 0;
  virtual void place(Item item, Bin bin, Cost& cost) = 0;

  /// The slow twin of lift() and place(): it uses none of their state.
  [[nodiscard]] virtual Cost cost_of(std::span<const Bin> bins) const = 0;
  /// No placement has fewer moves and none of this term's duty.
  [[nodiscard]] virtual std::int64_t bound() const { return 0; }

  /// The weight of the duty that moving this item could meet, or zero.
  [[nodiscard]] virtual std::int64_t unmet_of(Item /*item*/, Bin /*at*/) const { return 0; }
  /// An item whose leaving would help admit `item` to `bin`, or kNoItem.
  [[nodiscard]] virtual Item blocker(Item /*item*/, Bin /*bin*/, std::span<const Bin> /*bins*/) const {
    return kNoItem;
  }
  /// Appends the items that ought to share a bin with this one.
  virtual void add_companions(Item /*item*/, std::vector<Item>& /*companions*/) const {}
};

/// Terms that are copied along with their owner.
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
