#include "planner/law.h"

namespace evenkeel::planner {
namespace {

class Together final : public Law {
 public:
  [[nodiscard]] RuleKind kind() const override { return RuleKind::kTogether; }

  /// Domains beyond the first.
  [[nodiscard]] std::int64_t excess(const RuleFacts& /*facts*/, const Census& census) const override {
    return std::max<std::int64_t>(0, std::ssize(census.entries) - 1);
  }

  [[nodiscard]] bool allows(const RuleFacts& /*facts*/, const Census& /*census*/, Tally /*arriving*/,
                            std::int32_t /*domain*/) const override {
    return true;
  }

  [[nodiscard]] bool offends(const RuleFacts& /*facts*/, const Census& /*census*/, Tally /*own*/,
                             std::int32_t /*domain*/) const override {
    return true;
  }

  [[nodiscard]] std::int64_t moves_to_mend(const RuleFacts& /*facts*/, const Census& census) const override {
    std::int32_t most = 0;
    for (const auto& entry : census.entries) most = std::max(most, entry.tally.counted);
    return census.counted - most;
  }
};

}  // namespace

const Law& together_law() {
  static const Together law;
  return law;
}

}  // namespace evenkeel::planner
