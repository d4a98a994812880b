#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/rule.h"

namespace evenkeel::planner {

/// How many workloads a rule binds, counts, and does both to.
struct MemberCounts {
  std::int32_t bound = 0;
  std::int32_t counted = 0;
  std::int32_t both = 0;

  MemberCounts operator+(MemberCounts other) const {
    return {bound + other.bound, counted + other.counted, both + other.both};
  }
  MemberCounts operator-(MemberCounts other) const {
    return {bound - other.bound, counted - other.counted, both - other.both};
  }
};

/// Where one rule's workloads are.
struct DomainCounts {
  struct Entry {
    std::int32_t domain;
    MemberCounts members;
  };

  /// Sorted, and only the domains that hold someone. kNoDomain is among them.
  std::vector<Entry> entries;
  /// The sum of Constraint::excess_in() over the entries.
  std::int64_t summed_excess = 0;
  /// Counted workloads that are in some domain.
  std::int32_t counted = 0;

  [[nodiscard]] MemberCounts in(std::int32_t domain) const {
    const auto found = std::ranges::lower_bound(entries, domain, {}, &Entry::domain);
    return found != entries.end() && found->domain == domain ? found->members : MemberCounts{};
  }
};

struct RuleFacts {
  const Rule* rule = nullptr;
  std::int32_t domains = 0;
  bool crowded = false;
};

/// What one kind of rule means. A new kind implements this and is listed in terms.cpp.
class Constraint {
 public:
  Constraint() = default;
  Constraint(const Constraint&) = delete;
  Constraint& operator=(const Constraint&) = delete;
  virtual ~Constraint() = default;

  [[nodiscard]] virtual RuleKind kind() const = 0;
  /// Whether workloads that the census leaves out may arrive in `domain`.
  [[nodiscard]] virtual bool allows(const RuleFacts& facts, const DomainCounts& counts, MemberCounts arriving,
                                    std::int32_t domain) const = 0;
  /// Whether these workloads in `domain` are part of what breaks a broken rule.
  [[nodiscard]] virtual bool offends(const RuleFacts& facts, const DomainCounts& counts, MemberCounts own,
                                     std::int32_t domain) const = 0;

  /// How badly the rule is broken; zero if it holds. A law whose measure is a sum over domains
  /// gives only excess_in(), and is then updated in constant time.
  [[nodiscard]] virtual std::int64_t excess(const RuleFacts& /*facts*/, const DomainCounts& counts) const {
    return counts.summed_excess;
  }
  [[nodiscard]] virtual std::int64_t excess_in(std::int32_t /*domain*/, MemberCounts /*members*/) const {
    return 0;
  }
  /// Whether it is broken no more than it must be, so that searching is in vain.
  [[nodiscard]] virtual bool is_at_its_best(const RuleFacts& /*facts*/,
                                            const DomainCounts& /*counts*/) const {
    return false;
  }
  /// No fewer moves mend it.
  [[nodiscard]] virtual std::int64_t moves_to_mend(const RuleFacts& /*facts*/,
                                                   const DomainCounts& /*counts*/) const {
    return 1;
  }
};

const Constraint& apart_constraint();
const Constraint& near_constraint();
const Constraint& spread_constraint();
const Constraint& together_constraint();

}  // namespace evenkeel::planner
