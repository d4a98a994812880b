#include "search/search.h"

#include <exception>
#include <thread>

namespace evenkeel::search {

void Search::spend(Work work) {
  spent_ += work;
  if (spent_ - reported_ < kMillion) return;
  signals_->work.fetch_add(spent_ - reported_, std::memory_order_relaxed);
  reported_ = spent_;
}

Sequence Search::sequence() {
  if (!sequencer_) return {};
  Sequencer& sequencer = *sequencer_;
  spend(4 * kWorkPerStep * std::ssize(placement.moved()));
  return sequencer.order(placement, most_parked);
}

bool Search::verify() {
  Sequence order = sequence();
  stranded = std::move(order.stranded);
  parked = order.parked;
  if (!stranded.empty()) return false;
  Work work = 0;
  const bool passes = !condition || condition(placement, work);
  spend(work);
  return passes;
}

bool Search::salvage() {
  for (const Item item : sequence().stranded) placement.move(item, placement.spec(item).origin);
  return placement.cost().new_violations == 0 && verify();
}

bool Search::acceptable() {
  constexpr std::size_t kLongPlan = 600;
  if (!placement.loads().keeps_floors()) return false;
  return (!careful && !condition && placement.moved().size() > kLongPlan) || verify();
}

void run_in_parallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> failures(count);
  const auto work = [&] {
    for (std::size_t number = next++; number < count; number = next++) {
      try {
        task(number);
      } catch (...) {
        failures[number] = std::current_exception();
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t running = 1; running < std::min(threads, count); ++running) helpers.emplace_back(work);
    work();
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace evenkeel::search
