#include "model/jobs/node_choice.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <tuple>

namespace evenkeel {
namespace {

/// The search ends after this many steps, which also bounds its depth.
constexpr std::int64_t kMostChoiceSteps = 4000;

/// Offers that are interchangeable.
struct OfferKind {
  const Offer* offer = nullptr;
  std::vector<std::size_t> positions;
  std::int64_t taken = 0;
};

class NodeChoice {
 public:
  NodeChoice(std::span<const Offer> offers, const Want& want, std::span<const std::int64_t> places)
      : want_(want), missing_(want.units), places_(places.begin(), places.end()) {
    const auto before = [](const Offer* one, const Offer* other) {
      return std::tie(one->cost, one->group, one->units) < std::tie(other->cost, other->group, other->units);
    };
    std::map<const Offer*, std::size_t, decltype(before)> known(before);
    for (std::size_t at = 0; at < offers.size(); ++at) {
      const auto [entry, fresh] = known.try_emplace(&offers[at], kinds_.size());
      if (fresh) kinds_.push_back({&offers[at]});
      kinds_[entry->second].positions.push_back(at);
    }
    std::ranges::stable_sort(kinds_, {}, [](const OfferKind& kind) { return kind.offer->cost; });
    for (OfferKind& kind : kinds_) by_gain_.push_back(&kind);
    std::ranges::stable_sort(by_gain_, std::greater{}, [&](const OfferKind* kind) { return gain(*kind); });
  }

  std::optional<std::vector<std::size_t>> run() {
    if (!is_within_reach(0)) return std::nullopt;
    if (!take_cheapest()) {
      for (OfferKind& kind : kinds_) take(kind, -kind.taken);
      if (!search(0)) return std::nullopt;
    }
    for (OfferKind& kind : std::views::reverse(kinds_)) {
      while (kind.taken > 0 && do_without_one(kind)) {
      }
    }
    std::vector<std::size_t> positions;
    for (const OfferKind& kind : kinds_)
      positions.insert(positions.end(), kind.positions.begin(), kind.positions.begin() + kind.taken);
    std::ranges::sort(positions);
    return positions;
  }

 private:
  /// A negative count gives nodes back.
  void take(OfferKind& kind, std::int64_t count) {
    kind.taken += count;
    nodes_ += count;
    if (const auto group = kind.offer->group) places_[*group] -= count;
    for (std::size_t at = 0; at < missing_.size(); ++at) missing_[at] -= count * kind.offer->units[at];
  }

  [[nodiscard]] std::int64_t available(const OfferKind& kind) const {
    const std::int64_t left = std::min(std::ssize(kind.positions) - kind.taken, want_.most_nodes - nodes_);
    const auto group = kind.offer->group;
    return std::max<std::int64_t>(0, group ? std::min(left, places_[*group]) : left);
  }

  /// How far one more node of the kind would go towards what is missing, with each want weighing the same.
  [[nodiscard]] std::int64_t gain(const OfferKind& kind) const {
    constexpr std::int64_t kWhole = 1 << 20;
    std::int64_t sum = 0;
    for (std::size_t at = 0; at < missing_.size(); ++at) {
      const std::int64_t useful = std::min(missing_[at], kind.offer->units[at]);
      if (useful > 0) sum += 1 + useful * kWhole / want_.units[at];
    }
    return sum;
  }

  [[nodiscard]] bool is_covered() const {
    return std::ranges::all_of(missing_, [](std::int64_t missing) { return missing <= 0; });
  }
  [[nodiscard]] bool is_met() const { return is_covered() && nodes_ >= want_.least_nodes; }

  /// Adds the cheapest nodes until there are enough of them, or changes nothing.
  bool fill_up() {
    std::vector<std::pair<OfferKind*, std::int64_t>> added;
    for (OfferKind& kind : kinds_) {
      const std::int64_t count = std::min(available(kind), want_.least_nodes - nodes_);
      if (count <= 0) continue;
      take(kind, count);
      added.emplace_back(&kind, count);
    }
    if (is_met()) return true;
    for (const auto& [kind, count] : added) take(*kind, -count);
    return false;
  }

  bool take_cheapest() {
    while (!is_covered()) {
      OfferKind* best = nullptr;
      for (OfferKind& kind : kinds_) {
        if (best != nullptr && kind.offer->cost > best->offer->cost) break;
        if (available(kind) > 0 && gain(kind) > (best == nullptr ? 0 : gain(*best))) best = &kind;
      }
      if (best == nullptr) return false;
      take(*best, 1);
    }
    return fill_up();
  }

  /// A bound: whether the kinds from this one on could cover what is missing.
  [[nodiscard]] bool is_within_reach(std::size_t first) const {
    for (std::size_t at = 0; at < missing_.size(); ++at) {
      std::int64_t sum = 0;
      std::int64_t largest = 1;
      for (const OfferKind* kind : std::span(by_gain_).subspan(first)) {
        sum += available(*kind) * kind->offer->units[at];
        largest = std::max(largest, kind->offer->units[at]);
      }
      if (sum < missing_[at] || (missing_[at] + largest - 1) / largest > want_.most_nodes - nodes_)
        return false;
    }
    return true;
  }

  /// The cheapest nodes may be too small for a job that limits their number. This tries the largest first.
  bool search(std::size_t first) {
    if (is_covered()) return fill_up();
    if (first == by_gain_.size() || ++steps_ > kMostChoiceSteps || !is_within_reach(first)) return false;
    OfferKind& kind = *by_gain_[first];
    while (available(kind) > 0 && gain(kind) > 0) take(kind, 1);
    while (!search(first + 1)) {
      if (kind.taken == 0) return false;
      take(kind, -1);
    }
    return true;
  }

  /// Drops one node of the kind, or trades it for a cheaper one.
  bool do_without_one(OfferKind& kind) {
    take(kind, -1);
    if (is_met()) return true;
    for (OfferKind& other : kinds_) {
      if (other.offer->cost >= kind.offer->cost) break;
      if (available(other) == 0) continue;
      take(other, 1);
      if (is_met()) return true;
      take(other, -1);
    }
    take(kind, 1);
    return false;
  }

  const Want& want_;
  std::vector<std::int64_t> missing_;
  std::vector<std::int64_t> places_;
  /// The cheapest come first.
  std::vector<OfferKind> kinds_;
  std::vector<OfferKind*> by_gain_;
  std::int64_t nodes_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace

std::optional<std::vector<std::size_t>> choose_nodes(std::span<const Offer> offers, const Want& want,
                                                     std::span<const std::int64_t> places) {
  return NodeChoice(offers, want, places).run();
}

}  // namespace evenkeel
