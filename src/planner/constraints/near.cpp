#include "planner/constraints/constraint.h"

namespace evenkeel::planner {
namespace {

class Near final : public Constraint {
 public:
  [[nodiscard]] RuleKind kind() const override { return RuleKind::kNear; }

  /// Counts the bound workloads that have no other counted one in their domain.
  [[nodiscard]] std::int64_t excess_in(std::int32_t domain, MemberCounts members) const override {
    if (domain == kNoDomain || members.counted == 0) return members.bound;
    return members.counted == 1 ? members.both : 0;
  }

  /// Excuses the group's only counted workload, since the first of a group has nobody to be near.
  [[nodiscard]] std::int64_t excess(const RuleFacts& /*facts*/, const DomainCounts& counts) const override {
    const auto is_first = [&](const DomainCounts::Entry& entry) {
      return entry.domain != kNoDomain && entry.members.both > 0;
    };
    return counts.summed_excess -
           (counts.counted == 1 && std::ranges::any_of(counts.entries, is_first) ? 1 : 0);
  }

  [[nodiscard]] bool allows(const RuleFacts& /*facts*/, const DomainCounts& counts, MemberCounts arriving,
                            std::int32_t domain) const override {
    if (arriving.bound == 0) return true;
    return domain != kNoDomain &&
           (counts.in(domain).counted > 0 || (counts.counted == 0 && arriving.both > 0));
  }

  [[nodiscard]] bool offends(const RuleFacts& /*facts*/, const DomainCounts& counts, MemberCounts own,
                             std::int32_t domain) const override {
    if (own.bound == 0) return false;
    if (domain == kNoDomain) return true;
    const bool first = own.both > 0 && counts.counted == own.counted;
    return counts.in(domain).counted == own.counted && !first;
  }
};

}  // namespace

const Constraint& near_constraint() {
  static const Near constraint;
  return constraint;
}

}  // namespace evenkeel::planner
