#include "planner/constraints/terms.h"

#include "model/overcommit.h"
#include "planner/constraints/group_term.h"

namespace evenkeel::planner {
namespace {

using search::Cost;

/// Requires an item to move if it starts on a drained node, on a node that its own filters refuse or whose
/// overcommit limit it passes, or on no node.
class LeaveTerm final : public search::Term {
 public:
  explicit LeaveTerm(const ProblemMapping& mapping) : problem_(&mapping.problem()) {
    std::vector<std::int64_t> weights;
    weights.reserve(problem_->items.size());
    for (Item item = 0; item < problem_->items.size(); ++item)
      weights.push_back(unmet_at_origin(mapping, item));
    add_excess(mapping, weights);
    weights_ = std::make_shared<const std::vector<std::int64_t>>(std::move(weights));
  }

  [[nodiscard]] std::unique_ptr<Term> clone() const override { return std::make_unique<LeaveTerm>(*this); }
  [[nodiscard]] bool watches(Item item) const override { return (*weights_)[item] > 0; }
  [[nodiscard]] std::int64_t unmet_of(Item item, Bin at) const override {
    return at == problem_->items[item].origin ? (*weights_)[item] : 0;
  }
  void lift(Item item, Bin bin, Cost& cost) override {
    cost.unmet += unmet_of(item, search::kNoBin) - unmet_of(item, bin);
  }
  void place(Item item, Bin bin, Cost& cost) override {
    cost.unmet += unmet_of(item, bin) - unmet_of(item, search::kNoBin);
  }

  [[nodiscard]] Cost cost_of(std::span<const Bin> bins) const override {
    Cost cost;
    for (Item item = 0; item < bins.size(); ++item) cost.unmet += unmet_of(item, bins[item]);
    return cost;
  }

  [[nodiscard]] std::int64_t bound() const override {
    std::int64_t moves = 0;
    for (Item item = 0; item < weights_->size(); ++item)
      moves += watches(item) ? problem_->items[item].moves : 0;
    return moves;
  }

 private:
  /// The excess is chosen afresh, as the next run would, since a later round starts from other positions.
  static void add_excess(const ProblemMapping& mapping, std::vector<std::int64_t>& weights) {
    if (!mapping.context().policy().mends(Mend::kPlacement)) return;
    for (const ResourceId limit : overcommit_limits(mapping.cluster())) {
      NodeSet open;
      for (const NodeId id : mapping.cluster().nodes.ids()) open.add(!mapping.context().role(id).closed);
      std::vector<Bin> origins;
      for (const search::ItemSpec& spec : mapping.problem().items) origins.push_back(spec.origin);
      for (const WorkloadId id :
           excess_workloads(mapping.cluster(), limit, mapping.positions(origins), open)) {
        const Item item = mapping.item(id);
        if (mapping.problem().items[item].movable) weights[item] = std::max(weights[item], kMendWeight);
      }
    }
  }

  static std::int64_t unmet_at_origin(const ProblemMapping& mapping, Item item) {
    const search::ItemSpec& spec = mapping.problem().items[item];
    const Policy& policy = mapping.context().policy();
    if (!spec.movable) return 0;
    if (spec.origin == search::kNoBin)
      return policy.relieve.empty() && !mapping.cluster().descheduling ? kRoomWeight : 0;
    const NodeId node = mapping.node(spec.origin);
    if (mapping.context().role(node).drained) return kDrainWeight;
    const auto mended = [&](const Filter& filter) {
      return policy.mends(mend_for(filter.kind)) && !marks_excess(filter);
    };
    const auto misplaced = [&](WorkloadId id) {
      return failed_filter(mapping.cluster(), id, node, mended) != nullptr;
    };
    return std::ranges::any_of(mapping.members(item), misplaced) ? kMendWeight : 0;
  }

  const search::Problem* problem_;
  std::shared_ptr<const std::vector<std::int64_t>> weights_;
};

/// Adds to a move's disruption by how much less its workloads like the new node.
class PreferenceTerm final : public search::Term {
 public:
  explicit PreferenceTerm(const ProblemMapping& mapping) : mapping_(&mapping) {}

  [[nodiscard]] std::unique_ptr<Term> clone() const override {
    return std::make_unique<PreferenceTerm>(*this);
  }
  [[nodiscard]] bool watches(Item item) const override {
    const auto prefers = [&](WorkloadId id) {
      return !mapping_->cluster().profile_of(id).preferences.empty();
    };
    return origin(item) != search::kNoBin && std::ranges::any_of(mapping_->members(item), prefers);
  }
  void lift(Item item, Bin bin, Cost& cost) override { cost.disruption -= disruption(item, bin); }
  void place(Item item, Bin bin, Cost& cost) override { cost.disruption += disruption(item, bin); }

  [[nodiscard]] Cost cost_of(std::span<const Bin> bins) const override {
    Cost cost;
    for (Item item = 0; item < bins.size(); ++item) {
      if (bins[item] != origin(item) && bins[item] != search::kNoBin && watches(item)) {
        cost.disruption += disruption(item, bins[item]);
      }
    }
    return cost;
  }

 private:
  [[nodiscard]] Bin origin(Item item) const { return mapping_->problem().items[item].origin; }
  [[nodiscard]] std::int64_t disruption(Item item, Bin bin) const {
    constexpr std::int64_t kPerWeight = 1000;
    return kPerWeight * (mapping_->liking(item, origin(item)) - mapping_->liking(item, bin));
  }

  const ProblemMapping* mapping_;
};

}  // namespace

search::Terms terms_of(const ProblemMapping& mapping) {
  search::Terms terms;
  terms.add(std::make_unique<LeaveTerm>(mapping));
  terms.add(std::make_unique<PreferenceTerm>(mapping));
  terms.add(std::make_unique<GroupTerm>(mapping, apart_constraint(), Judged::kAllWork));
  const bool work_waits =
      std::ranges::count(mapping.problem().items, search::kNoBin, &search::ItemSpec::origin) > 0;
  for (const Constraint* constraint : {&near_constraint(), &spread_constraint()}) {
    terms.add(std::make_unique<GroupTerm>(mapping, *constraint, Judged::kRunningWork));
    if (work_waits) terms.add(std::make_unique<GroupTerm>(mapping, *constraint, Judged::kWaitingWork));
  }
  terms.add(std::make_unique<GroupTerm>(mapping, together_constraint(), Judged::kAllWork));
  return terms;
}

}  // namespace evenkeel::planner
