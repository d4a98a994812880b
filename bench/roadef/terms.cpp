#include <algorithm>
#include <memory>
#include <ranges>

#include "roadef/instance.h"

namespace evenkeel::roadef {
namespace {

using search::Bin;
using search::Cost;
using search::Item;
using search::kNoBin;
using search::kNoItem;

/// The parts that the contest's terms share. `Self` counts an item in or out in `count()`.
template <typename Self>
class CountingTerm : public search::Term {
 public:
  [[nodiscard]] std::unique_ptr<Term> clone() const override { return std::make_unique<Self>(self()); }
  [[nodiscard]] bool watches(Item /*item*/) const override { return true; }
  void lift(Item item, Bin bin, Cost& cost) override { static_cast<Self&>(*this).count(item, bin, -1, cost); }
  void place(Item item, Bin bin, Cost& cost) override { static_cast<Self&>(*this).count(item, bin, 1, cost); }

  [[nodiscard]] Cost cost_of(std::span<const Bin> bins) const override {
    Self fresh(*instance_);
    Cost cost = fresh.cost_when_empty();
    for (Item item = 0; item < bins.size(); ++item) {
      if (bins[item] != kNoBin) fresh.count(item, bins[item], 1, cost);
    }
    return cost;
  }
  [[nodiscard]] virtual Cost cost_when_empty() const { return {}; }

  static std::unique_ptr<Term> at_origins(const Instance& instance) {
    auto term = std::make_unique<Self>(instance);
    Cost ignored;
    for (Item item = 0; item < instance.processes.size(); ++item) {
      term->count(item, instance.processes[item].origin, 1, ignored);
    }
    return term;
  }

 protected:
  [[nodiscard]] const Instance& instance() const { return *instance_; }
  [[nodiscard]] const Process& process(Item item) const { return instance_->processes[item]; }

 private:
  friend Self;
  explicit CountingTerm(const Instance& instance) : instance_(&instance) {}
  [[nodiscard]] const Self& self() const { return static_cast<const Self&>(*this); }

  const Instance* instance_;
};

/// A process that leaves keeps holding its transient resources, so arrivals share what was free at the start.
class Transient final : public CountingTerm<Transient> {
 public:
  explicit Transient(const Instance& instance) : CountingTerm(instance), arrivals_(instance.machines.size()) {
    for (std::size_t r = 0; r < instance.resources.size(); ++r) {
      if (instance.resources[r].transient) resources_.push_back(r);
    }
    for (const Machine& machine : instance.machines) free_.push_back(machine.capacity);
    for (const Process& own : instance.processes) {
      for (const std::size_t r : resources_) free_[own.origin][r] -= own.demand[r];
    }
    free_at_start_ = free_;
  }

  [[nodiscard]] bool watches(Item /*item*/) const override { return !resources_.empty(); }
  [[nodiscard]] bool admits(Item item, Bin bin) const override { return !lacking(item, bin, free_); }

  [[nodiscard]] Item blocker(Item item, Bin bin, std::span<const Bin> /*bins*/) const override {
    const auto resource = lacking(item, bin, free_);
    if (!resource || lacking(item, bin, free_at_start_)) return kNoItem;
    return std::ranges::max(arrivals_[bin], {}, [&](Item other) { return process(other).demand[*resource]; });
  }

  void count(Item item, Bin bin, int sign, Cost& /*cost*/) {
    if (bin == process(item).origin) return;
    for (const std::size_t r : resources_) free_[bin][r] -= sign * process(item).demand[r];
    std::vector<Item>& arrivals = arrivals_[bin];
    if (sign > 0) {
      arrivals.push_back(item);
    } else {
      *std::ranges::find(arrivals | std::views::reverse, item) = arrivals.back();
      arrivals.pop_back();
    }
  }

 private:
  using Room = std::vector<std::vector<Amount>>;

  [[nodiscard]] std::optional<std::size_t> lacking(Item item, Bin bin, const Room& room) const {
    if (bin == process(item).origin) return std::nullopt;
    for (const std::size_t r : resources_) {
      if (process(item).demand[r] > room[bin][r]) return r;
    }
    return std::nullopt;
  }

  std::vector<std::size_t> resources_;
  Room free_;
  Room free_at_start_;
  std::vector<std::vector<Item>> arrivals_;
};

/// A conflict refuses a move. Spreads and dependencies may break in passing, so they add to `new_violations`.
class Services final : public CountingTerm<Services> {
 public:
  explicit Services(const Instance& instance) : CountingTerm(instance), states_(instance.services.size()) {
    for (const Machine& machine : instance.machines) {
      locations_ = std::max<std::size_t>(locations_, machine.location + 1);
      neighbourhoods_ = std::max<std::size_t>(neighbourhoods_, machine.neighbourhood + 1);
    }
    for (Item item = 0; item < instance.processes.size(); ++item)
      states_[process(item).service].members.push_back(item);
    for (std::size_t s = 0; s < states_.size(); ++s) {
      states_[s].lacking_locations = states_[s].members.empty() ? 0 : instance.services[s].spread;
      for (const std::uint32_t needed : instance.services[s].needs) states_[needed].needed = true;
    }
    on_machine_.resize(states_.size() * instance.machines.size());
    in_location_.resize(states_.size() * locations_);
    in_neighbourhood_.resize(states_.size() * neighbourhoods_);
  }

