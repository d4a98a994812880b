#include "search/packing/shapes.h"

#include <map>
#include <numeric>

namespace evenkeel::search {
namespace {

std::uint64_t bit_for(std::size_t dimension) { return std::uint64_t{1} << (dimension % 64); }

Amount movable_room(const Placement& placement, std::size_t dimension, Bin bin) {
  return std::max(limit_of(placement, dimension, bin), placement.loads().load(dimension, bin)) -
         placement.fixed_load(dimension, bin);
}

/// Returns whether any items of the part that fit a bin in dimension `other` also fit it in `own`.
bool runs_out_later(const Placement& placement, const Part& part, std::size_t own, std::size_t other) {
  __extension__ using Product = __int128;
  // This fraction is the most that an item demands of `own` for each unit of `other`.
  Amount above = 0;
  Amount below = 1;
  for (const Item item : part.items) {
    const auto demand = placement.demand(item);
    if (Product{demand[own]} * below <= Product{above} * demand[other]) continue;
    if (demand[other] == 0) return false;
    above = demand[own];
    below = demand[other];
  }
  return std::ranges::all_of(part.bins, [&](Bin bin) {
    return placement.loads().load(own, bin) <= limit_of(placement, own, bin) &&
           Product{above} * movable_room(placement, other, bin) <=
               Product{below} * movable_room(placement, own, bin);
  });
}

}  // namespace

Amount limit_of(const Placement& placement, std::size_t dimension, Bin bin) {
  const Cell cell = placement.loads().cell(dimension, bin);
  return std::min(cell.cap, cell.high);
}

std::vector<Part> independent_parts(const Placement& placement, BinRange all, BinRange open) {
  std::vector<Bin> leader(all.last);
  std::iota(leader.begin(), leader.end(), Bin{0});
  const auto root = [&](Bin bin) {
    while (leader[bin] != bin) bin = leader[bin] = leader[leader[bin]];
    return bin;
  };
  const auto join = [&](Bin a, Bin b) {
    const Bin first = root(a);
    leader[root(b)] = first;
  };
  // Holds, for each mask that has been met, one of the bins that it joins.
  std::vector<Bin> joined(placement.problem().masks.size(), kNoBin);
  const auto join_mask = [&](std::uint32_t mask, Bin bin) {
    for (Bin other = open.first; other < open.last; ++other) {
      if (!placement.problem().masks[mask][other]) continue;
      join(bin, other);
      joined[mask] = other;
    }
  };
  std::vector<bool> met(joined.size());
  for (Bin bin = all.first; bin < all.last; ++bin) {
    for (const Item item : placement.items_in(bin)) {
      const ItemSpec& spec = placement.spec(item);
      if (all.contains(spec.origin)) join(bin, spec.origin);
      if (!met[spec.allowed]) join_mask(spec.allowed, bin);
      met[spec.allowed] = true;
      if (joined[spec.allowed] != kNoBin) join(bin, joined[spec.allowed]);
    }
  }
  std::vector<Part> parts;
  std::map<Bin, std::size_t> numbers;
  for (Bin bin = all.first; bin < all.last; ++bin) {
    const auto [known, fresh] = numbers.try_emplace(root(bin), parts.size());
    if (fresh) parts.emplace_back();
    Part& part = parts[known->second];
    part.bins.push_back(bin);
    part.items.insert(part.items.end(), placement.items_in(bin).begin(), placement.items_in(bin).end());
  }
  return parts;
}

Shapes::Shapes(const Placement& placement, Part part, BinRange open) : part_(std::move(part)) {
  choose_dimensions(placement);
  for (const Bin bin : part_.bins) {
    std::uint64_t& past = past_limit_.emplace_back();
    for (const std::size_t d : dimensions_) {
      rooms_.push_back(movable_room(placement, d, bin));
      if (placement.loads().load(d, bin) > limit_of(placement, d, bin)) past |= bit_for(d);
    }
  }
  add_shapes(placement, open);
  for (const std::size_t d : dimensions_) {
    double total = 0;
    double users = 0;
    for (const Item item : part_.items) {
      total += static_cast<double>(placement.demand(item)[d]);
      users += placement.demand(item)[d] > 0 ? 1 : 0;
    }
    typical_.push_back(users > 0 ? total / users : 1);
  }
}

void Shapes::choose_dimensions(const Placement& placement) {
  dimensions_.resize(placement.problem().dimensions);
  std::iota(dimensions_.begin(), dimensions_.end(), std::size_t{0});
  for (std::size_t own = dimensions_.size(); own-- > 0;) {
    const auto covers = [&](std::size_t other) {
      return other != own && runs_out_later(placement, part_, own, other);
    };
    if (std::ranges::any_of(dimensions_, covers)) std::erase(dimensions_, own);
  }
}

void Shapes::add_shapes(const Placement& placement, BinRange open) {
  std::map<std::uint32_t, std::uint32_t> local_masks;
  std::map<std::vector<bool>, std::uint32_t> distinct_masks;
  const auto local_mask = [&](std::uint32_t mask) {
    const auto [known, fresh] = local_masks.try_emplace(mask);
    if (!fresh) return known->second;
    std::vector<bool> own;
    for (const Bin bin : part_.bins)
      own.push_back(open.contains(bin) && placement.problem().masks[mask][bin]);
    known->second = distinct_masks.try_emplace(own, masks_.size()).first->second;
    if (known->second == masks_.size()) masks_.push_back(std::move(own));
    return known->second;
  };
  std::map<std::vector<Amount>, Shape> known;
  std::vector<Amount> key;
  for (const Item item : part_.items) {
    const auto demand = placement.demand(item);
    const std::uint32_t mask = local_mask(placement.spec(item).allowed);
    key.assign(1, mask);
    for (const std::size_t d : dimensions_) key.push_back(demand[d]);
    const auto [shape, fresh] = known.try_emplace(key, size());
    shape_of_.push_back(shape->second);
    if (!fresh) continue;
    mask_of_.push_back(mask);
    std::uint64_t& demanded = demanded_.emplace_back();
    for (const std::size_t d : dimensions_) {
      demands_.push_back(demand[d]);
      if (demand[d] > 0) demanded |= bit_for(d);
    }
  }
}

Bin Shapes::local(Bin bin) const {
  const auto found = std::ranges::lower_bound(part_.bins, bin);
  return found != part_.bins.end() && *found == bin ? static_cast<Bin>(found - part_.bins.begin()) : kNoBin;
}

double Shapes::bulk(std::span<const Amount> amounts) const {
  double sum = 0;
  for (std::size_t d = 0; d < amounts.size(); ++d) sum += static_cast<double>(amounts[d]) / typical_[d];
  return sum;
}

}  // namespace evenkeel::search
