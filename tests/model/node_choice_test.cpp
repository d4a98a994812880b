#include "model/jobs/node_choice.h"

#include <gmock/gmock.h>

#include <array>
#include <random>

namespace evenkeel::testing {
namespace {

bool offers_meet(const std::vector<Offer>& offers, unsigned subset, const Want& want, std::int64_t places) {
  std::vector<std::int64_t> missing = want.units;
  std::int64_t nodes = 0;
  for (std::size_t at = 0; at < offers.size(); ++at) {
    if ((subset >> at & 1U) == 0) continue;
    ++nodes;
    places -= offers[at].group ? 1 : 0;
    for (std::size_t unit = 0; unit < missing.size(); ++unit) missing[unit] -= offers[at].units[unit];
  }
  return places >= 0 && want.least_nodes <= nodes && nodes <= want.most_nodes &&
         std::ranges::max(missing) <= 0;
}

TEST(NodeChoice, FindsASetWheneverOneExistsAndNoNodeOfItIsNeedless) {
  int found = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](unsigned limit) { return static_cast<std::int64_t>(random() % limit); };
    std::vector<Offer> offers(7);
    for (Offer& offer : offers) {
      offer = {.cost = static_cast<std::size_t>(below(3)), .units = {4 * below(4), below(3)}};
      if (offer.cost > 0) offer.group = 0;
    }
    Want want{{1 + below(30), 1 + below(5)}, 1 + below(3)};
    want.most_nodes = want.least_nodes + below(3);
    const std::array places{below(5)};
    bool exists = false;
    for (unsigned subset = 0; subset < 128 && !exists; ++subset)
      exists = offers_meet(offers, subset, want, places[0]);

    const auto chosen = choose_nodes(offers, want, places).value_or(std::vector<std::size_t>{});
    unsigned subset = 0;
    for (const std::size_t at : chosen) subset |= 1U << at;
    ASSERT_EQ(offers_meet(offers, subset, want, places[0]), exists) << seed;
    for (const std::size_t at : chosen)
      ASSERT_FALSE(offers_meet(offers, subset ^ 1U << at, want, places[0])) << seed;
    found += exists ? 1 : 0;
  }
  EXPECT_GT(found, 300);
}

}  // namespace
}  // namespace evenkeel::testing
