#include <limits>

#include "planner/law.h"

namespace evenkeel::planner {
namespace {

/// The lowest count of any domain, empty ones included.
std::int32_t minimum(const RuleFacts& facts, const Census& census) {
  if (facts.domains < facts.rule->min_domains || census.counted < facts.domains) return 0;
  std::int32_t lowest = std::numeric_limits<std::int32_t>::max();
  std::int32_t occupied = 0;
  for (const auto& [domain, tally] : census.entries) {
    if (domain == kNoDomain) continue;
    lowest = std::min(lowest, tally.counted);
    ++occupied;
  }
  return occupied < facts.domains ? 0 : lowest;
}

class Spread final : public Law {
 public:
  [[nodiscard]] RuleKind kind() const override { return RuleKind::kSpread; }

  /// Workloads beyond the allowed skew.
  [[nodiscard]] std::int64_t excess(const RuleFacts& facts, const Census& census) const override {
    const std::int64_t most = std::int64_t{minimum(facts, census)} + facts.rule->max_skew;
    std::int64_t beyond = 0;
    for (const auto& [domain, tally] : census.entries) {
      if (domain != kNoDomain) beyond += std::max<std::int64_t>(0, tally.counted - most);
    }
    return beyond;
  }

  [[nodiscard]] bool allows(const RuleFacts& facts, const Census& census, Tally arriving,
                            std::int32_t domain) const override {
    if (arriving.bound == 0) return true;
    return domain != kNoDomain &&
           census.in(domain).counted + arriving.counted - minimum(facts, census) <= facts.rule->max_skew;
  }

  [[nodiscard]] bool offends(const RuleFacts& facts, const Census& census, Tally own,
                             std::int32_t domain) const override {
    return own.counted > 0 && domain != kNoDomain &&
           census.in(domain).counted - minimum(facts, census) > facts.rule->max_skew;
  }
};

}  // namespace

const Law& spread_law() {
  static const Spread law;
  return law;
}

}  // namespace evenkeel::planner
