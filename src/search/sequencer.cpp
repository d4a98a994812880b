#include "search/sequencer.h"

#include <algorithm>

namespace evenkeel::search {

Sequence Sequencer::order(const Placement& goal, std::int64_t most_parked) {
  std::vector<std::pair<std::int64_t, Item>> by_value;
  std::vector<bool> awaited(goal.problem().bins);
  for (const Item item : goal.moved()) {
    const Bin origin = goal.spec(item).origin;
    if (origin == kNoBin) continue;
    by_value.emplace_back(replay_.loads().delta(origin, goal.demand(item), -1) - replay_.unmet_of(item),
                          item);
    awaited[goal.bin_of(item)] = true;
  }
  std::ranges::sort(by_value);
  std::vector<Item> all;
  std::vector<Item> making_room;
  std::vector<Item> others;
  for (const auto& [value, item] : by_value) {
    all.push_back(item);
    (awaited[goal.spec(item).origin] ? making_room : others).push_back(item);
  }
  Sequence sequence = attempt(goal, all, {}, 0);
  if (sequence.stranded.empty()) return sequence;

  // An early arrival can take the room that a cycle of moves needs, so moves that make room now go first.
  sequence = attempt(goal, making_room, others, 0);
  constexpr int kRetries = 2;
  for (int retry = 0; retry < kRetries && !sequence.stranded.empty(); ++retry) {
    std::vector<Item> rest;
    for (const Move& move : sequence.steps) rest.push_back(move.item);
    std::vector<Item> first = sequence.stranded;
    if (retry > 0) std::ranges::reverse(first);
    sequence = attempt(goal, first, rest, 0);
  }
  if (sequence.stranded.empty() || most_parked == 0) return sequence;
  return attempt(goal, making_room, others, most_parked);
}

Sequence Sequencer::attempt(const Placement& goal, std::vector<Item> first, const std::vector<Item>& later,
                            std::int64_t most_parked) {
  const Placement::Mark start = replay_.mark();
  Sequence sequence{.stranded = std::move(first)};
  advance(goal, sequence.stranded, sequence);
  sequence.stranded.insert(sequence.stranded.end(), later.begin(), later.end());
  advance(goal, sequence.stranded, sequence);
  while (sequence.parked < most_parked && park_one(goal, sequence))
    advance(goal, sequence.stranded, sequence);
  replay_.rollback(start);
  return sequence;
}

void Sequencer::advance(const Placement& goal, std::vector<Item>& pending, Sequence& sequence) {
  for (std::size_t before = 0; pending.size() != before;) {
    before = pending.size();
    std::size_t kept = 0;
    for (const Item item : pending) {
      if (!try_move(goal, {item, goal.bin_of(item)}, sequence)) pending[kept++] = item;
    }
    pending.resize(kept);
  }
}

bool Sequencer::try_move(const Placement& goal, Move move, Sequence& sequence) {
  const auto demand = goal.demand(move.item);
  for (std::size_t d = 0; d < demand.size(); ++d) {
    const Cell cell = replay_.loads().cell(d, move.to);
    const Amount final_load = move.to == goal.bin_of(move.item) ? goal.loads().load(d, move.to) : 0;
    if (demand[d] > 0 && cell.load + demand[d] > std::max(cell.cap, final_load)) return false;
  }
  const Placement::Mark before = replay_.mark();
  replay_.lift(move.item);
  if (!replay_.admits(move.item, move.to)) {
    replay_.rollback(before);
    return false;
  }
  replay_.move(move.item, move.to);
  sequence.steps.push_back(move);
  return true;
}

bool Sequencer::park_one(const Placement& goal, Sequence& sequence) {
  std::vector<Item> candidates = sequence.stranded;
  std::ranges::stable_sort(candidates, {}, [&](Item item) { return goal.spec(item).disruption; });
  for (const Item item : candidates) {
    const ItemSpec& spec = goal.spec(item);
    const auto awaits_origin = [&](Item other) { return goal.bin_of(other) == spec.origin; };
    if (!spec.parkable || replay_.bin_of(item) != spec.origin) continue;
    if (std::ranges::none_of(candidates, awaits_origin)) continue;
    for (Bin bin = 0; bin < goal.problem().bins; ++bin) {
      if (bin == spec.origin || !replay_.permits(item, bin) || !try_move(goal, {item, bin}, sequence))
        continue;
      sequence.parked += spec.moves;
      return true;
    }
  }
  return false;
}

}  // namespace evenkeel::search
