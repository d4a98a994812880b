#include "usage/average.h"

#include "support/expect.h"

namespace evenkeel::testing {
namespace {

class Script final : public UsageSource {
 public:
  explicit Script(std::vector<Readings> samples) : samples_(std::move(samples)) {}
  Readings read() override { return samples_.at(next_++); }

 private:
  std::vector<Readings> samples_;
  std::size_t next_ = 0;
};

TEST(AnAverage, CoversOnlyWhatEverySampleHas) {
  Script script({{.nodes = {{"a", {100, 10}}}, .workloads = {{"old", {1, 1}}, {"web", {10, 2}}}},
                 {.nodes = {{"a", {300, 30}}}, .workloads = {{"new", {0, 0}}, {"web", {30, 4}}}}});
  int pauses = 0;
  const Readings expected{.nodes = {{"a", {200, 20}}}, .workloads = {{"web", {20, 3}}}};
  EXPECT_TRUE(usage::average(script, 2, [&] { ++pauses; }) == expected);
  EXPECT_EQ(pauses, 1);
}

}  // namespace
}  // namespace evenkeel::testing
