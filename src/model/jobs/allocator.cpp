#include "model/jobs/allocator.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace evenkeel {
namespace {

using Readiness = Allocator::Readiness;

/// Before nodes are brought in, at least this many are compared, so that a large job gets large nodes.
constexpr std::size_t kFewestCompared = 64;
/// An earlier component may take the only nodes that suit a later one, so this many orders are tried.
constexpr int kMostComponentOrders = 24;

bool must_be_brought_in(Readiness readiness) {
  return readiness == Readiness::kClosed || readiness >= Readiness::kOff;
}

std::int64_t times_within(const std::vector<Request>& requests, const Table<ResourceId, Amount>& free) {
  std::int64_t times = kAnyCount;
  for (const Request& request : requests) {
    if (request.amount > 0) times = std::min(times, free[request.resource] / request.amount);
  }
  return times;
}

std::int64_t units_within(const Portion& portion, const Table<ResourceId, Amount>& free) {
  return std::min(portion.most_per_node, times_within(portion.each, free));
}

Want want_of(const Layout& layout) {
  Want want{.least_nodes = layout.least_nodes, .most_nodes = layout.most_nodes};
  for (const Portion& portion : layout.portions) want.units.push_back(portion.count);
  for (const Quota& quota : layout.quotas) want.units.push_back(quota.nodes);
  return want;
}

void raise_to(Table<ResourceId, Amount>& amounts, const std::vector<Request>& requests, std::int64_t times) {
  for (const Request& request : requests)
    amounts[request.resource] = std::max(amounts[request.resource], times * request.amount);
}

/// A node whose memory is unknown is taken to have enough, so that no job is stranded beside it.
Table<ResourceId, Amount> room_of(const Node& node) {
  Table<ResourceId, Amount> room = node.capacity;
  if (room[kMemory] == 0) room[kMemory] = kLargestAmount;
  return room;
}

}  // namespace

Allocator::Allocator(const Cluster& cluster, const std::vector<Host>& hosts, std::vector<std::int64_t> places)
    : cluster_(&cluster), places_(std::move(places)) {
  Table<NodeId, Room> now;
  for (const Node& node : cluster.nodes) now.add({.free = room_of(node)});
  for (const Workload& workload : cluster.workloads) {
    if (!workload.node) continue;
    Room& room = now[*workload.node];
    const Profile& profile = cluster.profiles[workload.profile];
    room.is_empty = room.is_empty && !profile.occupies();
    for (const Request& request : profile.requests)
      room.free[request.resource] = std::max<Amount>(0, room.free[request.resource] - request.amount);
  }
  for (const Host& host : hosts) {
    queues_.at(index(host.readiness)).push_back(rooms_.size());
    rooms_.push_back(host.is_copy ? Room{.free = room_of(cluster.nodes[host.node])} : now[host.node]);
    rooms_.back().host = host;
  }
}

bool Allocator::suits(const Layout& layout, std::size_t host) const {
  const Room& room = rooms_[host];
  if (room.is_taken_whole || (layout.exclusive && !room.is_empty)) return false;
  const auto passes = [&](FilterId filter) { return cluster_->filters[filter].allowed[room.host.node]; };
  const auto has_room = [&](const Portion& portion) {
    const std::int64_t least = std::max(portion.least_per_node, layout.most_nodes == 1 ? portion.count : 0);
    return units_within(portion, room.free) >= least;
  };
  return std::ranges::all_of(layout.portions, has_room) && times_within(layout.per_node, room.free) > 0 &&
         std::ranges::all_of(layout.filters, passes);
}

bool Allocator::is_of_use(const Layout& layout, std::size_t host, std::size_t level) const {
  const Host& own = rooms_[host].host;
  // A host that has been brought in has moved to another queue.
  return index(own.readiness) == level && (!must_be_brought_in(own.readiness) || places_[own.group] > 0) &&
         suits(layout, host);
}

Offer Allocator::offer_of(const Layout& layout, std::size_t host) const {
  const Room& room = rooms_[host];
  Offer offer{index(room.host.readiness)};
  if (must_be_brought_in(room.host.readiness)) offer.group = room.host.group;
  for (const Portion& portion : layout.portions)
    offer.units.push_back(std::min(portion.count, units_within(portion, room.free)));
  for (const Quota& quota : layout.quotas)
    offer.units.push_back(cluster_->filters[quota.filter].allowed[room.host.node] ? 1 : 0);
  return offer;
}

std::vector<Allocator::Grant> Allocator::grants_of(const Layout& layout,
                                                   std::span<const std::size_t> hosts) const {
  std::vector<Grant> grants;
  for (const std::size_t host : hosts) {
    grants.push_back({host, Table<ResourceId, Amount>(cluster_->resources.size()), layout.exclusive});
    raise_to(grants.back().amounts, layout.per_node, 1);
  }
  for (const Portion& portion : layout.portions) {
    std::int64_t beyond_least =
        std::max<std::int64_t>(0, portion.count - portion.least_per_node * std::ssize(hosts));
    for (Grant& grant : grants) {
      const std::int64_t more =
          std::min(beyond_least, units_within(portion, rooms_[grant.host].free) - portion.least_per_node);
      beyond_least -= more;
      raise_to(grant.amounts, portion.each, portion.least_per_node + more);
    }
  }
  return grants;
}

