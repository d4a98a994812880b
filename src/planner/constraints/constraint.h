#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/rule.h"

/// The meaning of each kind of rule over a group of workloads: apart, near, spread and together. A constraint
/// has no state. It judges the counts that GroupTerm keeps.
namespace evenkeel::planner {

/// Counts the workloads that a rule binds, those that it counts, and those that it does both to.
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

/// Says how many of one rule's workloads are in each domain.
struct DomainCounts {
  struct Entry {
    std::int32_t domain;
    MemberCounts members;
  };

  /// Lists the domains that hold a member, in order. kNoDomain can be among them.
  std::vector<Entry> entries;
  /// Sums Constraint::excess_in() over the entries.
  std::int64_t summed_excess = 0;
  /// Totals the counted workloads that are in any domain but kNoDomain.
  std::int32_t counted = 0;

  [[nodiscard]] MemberCounts in(std::int32_t domain) const {
    const auto found = std::ranges::lower_bound(entries, domain, {}, &Entry::domain);
    return found != entries.end() && found->domain == domain ? found->members : MemberCounts{};
  }
};

/// What a constraint needs to know of a rule and no move changes.
struct RuleFacts {
  const Rule* rule = nullptr;
  std::int32_t domains = 0;
  /// The rule has more members than there are open nodes, and asks only for an even spread.
  bool crowded = false;
};

/// What one kind of rule means. A new kind implements this and is listed in terms.cpp.
class Constraint {
 public:
  Constraint() = default;
  Constraint(const Constraint&) = delete;
  Constraint& operator=(const Constraint&) = delete;
  virtual ~Constraint() = default;

  /// Returns the kind of rule that this constraint judges.
  [[nodiscard]] virtual RuleKind kind() const = 0;
  /// Returns whether the workloads `arriving`, which `counts` leaves out, may enter `domain`.
  [[nodiscard]] virtual bool allows(const RuleFacts& facts, const DomainCounts& counts, MemberCounts arriving,
                                    std::int32_t domain) const = 0;
  /// Returns whether the workloads `own`, which `counts` has in `domain`, help to break the rule. It is asked
  /// only about a broken rule.
  [[nodiscard]] virtual bool offends(const RuleFacts& facts, const DomainCounts& counts, MemberCounts own,
                                     std::int32_t domain) const = 0;

  /// Returns how badly the rule is broken, or zero if it holds. A constraint whose measure is a sum over the
  /// domains overrides only excess_in(), so that a move need not visit every domain.
  [[nodiscard]] virtual std::int64_t excess(const RuleFacts& /*facts*/, const DomainCounts& counts) const {
    return counts.summed_excess;
  }
  /// Returns one domain's part of the excess. It must be zero for a domain without members.
  [[nodiscard]] virtual std::int64_t excess_in(std::int32_t /*domain*/, MemberCounts /*members*/) const {
    return 0;
  }
  /// Returns whether the rule is broken no more than it must be, so that a search for better would be in
  /// vain.
  [[nodiscard]] virtual bool is_at_its_best(const RuleFacts& /*facts*/,
                                            const DomainCounts& /*counts*/) const {
    return false;
  }
  /// Returns a lower bound on the moves that mend a broken rule.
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
