#include "search/packing/layout.h"

#include <algorithm>

namespace evenkeel::search {

void Lists::set(std::size_t list, std::uint32_t member, bool listed) {
  if (listed == (slots_[member] != kAbsent)) return;
  std::vector<std::uint32_t>& own = lists_[list];
  if (listed) {
    slots_[member] = static_cast<std::uint32_t>(own.size());
    own.push_back(member);
    return;
  }
  own[slots_[member]] = own.back();
  slots_[own.back()] = slots_[member];
  slots_[member] = kAbsent;
  own.pop_back();
}

Layout::Layout(Placement& placement, const Shapes& shapes, std::vector<Freedom> freedom)
    : placement_(placement),
      shapes_(shapes),
      freedom_(std::move(freedom)),
      nowhere_(static_cast<Bin>(shapes.bins().size())),
      dimensions_(shapes.dimensions().size()),
      items_(shapes.items().size()),
      shut_(nowhere_ + 1),
      moves_(placement.cost().moves),
      natives_(nowhere_ + 1),
      contents_(nowhere_ + 1, items_.size()),
      guests_(1, items_.size()),
      guests_by_family_(items_.size(), items_.size()),
      vacancies_by_bin_(nowhere_ + 1, items_.size()),
      vacancies_by_family_(items_.size(), items_.size()) {
  for (Bin bin = 0; bin < nowhere_; ++bin)
    spare_.insert(spare_.end(), shapes.room(bin).begin(), shapes.room(bin).end());
  spare_.insert(spare_.end(), dimensions_, kUnlimited);
  form_families();
  for (Item item = 0; item < items_.size(); ++item) {
    const Item outside = shapes.items()[item];
    Entry& own = items_[item];
    const bool placed = placement.bin_of(outside) != kNoBin;
    own.bin = placed ? shapes.local(placement.bin_of(outside)) : nowhere_;
    own.origin = freedom_[item].optional ? nowhere_ : shapes.local(placement.spec(outside).origin);
    for (std::size_t d = 0; d < dimensions_; ++d) spare_[own.bin * dimensions_ + d] -= demand(item)[d];
    if (freedom_[item].held) continue;
    contents_.set(own.bin, item, true);
    if (own.row != kNoRow) ++surplus_[own.row + own.bin];
    if (own.origin == kNoBin) continue;
    natives_[own.origin].push_back(item);
    if (own.row != kNoRow) --surplus_[own.row + own.origin];
    moves_ -= placement.moves_in(outside, placement.bin_of(outside));
  }
  for (Item item = 0; item < items_.size(); ++item) {
    if (freedom_[item].held || items_[item].bin == items_[item].origin) continue;
    list_guests_and_vacancies(item, items_[item].bin);
    if (items_[item].origin != kNoBin) list_guests_and_vacancies(item, items_[item].origin);
  }
  for (Bin bin = 0; bin < nowhere_; ++bin) {
    for (const Item item : vacancies_in(bin)) moves_ += items_[item].moves;
  }
  list_open_bins();
}

void Layout::form_families() {
  // Past this many counts, items are left without twins, which costs moves but is never wrong.
  constexpr std::size_t kMostCounts = std::size_t{4} << 20;
  std::vector<Item> first_of_shape(shapes_.size(), kNoItem);
  for (Item item = 0; item < items_.size(); ++item) {
    Entry& own = items_[item];
    own = {.shape = shapes_.shape_of(item),
           .family = item,
           .moves = placement_.spec(shapes_.items()[item]).moves};
    if (freedom_[item].held || freedom_[item].ruled || own.moves > 1) continue;
    if (first_of_shape[own.shape] == kNoItem) {
      first_of_shape[own.shape] = item;
      continue;
    }
    Entry& first = items_[first_of_shape[own.shape]];
    if (first.row == kNoRow) {
      if (surplus_.size() >= kMostCounts) continue;
      first.row = static_cast<std::uint32_t>(surplus_.size());
      surplus_.resize(surplus_.size() + nowhere_ + 1);
    }
    own.family = first.family;
    own.row = first.row;
    // An item that began nowhere leaves a vacancy too, if it stands for a twin that began in the bin.
    own.moves = first.moves = 1;
  }
}

void Layout::list_guests_and_vacancies(Item like, Bin bin) {
  if (bin == nowhere_) return;
  const std::uint32_t family = items_[like].family;
  const auto list_vacancy = [&](Item item, bool vacant) {
    vacancies_by_bin_.set(bin, item, vacant && !shut_[bin]);
    vacancies_by_family_.set(family, item, vacant && !shut_[bin]);
  };
  const auto list_guest = [&](Item item, bool guest) {
    guests_.set(0, item, guest);
    guests_by_family_.set(family, item, guest);
  };
  const std::int32_t more = surplus(items_[like], bin);
  if (items_[like].row == kNoRow) {
    if (items_[like].bin == bin) list_guest(like, more > 0);
    if (items_[like].origin == bin) list_vacancy(like, more < 0);
    return;
  }
  std::int32_t guests = more;
  for (const Item item : contents_[bin]) {
    if (items_[item].family == family) list_guest(item, guests-- > 0);
  }
  std::int32_t vacancies = -more;
  for (const Item item : natives_[bin]) {
    if (items_[item].family == family) list_vacancy(item, vacancies-- > 0);
  }
}

void Layout::list_open_bins() {
  open_by_mask_.assign(shapes_.masks().size(), {});
  for (std::size_t mask = 0; mask < open_by_mask_.size(); ++mask) {
    for (Bin bin = 0; bin < nowhere_; ++bin) {
      if (!shut_[bin] && shapes_.masks()[mask][bin]) open_by_mask_[mask].push_back(bin);
    }
  }
}

void Layout::set_shut(std::span<const Bin> bins, bool shut) {
  for (const Bin bin : bins) {
    shut_[bin] = shut;
    for (const Item item : natives_[bin]) list_guests_and_vacancies(item, bin);
  }
  list_open_bins();
}

bool Layout::try_moves(std::span<const Move> moves) {
  const Placement::Mark mark = placement_.mark();
  Cost change;
  for (const auto [item, to] : moves) {
    if (!freedom_[item].ruled) continue;
    const Move outside{shapes_.items()[item], global(to)};
    const bool seating = to == nowhere_ || bin_of(item) == nowhere_;
    const std::optional<Cost> step = placement_.probe({&outside, 1});
    if (step)
      change = change + Cost{.new_violations = step->new_violations, .unmet = seating ? 0 : step->unmet};
    if (!step || !change.keeps_rules()) {
      placement_.rollback(mark);
      return false;
    }
    placement_.move(outside.item, outside.to);
  }
  for (const auto [item, to] : moves) move(item, to);
  return true;
}

void Layout::move(Item item, Bin to) {
  const Bin from = bin_of(item);
  if (from == to) return;
  if (freedom_[item].ruled) placement_.move(shapes_.items()[item], global(to));
  shift(item, to);
  contents_.set(from, item, false);
  contents_.set(to, item, true);
  guests_.set(0, item, false);
  guests_by_family_.set(items_[item].family, item, false);
  list_guests_and_vacancies(item, from);
  list_guests_and_vacancies(item, to);
}

void Layout::commit() {
  std::vector<std::vector<Item>> families(items_.size());
  for (Item item = 0; item < items_.size(); ++item) families[items_[item].family].push_back(item);
  std::vector<std::int32_t> places(nowhere_ + 1);
  for (std::vector<Item>& members : families) commit_family(members, places);
}

/// `places` counts, by bin, the places that the family has left to fill. It is all zeros before and after.
void Layout::commit_family(std::vector<Item>& members, std::vector<std::int32_t>& places) {
  std::ranges::sort(members, {}, [&](Item item) {
    return std::pair(-placement_.spec(shapes_.items()[item]).disruption, item);
  });
  for (const Item item : members) ++places[bin_of(item)];
  std::vector<Item> leaving;
  for (const Item item : members) {
    const Bin origin = origin_of(item);
    if (origin == kNoBin || places[origin] == 0) {
      leaving.push_back(item);
      continue;
    }
    --places[origin];
    placement_.move(shapes_.items()[item], global(origin));
  }
  for (const Item item : members) {
    for (; places[bin_of(item)] > 0; --places[bin_of(item)], leaving.pop_back())
      placement_.move(shapes_.items()[leaving.back()], global(bin_of(item)));
  }
}

}  // namespace evenkeel::search