std::vector<std::int64_t> Allocator::places_after(const std::vector<Grant>& grants) const {
  std::vector<std::int64_t> places = places_;
  for (const Grant& grant : grants) {
    const Host& host = rooms_[grant.host].host;
    if (must_be_brought_in(host.readiness)) --places[host.group];
  }
  return places;
}

std::vector<Allocator::Grant> Allocator::fit(const Layout& layout, const std::vector<Grant>& others) {
  Progress& progress = progress_[layout];
  if (progress.is_hopeless) return {};
  std::set<std::size_t> barred;
  for (const Grant& grant : others) barred.insert(grant.host);
  const Want want = want_of(layout);
  const std::vector<std::int64_t> places = places_after(others);
  std::vector<std::size_t> hosts;
  std::vector<Offer> offers;
  std::size_t tried = 0;
  const auto attempt = [&]() -> std::vector<Grant> {
    if (std::exchange(tried, offers.size()) == offers.size()) return {};
    std::vector<std::size_t> chosen = choose_nodes(offers, want, places).value_or(std::vector<std::size_t>{});
    for (std::size_t& at : chosen) at = hosts[at];
    return grants_of(layout, chosen);
  };
  // Offers are gathered in batches that double, so that a small job does not look at a whole large cluster.
  for (std::size_t level = 0; level < kLevels; ++level) {
    const std::vector<std::size_t>& queue = queues_.at(level);
    std::size_t& useless = progress.useless.at(level);
    while (useless < queue.size() && !is_of_use(layout, queue[useless], level)) ++useless;
    const std::size_t fewest = must_be_brought_in(static_cast<Readiness>(level)) ? kFewestCompared : 1;
    for (const std::size_t host : std::span(queue).subspan(useless)) {
      if (barred.contains(host) || !is_of_use(layout, host, level)) continue;
      hosts.push_back(host);
      offers.push_back(offer_of(layout, host));
      if (offers.size() < 2 * tried + fewest) continue;
      if (auto grants = attempt(); !grants.empty()) return grants;
    }
    if (auto grants = attempt(); !grants.empty()) return grants;
  }
  progress.is_hopeless = others.empty();
  return {};
}

/// It is better to need fewer of the least ready nodes. Any nodes are better than none.
bool Allocator::is_better(const std::vector<Grant>& one, const std::vector<Grant>& other) const {
  if (one.empty() || other.empty()) return !one.empty();
  const auto cost = [&](const std::vector<Grant>& grants) {
    std::array<std::int64_t, kLevels> counts{};
    for (const Grant& grant : grants) ++counts.at(kLevels - 1 - index(rooms_[grant.host].host.readiness));
    return counts;
  };
  return cost(one) < cost(other);
}

std::vector<Allocator::Grant> Allocator::fit(const Component& component, const std::vector<Grant>& others) {
  std::vector<Grant> best;
  for (const Layout& layout : component) {
    if (auto grants = fit(layout, others); is_better(grants, best)) best = std::move(grants);
  }
  return best;
}

std::vector<Allocator::Grant> Allocator::find(const JobRequest& job) {
  if (job.components.size() == 1) return fit(job.components.front(), {});
  std::vector<std::size_t> order(job.components.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<Grant> best;
  for (int orders = 0; orders < kMostComponentOrders; ++orders) {
    std::vector<Grant> all;
    const auto unfit = std::ranges::find_if(order, [&](std::size_t at) {
      const std::vector<Grant> own = fit(job.components[at], all);
      all.insert(all.end(), own.begin(), own.end());
      return own.empty();
    });
    if (unfit == order.begin()) break;
    if (unfit == order.end()) {
      if (is_better(all, best)) best = std::move(all);
    } else if (order.size() > 4) {
      // There are too many orders to try all, so the component that went without comes first in the next.
      std::rotate(order.begin(), unfit, unfit + 1);
      continue;
    }
    if (!std::ranges::next_permutation(order).found) break;
  }
  return best;
}

std::vector<Allocator::Grant> Allocator::allocate(const JobRequest& job) {
  std::vector<Grant> grants = find(job);
  for (const Grant& grant : grants) {
    Room& room = rooms_[grant.host];
    for (const ResourceId resource : room.free.ids()) room.free[resource] -= grant.amounts[resource];
    room.is_empty = false;
    room.is_taken_whole = grant.exclusive;
    if (!must_be_brought_in(room.host.readiness)) continue;
    --places_[room.host.group];
    // A closed node is open at once, so it is as good as an idle one.
    room.host.readiness = room.host.readiness == Readiness::kClosed ? Readiness::kIdle : Readiness::kComing;
    queues_.at(index(room.host.readiness)).push_back(grant.host);
  }
  return grants;
}

}  // namespace evenkeel
