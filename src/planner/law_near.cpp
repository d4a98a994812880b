#include "planner/law.h"

namespace evenkeel::planner {
namespace {

class Near final : public Law {
 public:
  [[nodiscard]] RuleKind kind() const override { return RuleKind::kNear; }

  /// Bound workloads with no other counted one beside them.
  [[nodiscard]] std::int64_t excess_in(std::int32_t domain, Tally tally) const override {
    if (domain == kNoDomain || tally.counted == 0) return tally.bound;
    return tally.counted == 1 ? tally.both : 0;
  }

  [[nodiscard]] std::int64_t excess(const RuleFacts& /*facts*/, const Census& census) const override {
    const auto is_first = [&](const Census::Entry& entry) {
      return entry.domain != kNoDomain && entry.tally.both > 0;
    };
    return census.summed_excess -
           (census.counted == 1 && std::ranges::any_of(census.entries, is_first) ? 1 : 0);
  }

  [[nodiscard]] bool allows(const RuleFacts& /*facts*/, const Census& census, Tally arriving,
                            std::int32_t domain) const override {
    if (arriving.bound == 0) return true;
    return domain != kNoDomain &&
           (census.in(domain).counted > 0 || (census.counted == 0 && arriving.both > 0));
  }

  [[nodiscard]] bool offends(const RuleFacts& /*facts*/, const Census& census, Tally own,
                             std::int32_t domain) const override {
    if (own.bound == 0) return false;
    if (domain == kNoDomain) return true;
    const bool first = own.both > 0 && census.counted == own.counted;
    return census.in(domain).counted == own.counted && !first;
  }
};

}  // namespace

const Law& near_law() {
  static const Near law;
  return law;
}

}  // namespace evenkeel::planner
