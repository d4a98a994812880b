#include "planner/constraints/constraint.h"

namespace evenkeel::planner {
namespace {

class Apart final : public Constraint {
 public:
  [[nodiscard]] RuleKind kind() const override { return RuleKind::kApart; }

  /// Counts the pairs that clash. An even spread has the fewest, which is what a crowded group needs.
  [[nodiscard]] std::int64_t excess_in(std::int32_t domain, MemberCounts members) const override {
    return domain == kNoDomain ? 0 : std::int64_t{members.bound} * members.counted - members.both;
  }

  [[nodiscard]] bool allows(const RuleFacts& facts, const DomainCounts& counts, MemberCounts arriving,
                            std::int32_t domain) const override {
    if (facts.crowded) return true;
    const MemberCounts there = counts.in(domain);
    return excess_in(domain, there + arriving) == excess_in(domain, there);
  }

  [[nodiscard]] bool offends(const RuleFacts& /*facts*/, const DomainCounts& counts, MemberCounts own,
                             std::int32_t domain) const override {
    const MemberCounts all = counts.in(domain);
    return excess_in(domain, all) > excess_in(domain, all - own);
  }

  [[nodiscard]] bool is_at_its_best(const RuleFacts& facts, const DomainCounts& counts) const override {
    if (!facts.crowded || facts.domains == 0) return false;
    const std::int64_t each = counts.counted / facts.domains;
    const std::int64_t with_one_more = counts.counted % facts.domains;
    return counts.summed_excess == facts.domains * each * (each - 1) + 2 * each * with_one_more;
  }

  [[nodiscard]] std::int64_t moves_to_mend(const RuleFacts& /*facts*/,
                                           const DomainCounts& counts) const override {
    std::int64_t moves = 0;
    for (const auto& [domain, members] : counts.entries) {
      if (excess_in(domain, members) > 0) moves += std::max(1, members.both - 1);
    }
    return moves;
  }
};

}  // namespace

const Constraint& apart_constraint() {
  static const Apart constraint;
  return constraint;
}

}  // namespace evenkeel::planner
