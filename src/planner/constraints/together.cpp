#include "planner/constraints/constraint.h"

namespace evenkeel::planner {
namespace {

class Together final : public Constraint {
 public:
  [[nodiscard]] RuleKind kind() const override { return RuleKind::kTogether; }

  /// Counts the domains in use beyond the first.
  [[nodiscard]] std::int64_t excess(const RuleFacts& /*facts*/, const DomainCounts& counts) const override {
    return std::max<std::int64_t>(0, std::ssize(counts.entries) - 1);
  }

  [[nodiscard]] bool allows(const RuleFacts& /*facts*/, const DomainCounts& /*counts*/,
                            MemberCounts /*arriving*/, std::int32_t /*domain*/) const override {
    return true;
  }

  [[nodiscard]] bool offends(const RuleFacts& /*facts*/, const DomainCounts& /*counts*/, MemberCounts /*own*/,
                             std::int32_t /*domain*/) const override {
    return true;
  }

  [[nodiscard]] std::int64_t moves_to_mend(const RuleFacts& /*facts*/,
                                           const DomainCounts& counts) const override {
    std::int32_t most = 0;
    for (const auto& entry : counts.entries) most = std::max(most, entry.members.counted);
    return counts.counted - most;
  }
};

}  // namespace

const Constraint& together_constraint() {
  static const Together constraint;
  return constraint;
}

}  // namespace evenkeel::planner
