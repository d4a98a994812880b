#include "state/journal.h"

#include <gtest/gtest.h>

namespace evenkeel::state {
namespace {

constexpr std::int64_t kYears = std::int64_t{2} * 366 * 24 * 3600;

void run(Journal& journal, std::int64_t time, int steps = 1) {
  journal.begin_run("id", "name", time);
  for (int step = 0; step < steps; ++step) static_cast<void>(journal.intend({}, time));
}

TEST(Journal, ForgetsWhatIsOverAYearOldButNotItsLastThousandRuns) {
  Journal journal;
  for (int time = 0; time < 1100; ++time) run(journal, time);
  EXPECT_EQ(journal.latest(2000).size(), 1100);
  run(journal, kYears);
  const std::vector<Entry> kept = journal.latest(2000);
  EXPECT_EQ(kept.size(), 1001);
  EXPECT_EQ(kept.front().begun, 100);
}

TEST(Journal, KeepsTheRunsThatHoldItsLastHundredThousandSteps) {
  Journal journal;
  run(journal, 1, 5);
  run(journal, 2, 100'001);
  run(journal, 3);
  const std::vector<Entry> kept = journal.latest(200'000);
  EXPECT_EQ(kept.size(), 100'002);
  EXPECT_EQ(kept.front().begun, 2);
}

}  // namespace
}  // namespace evenkeel::state
