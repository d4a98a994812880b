#include <limits>

#include "planner/constraints/constraint.h"

namespace evenkeel::planner {
namespace {

/// Returns the lowest count of any domain, empty ones included. It is zero if the rule has too few domains.
std::int32_t minimum(const RuleFacts& facts, const DomainCounts& counts) {
  if (facts.domains < facts.rule->min_domains || counts.counted < facts.domains) return 0;
  std::int32_t lowest = std::numeric_limits<std::int32_t>::max();
  std::int32_t occupied = 0;
  for (const auto& [domain, members] : counts.entries) {
    if (domain == kNoDomain) continue;
    lowest = std::min(lowest, members.counted);
    ++occupied;
  }
  return occupied < facts.domains ? 0 : lowest;
}

class Spread final : public Constraint {
 public:
  [[nodiscard]] RuleKind kind() const override { return RuleKind::kSpread; }

  /// Counts the workloads beyond the allowed skew.
  [[nodiscard]] std::int64_t excess(const RuleFacts& facts, const DomainCounts& counts) const override {
    const std::int64_t most = std::int64_t{minimum(facts, counts)} + facts.rule->max_skew;
    std::int64_t beyond = 0;
    for (const auto& [domain, members] : counts.entries) {
      if (domain != kNoDomain) beyond += std::max<std::int64_t>(0, members.counted - most);
    }
    return beyond;
  }

  [[nodiscard]] bool allows(const RuleFacts& facts, const DomainCounts& counts, MemberCounts arriving,
                            std::int32_t domain) const override {
    if (arriving.bound == 0) return true;
    return domain != kNoDomain &&
           counts.in(domain).counted + arriving.counted - minimum(facts, counts) <= facts.rule->max_skew;
  }

  [[nodiscard]] bool offends(const RuleFacts& facts, const DomainCounts& counts, MemberCounts own,
                             std::int32_t domain) const override {
    return own.counted > 0 && domain != kNoDomain &&
           counts.in(domain).counted - minimum(facts, counts) > facts.rule->max_skew;
  }
};

}  // namespace

const Constraint& spread_constraint() {
  static const Spread constraint;
  return constraint;
}

}  // namespace evenkeel::planner
