#pragma once

#include <memory>
#include <optional>

#include "planner/constraints/constraint.h"
#include "planner/problem/problem_mapping.h"
#include "search/placement.h"

/// The bridge from the cluster's rules over groups of workloads to the search, which knows only terms and
/// costs.
namespace evenkeel::planner {

/// Waiting work may never start where a plan expects it, so no move may rely on it for an affinity or a
/// spread. Its own places must hold together all the same. Those two kinds therefore have a second term,
/// which counts waiting work too, and judges only that.
enum class Judged : std::uint8_t { kAllWork, kRunningWork, kWaitingWork };

/// Keeps the counts of every rule of one kind, and turns the constraint's verdicts into costs. A hard rule
/// that gets worse adds to `new_violations`, one that is to be mended adds to `unmet`, and a preferred one
/// adds to `disruption`.
class GroupTerm final : public search::Term {
 public:
  GroupTerm(const ProblemMapping& mapping, const Constraint& constraint, Judged judged);

  [[nodiscard]] std::unique_ptr<Term> clone() const override { return std::make_unique<GroupTerm>(*this); }
  [[nodiscard]] bool watches(Item item) const override { return !roles_of(item).empty(); }
  /// An item's origin always admits it, since staying is no arrival. If staying makes a rule worse, that
  /// shows in `new_violations`.
  [[nodiscard]] bool admits(Item item, Bin bin) const override {
    return bin == problem_->items[item].origin || !refusing_rule(item, bin);
  }
  void lift(Item item, Bin bin, search::Cost& cost) override { count(item, bin, -1, cost); }
  void place(Item item, Bin bin, search::Cost& cost) override { count(item, bin, 1, cost); }
  [[nodiscard]] search::Cost cost_of(std::span<const Bin> bins) const override;
  [[nodiscard]] std::int64_t bound() const override { return shared_->fewest_moves; }
  [[nodiscard]] std::int64_t unmet_of(Item item, Bin at) const override;
  [[nodiscard]] Item blocker(Item item, Bin bin, std::span<const Bin> bins) const override;
  void add_companions(Item item, std::vector<Item>& companions) const override;

  /// Returns a hard rule that keeps the item out of `bin`, if there is one. The item must be lifted.
  [[nodiscard]] std::optional<RuleId> refusing_rule(Item item, Bin bin) const;
  /// Returns one of the item's rules that is now worse than at the start, if there is one.
  [[nodiscard]] std::optional<RuleId> worsened_rule(Item item) const;
  /// Returns the hard rules that the item helps to break by being in `at`.
  [[nodiscard]] std::vector<RuleId> offended_rules(Item item, Bin at) const;

 private:
  struct Group {
    RuleId id{};
    RuleFacts facts;
    /// Indexes Shared::domains.
    std::size_t division = 0;
    std::vector<Item> items;
    std::int64_t excess_at_start = 0;
    bool mended = false;
    bool may_worsen = false;
  };
  struct Role {
    std::uint32_t group;
    /// `members` is what the item adds to the counts, and `arriving` is what it is judged as on arrival. They
    /// differ only for waiting work.
    MemberCounts members;
    MemberCounts arriving;
  };
  /// The data that never changes, which clones therefore share.
  struct Shared {
    std::vector<Group> groups;
    std::vector<std::vector<std::int32_t>> domains;
    std::vector<Role> roles;
    /// Holds, for each kind of item, where its entries in `roles` begin.
    std::vector<std::uint32_t> first_role;
    std::int64_t fewest_moves = 0;
  };
  struct State {
    DomainCounts counts;
    std::int64_t excess = 0;
  };

  void add_groups(const ProblemMapping& mapping, Shared& shared, Table<RuleId, std::uint32_t>& groups) const;
  void add_roles(const ProblemMapping& mapping, Shared& shared,
                 const Table<RuleId, std::uint32_t>& groups) const;
  void take_start(const ProblemMapping& mapping, Shared& shared);

  [[nodiscard]] std::span<const Role> roles_of(Item item) const {
    const std::uint32_t kind = problem_->items[item].kind;
    const auto& first = shared_->first_role;
    return std::span(shared_->roles).subspan(first[kind], first[kind + 1] - first[kind]);
  }
  [[nodiscard]] MemberCounts members_in(std::uint32_t group, Item item) const;
  [[nodiscard]] std::int32_t domain_of(const Group& group, Bin bin) const {
    return shared_->domains[group.division][bin];
  }
  [[nodiscard]] bool offends(const Role& role, Bin at) const;
  [[nodiscard]] static search::Cost cost_at(const Group& group, std::int64_t excess);
  [[nodiscard]] DomainCounts counts_of(std::uint32_t group, std::span<const Bin> bins) const;
  void enter(DomainCounts& counts, std::int32_t domain, MemberCounts members, int sign) const;
  void count(Item item, Bin bin, int sign, search::Cost& cost);

  const search::Problem* problem_;
  const Constraint* constraint_;
  Judged judged_;
  std::shared_ptr<const Shared> shared_;
  std::vector<State> states_;
};

/// Returns those of the placement's terms that are group terms.
[[nodiscard]] std::vector<const GroupTerm*> group_terms(const search::Placement& placement);

}  // namespace evenkeel::planner
