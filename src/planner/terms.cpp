#include "planner/terms.h"

#include "planner/group_term.h"

namespace evenkeel::planner {
namespace {

using search::Cost;

/// Items that ought not to stay where they start: on a drained node, on a node that their own rules
/// refuse, or unplaced.
class LeaveTerm final : public search::Term {
 public:
  explicit LeaveTerm(const Layout& layout) : problem_(&layout.problem()) {
    std::vector<std::int64_t> duties;
    duties.reserve(problem_->items.size());
    for (Item item = 0; item < problem_->items.size(); ++item) duties.push_back(duty_at_origin(layout, item));
    duties_ = std::make_shared<const std::vector<std::int64_t>>(std::move(duties));
  }

  [[nodiscard]] std::unique_ptr<Term> clone() const override { return std::make_unique<LeaveTerm>(*this); }
  [[nodiscard]] bool watches(Item item) const override { return (*duties_)[item] > 0; }
  [[nodiscard]] std::int64_t duty_of(Item item, Bin at) const override {
    return at == problem_->items[item].origin ? (*duties_)[item] : 0;
  }
  void lift(Item item, Bin bin, Cost& cost) override {
    cost.duty += duty_of(item, search::kNoBin) - duty_of(item, bin);
  }
  void place(Item item, Bin bin, Cost& cost) override {
    cost.duty += duty_of(item, bin) - duty_of(item, search::kNoBin);
  }

  [[nodiscard]] Cost cost_of(std::span<const Bin> bins) const override {
    Cost cost;
    for (Item item = 0; item < bins.size(); ++item) cost.duty += duty_of(item, bins[item]);
    return cost;
  }

  [[nodiscard]] std::int64_t bound() const override {
    std::int64_t moves = 0;
    for (Item item = 0; item < duties_->size(); ++item)
      moves += watches(item) ? problem_->items[item].moves : 0;
    return moves;
  }

 private:
  static std::int64_t duty_at_origin(const Layout& layout, Item item) {
    const search::ItemSpec& spec = layout.problem().items[item];
    const Policy& policy = layout.scope().policy();
    if (!spec.movable) return 0;
    if (spec.origin == search::kNoBin)
      return policy.relieve.empty() && !layout.cluster().errands ? kRoomDuty : 0;
    const NodeId node = layout.node(spec.origin);
    if (layout.scope().role(node).drained) return kDrainDuty;
    const auto mended = [&](const Filter& filter) { return policy.mends(mend_for(filter.kind)); };
    const auto misplaced = [&](WorkloadId id) {
      return failed_filter(layout.cluster(), id, node, mended) != nullptr;
    };
    return std::ranges::any_of(layout.members(item), misplaced) ? kMendDuty : 0;
  }

  const search::Problem* problem_;
  std::shared_ptr<const std::vector<std::int64_t>> duties_;
};

/// Prices a move by how much less its workloads like the new node.
class PreferenceTerm final : public search::Term {
 public:
  explicit PreferenceTerm(const Layout& layout) : layout_(&layout) {}

  [[nodiscard]] std::unique_ptr<Term> clone() const override {
    return std::make_unique<PreferenceTerm>(*this);
  }
  [[nodiscard]] bool watches(Item item) const override {
    const auto prefers = [&](WorkloadId id) {
      return !layout_->cluster().profile_of(id).preferences.empty();
    };
    return origin(item) != search::kNoBin && std::ranges::any_of(layout_->members(item), prefers);
  }
  void lift(Item item, Bin bin, Cost& cost) override { cost.price -= price(item, bin); }
  void place(Item item, Bin bin, Cost& cost) override { cost.price += price(item, bin); }

  [[nodiscard]] Cost cost_of(std::span<const Bin> bins) const override {
    Cost cost;
    for (Item item = 0; item < bins.size(); ++item) {
      if (bins[item] != origin(item) && bins[item] != search::kNoBin && watches(item)) {
        cost.price += price(item, bins[item]);
      }
    }
    return cost;
  }

 private:
  [[nodiscard]] Bin origin(Item item) const { return layout_->problem().items[item].origin; }
  [[nodiscard]] std::int64_t price(Item item, Bin bin) const {
    constexpr std::int64_t kPerWeight = 1000;
    return kPerWeight * (layout_->liking(item, origin(item)) - layout_->liking(item, bin));
  }

  const Layout* layout_;
};

}  // namespace

search::Terms terms_of(const Layout& layout) {
  search::Terms terms;
  terms.add(std::make_unique<LeaveTerm>(layout));
  terms.add(std::make_unique<PreferenceTerm>(layout));
  for (const Law* law : {&apart_law(), &near_law(), &spread_law(), &together_law()}) {
    terms.add(std::make_unique<GroupTerm>(layout, *law));
  }
  return terms;
}

}  // namespace evenkeel::planner
