#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <vector>

#include "search/placement.h"
#include "search/random.h"
#include "search/sequencer.h"

namespace evenkeel::search {

/// The only link between a search and the world outside, shared by all threads.
struct Signals {
  /// Set from outside to end the search with the best that it has.
  std::atomic<bool> stop{false};
  std::atomic<std::int64_t> work{0};
};

/// Effort is counted, never timed, so that one input gives one result. A unit is the price of
/// comparing one candidate in one dimension: about a nanosecond.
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

  [[nodiscard]] Sequence sequence();
  /// Whether the placement can be reached and passes `condition`. If not, `stranded` may say why.
  [[nodiscard]] bool verify();
  /// Like verify(), but trusts a long plan unless `careful`: checking each of its steps would cost
  /// more than making them.
  [[nodiscard]] bool acceptable();
  /// For a search that was stopped: takes back the moves that cannot be ordered. Says whether what is
  /// left passes verify() and does no harm.
  [[nodiscard]] bool salvage();

  Placement placement;
  Random random;
  /// A further test of a placement. It says how much work it did.
  std::function<bool(Placement&, Work&)> condition;
  std::vector<Item> stranded;
  /// How many moves may go on parking, and how many the last verify() spent on it.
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