  [[nodiscard]] Cost cost_when_empty() const override {
    Cost cost;
    for (const State& state : states_) cost.new_violations += is_free(state) ? 0 : state.lacking_locations;
    return cost;
  }

  [[nodiscard]] bool watches(Item item) const override { return !is_free(states_[process(item).service]); }
  [[nodiscard]] bool admits(Item item, Bin bin) const override {
    return on_machine_[machine_slot(item, bin)] == 0;
  }

  [[nodiscard]] Item blocker(Item item, Bin bin, std::span<const Bin> bins) const override {
    const auto& members = states_[process(item).service].members;
    return *std::ranges::find(members, bin, [&](Item other) { return bins[other]; });
  }

  void count(Item item, Bin bin, int sign, Cost& cost) {
    const std::size_t service = process(item).service;
    const Machine& machine = instance().machines[bin];
    State& state = states_[service];
    if (is_free(state)) return;
    // Presence changes when a count goes from 0 to 1 or back.
    const auto flips = [sign](auto& count) { return (count += sign) == (sign > 0 ? 1 : 0); };
    flips(on_machine_[machine_slot(item, bin)]);
    if (flips(in_location_[service * locations_ + machine.location])) {
      cost.new_violations -= std::max<std::int64_t>(0, state.lacking_locations);
      state.lacking_locations -= sign;
      cost.new_violations += std::max<std::int64_t>(0, state.lacking_locations);
    }
    Presence& own = in_neighbourhood_[service * neighbourhoods_ + machine.neighbourhood];
    if (!flips(own.processes)) return;
    cost.new_violations -= std::int64_t{sign} * own.dependants;
    for (const std::uint32_t needed : instance().services[service].needs) {
      if (needed == service) continue;
      Presence& other = in_neighbourhood_[needed * neighbourhoods_ + machine.neighbourhood];
      other.dependants += sign;
      if (other.processes == 0) cost.new_violations += sign;
    }
  }

 private:
  struct State {
    std::vector<Item> members;
    std::int64_t lacking_locations = 0;
    bool needed = false;
  };
  struct Presence {
    std::int32_t processes = 0;
    /// Counts the services in this neighbourhood that need this one.
    std::int32_t dependants = 0;
  };

  /// Most services are one process that no rule touches.
  [[nodiscard]] bool is_free(const State& state) const {
    const auto service = static_cast<std::size_t>(&state - states_.data());
    return state.members.size() == 1 && !state.needed && instance().services[service].needs.empty();
  }
  [[nodiscard]] std::size_t machine_slot(Item item, Bin bin) const {
    return process(item).service * instance().machines.size() + bin;
  }

  std::vector<State> states_;
  std::size_t locations_ = 0;
  std::size_t neighbourhoods_ = 0;
  std::vector<std::int8_t> on_machine_;
  std::vector<std::int16_t> in_location_;
  std::vector<Presence> in_neighbourhood_;
};

class MoveCosts final : public CountingTerm<MoveCosts> {
 public:
  explicit MoveCosts(const Instance& instance)
      : CountingTerm(instance),
        moved_(instance.services.size()),
        services_with_(instance.processes.size() + 1) {
    services_with_[0] = instance.services.size();
  }

  void count(Item item, Bin bin, int sign, Cost& cost) {
    const Process& own = process(item);
    cost.load += sign * instance().machine_move_weight * instance().machines[own.origin].move_cost[bin];
    if (bin == own.origin) return;
    std::size_t& moved = moved_[own.service];
    const std::size_t most_before = most_;
    --services_with_[moved];
    moved = sign > 0 ? moved + 1 : moved - 1;
    ++services_with_[moved];
    if (moved > most_ || services_with_[most_] == 0) most_ = moved;
    cost.load += sign * instance().process_move_weight * own.move_cost;
    if (most_ != most_before) cost.load += sign * instance().service_move_weight;
  }

 private:
  std::vector<std::size_t> moved_;
  /// Counts the services that have each number of moved processes.
  std::vector<std::size_t> services_with_;
  std::size_t most_ = 0;
};

}  // namespace

search::Terms terms_of(const Instance& instance) {
  search::Terms terms;
  terms.add(Transient::at_origins(instance));
  terms.add(Services::at_origins(instance));
  terms.add(MoveCosts::at_origins(instance));
  return terms;
}

}  // namespace evenkeel::roadef
