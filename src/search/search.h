#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <vector>

#include "search/placement.h"
#include "search/random.h"
#include "search/sequencer.h"

/// What all search strategies share: the placement, the random numbers, the count of effort, and the test of
/// whether a result can be carried out.
namespace evenkeel::search {

/// The only link between a search and the world outside, shared by all threads.
struct Signals {
  /// Setting this from outside ends the search with the best that it has.
  std::atomic<bool> stop{false};
  /// Counts the work done so far, for a display of progress.
  std::atomic<std::int64_t> work{0};
};

/// Effort is counted, never timed, so that one input gives one result. A unit is the work of comparing one
/// candidate in one dimension, which takes about a nanosecond.
using Work = std::int64_t;
inline constexpr Work kMillion = 1'000'000;
inline constexpr Work kWorkPerStep = 100;

/// A placement, with what every strategy needs in order to work on it.
class Search {
 public:
  /// With a `sequencer`, only placements that it can order are acceptable.
  Search(Placement start, std::optional<Sequencer> sequencer, std::uint64_t seed, Signals& signals)
      : placement(std::move(start)), random(seed), sequencer_(std::move(sequencer)), signals_(&signals) {}

  void spend(Work work);
  [[nodiscard]] Work spent() const { return spent_; }
  [[nodiscard]] bool stopped() const { return signals_->stop.load(std::memory_order_relaxed); }

  /// Orders the moves that lead to the placement. Without a sequencer the result is empty.
  [[nodiscard]] Sequence sequence();
  /// Returns whether the moves have a legal order and the placement passes `condition`. Items that cannot be
  /// ordered are left in `stranded`.
  [[nodiscard]] bool verify();
  /// Works like verify(), but trusts a long plan unless `careful` or `condition` is set. Ordering such a plan
  /// after each change would cost more than the search itself. No load may be below its floor.
  [[nodiscard]] bool acceptable();
  /// Takes back the moves that cannot be ordered, as after a search was stopped. Returns whether the rest
  /// passes verify() and makes no rule worse.
  [[nodiscard]] bool salvage();

  Placement placement;
  Random random;
  /// If this is set, a placement must pass it too. It adds the work that it did to its second argument.
  std::function<bool(Placement&, Work&)> condition;
  std::vector<Item> stranded;
  /// These count the moves that may be spent on parking items, and those that the last verify() spent.
  std::int64_t most_parked = 0;
  std::int64_t parked = 0;
  bool careful = false;

 private:
  std::optional<Sequencer> sequencer_;
  Signals* signals_;
  Work spent_ = 0;
  Work reported_ = 0;
};

/// A share of a search's effort, counted from now.
class Allowance {
 public:
  Allowance(const Search& search, Work work) : search_(&search), end_(search.spent() + work) {}

  [[nodiscard]] bool remains() const { return left() > 0 && !search_->stopped(); }
  [[nodiscard]] Work left() const { return end_ - search_->spent(); }

 private:
  const Search* search_;
  Work end_;
};

/// Runs `task` for each number below `count` on up to `threads` threads, and rethrows the first failure.
void run_in_parallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& task);

}  // namespace evenkeel::search
