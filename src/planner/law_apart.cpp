#include "planner/law.h"

namespace evenkeel::planner {
namespace {

class Apart final : public Law {
 public:
  [[nodiscard]] RuleKind kind() const override { return RuleKind::kApart; }

  /// Pairs that clash. An even spread has the fewest, which is what a crowded group needs.
  [[nodiscard]] std::int64_t excess_in(std::int32_t domain, Tally tally) const override {
    return domain == kNoDomain ? 0 : std::int64_t{tally.bound} * tally.counted - tally.both;
  }

  [[nodiscard]] bool allows(const RuleFacts& facts, const Census& census, Tally arriving,
                            std::int32_t domain) const override {
    if (facts.crowded) return true;
    const Tally there = census.in(domain);
    return excess_in(domain, there + arriving) == excess_in(domain, there);
  }

  [[nodiscard]] bool offends(const RuleFacts& /*facts*/, const Census& census, Tally own,
                             std::int32_t domain) const override {
    const Tally all = census.in(domain);
    return excess_in(domain, all) > excess_in(domain, all - own);
  }

  [[nodiscard]] bool is_at_its_best(const RuleFacts& facts, const Census& census) const override {
    if (!facts.crowded || facts.domains == 0) return false;
    const std::int64_t each = census.counted / facts.domains;
    const std::int64_t with_one_more = census.counted % facts.domains;
    return census.summed_excess == facts.domains * each * (each - 1) + 2 * each * with_one_more;
  }

  [[nodiscard]] std::int64_t moves_to_mend(const RuleFacts& /*facts*/, const Census& census) const override {
    std::int64_t moves = 0;
    for (const auto& [domain, tally] : census.entries) {
      if (excess_in(domain, tally) > 0) moves += std::max(1, tally.both - 1);
    }
    return moves;
  }
};

}  // namespace

const Law& apart_law() {
  static const Apart law;
  return law;
}

}  // namespace evenkeel::planner
