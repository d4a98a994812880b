#include "planner/explain/evening.h"

#include <set>

#include "model/words.h"

namespace evenkeel::planner {
namespace {

struct Unevenness {
  Share spread = 0;
  Share peak = 0;

  [[nodiscard]] bool is_no_worse_than(Unevenness other) const {
    return spread <= other.spread && peak <= other.peak;
  }
};

/// Follows one metric's loads from move to move.
class LoadReplay {
 public:
  LoadReplay(const PlanningContext& context, LoadMetric metric)
      : context_(&context),
        metric_(metric),
        load_(loads(context.cluster(), positions_of(context.cluster()), metric)),
        shares_(context.node_sets().size()) {
    for (const NodeId id : load_.ids()) {
      if (is_compared(id)) shares_[context.role(id).node_set].insert(share(id));
    }
  }

  [[nodiscard]] Share share(NodeId node) const { return share_of(load_[node], capacity(node)); }
  [[nodiscard]] Share gap(const Action& move) const { return share(move.from) - share(move.node); }

  /// Describes the set of nodes that `node` is in.
  [[nodiscard]] Unevenness around(NodeId node) const {
    const std::multiset<Share>& shares = shares_[context_->role(node).node_set];
    return shares.empty() ? Unevenness{} : Unevenness{*shares.rbegin() - *shares.begin(), *shares.rbegin()};
  }
  [[nodiscard]] bool is_no_worse_than(const LoadReplay& other, const Action& move) const {
    return around(move.from).is_no_worse_than(other.around(move.from)) &&
           around(move.node).is_no_worse_than(other.around(move.node));
  }

  void make(const Action& move) {
    const Amount amount = amount_of(context_->cluster(), move.workload, metric_);
    add(move.from, -amount);
    add(move.node, amount);
  }

  /// Makes the move, and returns whether it brought its two nodes nearer without making their sets less even.
  bool make_and_judge(const Action& move) {
    const Share old_gap = gap(move);
    const Unevenness at_source = around(move.from);
    const Unevenness at_destination = around(move.node);
    make(move);
    return std::abs(gap(move)) < old_gap && around(move.from).is_no_worse_than(at_source) &&
           around(move.node).is_no_worse_than(at_destination);
  }

 private:
  [[nodiscard]] Amount capacity(NodeId node) const {
    return context_->cluster().nodes[node].capacity[metric_.resource];
  }
  [[nodiscard]] bool is_compared(NodeId node) const {
    return context_->role(node).balanced && capacity(node) > 0;
  }

  void add(NodeId node, Amount amount) {
    const Share old_share = share(node);
    load_[node] += amount;
    if (!is_compared(node)) return;
    std::multiset<Share>& shares = shares_[context_->role(node).node_set];
    shares.erase(shares.find(old_share));
    shares.insert(share(node));
  }

  const PlanningContext* context_;
  LoadMetric metric_;
  Table<NodeId, Amount> load_;
  /// Holds the shares of each set's balanced nodes.
  std::vector<std::multiset<Share>> shares_;
};

}  // namespace

std::vector<std::optional<EvenedLoad>> evened_loads(const PlanningContext& context,
                                                    const Table<WorkloadId, Motive>& motives,
                                                    const std::vector<Action>& moves) {
  std::vector<std::optional<EvenedLoad>> evened(moves.size());
  const auto is_for_balance = [&](const Action& move) { return motives[move.workload] == Motive::kBalance; };
  if (std::ranges::none_of(moves, is_for_balance)) return evened;
  for (const LoadMetric metric : context.balanced()) {
    const LoadReplay start(context, metric);
    LoadReplay end = start;
    LoadReplay unbalanced_end = start;
    for (const Action& move : moves) {
      end.make(move);
      if (!is_for_balance(move)) unbalanced_end.make(move);
    }
    LoadReplay now = start;
    for (std::size_t at = 0; at < moves.size(); ++at) {
      const Action& move = moves[at];
      const EvenedLoad own{metric.resource, start.share(move.from), start.share(move.node)};
      const bool is_true = now.make_and_judge(move) && end.is_no_worse_than(unbalanced_end, move) &&
                           own.from > own.to && percent(own.from) != percent(own.to);
      std::optional<EvenedLoad>& best = evened[at];
      if (is_true && (!best || own.from - own.to > best->from - best->to)) best = own;
    }
  }
  return evened;
}

}  // namespace evenkeel::planner
