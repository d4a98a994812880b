#include "platforms/gridengine/state.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <tuple>

#include "base/text.h"
#include "io/time.h"
#include "platforms/gridengine/values.h"

namespace evenkeel::gridengine {
namespace {

/// Seconds before its start from which a reservation's hosts are kept open. It is twice the usual
/// boot-timeout.
constexpr std::int64_t kReservationLead = 1800;

using Requests = std::map<std::string, std::string>;
using SlotsByHost = std::map<std::string, std::int64_t>;

/// A host that is off reports no load. Once it is up and empty, it will have about this much free.
const std::map<std::string, std::string>& totals_of_loads() {
  static const std::map<std::string, std::string> totals{
      {"mem_free", "mem_total"}, {"virtual_free", "virtual_total"}, {"swap_free", "swap_total"}};
  return totals;
}

/// A fractional resource is counted in thousandths.
double units_of(const Complex& complex, const std::string& text) {
  const double units = quantity_in(text).value_or(0) * (complex.type == "DOUBLE" ? 1000 : 1);
  return std::clamp(units, 0.0, static_cast<double>(kLargestAmount));
}

bool is_counted(const Complex& complex) { return complex.is_consumable && complex.relation != "EXCL"; }

class Queue {
 public:
  Queue(const Records& records, batch::BatchState& state) : records_(records), state_(state) {
    for (const Instance& instance : records.instances) {
      for (const std::string& id : instance.running) running_[id].insert(instance.host);
      for (const auto& [name, value] : instance.values) {
        if (!value.is_remainder || complex_named(name).is_consumable) configured_.insert(name);
        if (value.is_global && is_counted(complex_named(name)))
          global_[name] = units_of(complex_named(name), value.text);
      }
    }
    for (const auto& [id, hosts] : running_) {
      state.running.push_back({id, {hosts.begin(), hosts.end()}});
      ++running_tasks_[id.substr(0, id.find('.'))];
    }
  }

  void add_reservations() {
    for (const AdvanceReservation& reservation : records_.reservations) {
      if (reservation.start > records_.now + kReservationLead) continue;
      // Each host is asked for alone, so that one which is broken does not keep the others off.
      std::set<std::string> hosts;
      for (const auto& granted : reservation.slots)
        hosts.insert(granted.first.substr(granted.first.find('@') + 1));
      for (const std::string& host : hosts) {
        const batch::Constraint only{"reservation of " + host,
                                     [host](const std::string& name) { return name == host; }};
        state_.pending.push_back({.id = fmt::format("reservation-{}-{}", reservation.id, host),
                                  .components = {{{.constraints = {only}}}},
                                  .is_reservation = true});
      }
    }
  }

  void add_jobs() {
    std::vector<const WaitingJob*> order;
    for (const WaitingJob& job : records_.waiting) order.push_back(&job);
    // The tasks of an array that are held have a row of their own, which must not hide the others.
    std::ranges::stable_sort(
        order, {}, [](const WaitingJob* job) { return std::pair{!is_ready(*job), -job->priority}; });
    std::set<std::string> seen;
    for (const WaitingJob* job : order) {
      if (seen.insert(job->id).second) state_.pending.push_back(pending_job_of(*job));
    }
    add_consumables();
  }

 private:
  static bool is_ready(const WaitingJob& job) { return job.state == "qw" || job.state == "Rq"; }

  [[nodiscard]] const Complex& complex_named(const std::string& name) const {
    static const Complex unknown;
    const auto found = records_.complexes.find(name);
    return found == records_.complexes.end() ? unknown : found->second;
  }

  /// What the job asks for, with the defaults of the consumables that it does not name. Even a request for
  /// none of a resource needs a host that has it.
  [[nodiscard]] Requests requests_of(const WaitingJob& job) const {
    Requests requests = job.requests;
    for (const auto& [name, complex] : records_.complexes) {
      if (is_counted(complex) && units_of(complex, complex.default_request) > 0)
        requests.emplace(name, complex.default_request);
    }
    requests.erase("slots");
    return requests;
  }

  [[nodiscard]] static const Value* value_on(const Instance& instance, const std::string& name) {
    auto found = instance.values.find(name);
    const auto total = totals_of_loads().find(name);
    if (found == instance.values.end() && total != totals_of_loads().end())
      found = instance.values.find(total->second);
    return found == instance.values.end() ? nullptr : &found->second;
  }

  [[nodiscard]] bool offers(const Instance& instance, const WaitingJob& job, const Requests& requests) const {
    const auto is_met = [&](const auto& request) {
      const Complex& complex = complex_named(request.first);
      const Value* value = value_on(instance, request.first);
      // A default applies only where the resource is defined, and a load may appear once the host is up.
      if (value == nullptr) {
        return !job.requests.contains(request.first) ||
               (!configured_.contains(request.first) && instance.state.find('u') != std::string::npos);
      }
      return complex.relation == "EXCL" || satisfies(complex, request.second, value->text);
    };
    const auto is_wrongly_unasked = [&](const auto& value) {
      return value.first != kClosedComplex && complex_named(value.first).is_forced &&
             !job.requests.contains(value.first);
    };
    return std::ranges::all_of(requests, is_met) && std::ranges::none_of(instance.values, is_wrongly_unasked);
  }

  [[nodiscard]] static bool is_listed(const std::map<std::string, std::set<std::string>>& lists,
                                      const std::string& key, const Instance& instance) {
    const auto list = lists.find(key);
    return list == lists.end() || list->second.contains(instance.name);
  }

  /// A job that sets no time limit may run for ever, and so into any reservation.
  [[nodiscard]] std::int64_t slots_reserved(const Instance& instance, const Requests& requests) const {
    double runtime = std::numeric_limits<double>::infinity();
    for (const char* limit : {"h_rt", "s_rt"}) {
      if (requests.contains(limit))
        runtime = std::min(runtime, quantity_in(requests.at(limit)).value_or(runtime));
    }
    std::int64_t most = 0;
    for (const AdvanceReservation& reservation : records_.reservations) {
      const auto granted = reservation.slots.find(instance.name);
      if (granted != reservation.slots.end() &&
          static_cast<double>(reservation.start - records_.now) < runtime)
        most = std::max(most, granted->second);
    }
    return most;
  }

  /// The free slots in the queues that would take the job.
  [[nodiscard]] SlotsByHost slots_for(const WaitingJob& job, const Requests& requests,
                                      const ParallelEnvironment* environment,
                                      const std::string& pattern) const {
    SlotsByHost slots;
    for (const Instance& instance : records_.instances) {
      const bool suits = environment == nullptr ? instance.type.find('B') != std::string::npos
                                                : environment->instances.contains(instance.name);
      if (!suits || instance.state.find_first_not_of("au") != std::string::npos ||
          !is_listed(records_.by_pattern, pattern, instance) ||
          !is_listed(records_.by_user, job.owner, instance) || !offers(instance, job, requests)) {
        continue;
      }
      const std::int64_t free = instance.slots - instance.slots_used - slots_reserved(instance, requests);
      if (free > 0) slots[instance.host] += free;
    }
    return slots;
  }

  /// Jobs to which the same slots are open share a constraint, and a resource if those are not all of a
  /// host's.
  void confine(const SlotsByHost& slots, batch::Shape& shape) {
    const auto [at, fresh] = slot_sets_.try_emplace(slots, slot_sets_.size() + 1);
    const std::string name = fmt::format("slots in queue set {}", at->second);
    shape.constraints.push_back(among("need for " + name, slots));
    const auto is_all = [&](const auto& own) {
      const batch::BatchNode& host = state_.nodes.at(own.first);
      return own.second >= host.cpus - host.cpus_in_use;
    };
    if (std::ranges::all_of(slots, is_all)) return;
    shape.tasks.front().each.resources[name] = 1;
    for (const auto& [host, free] : slots) state_.nodes.at(host).resources[name] = free;
  }

  static batch::Constraint among(std::string words, const SlotsByHost& slots) {
    return {std::move(words), [shared = std::make_shared<const SlotsByHost>(slots)](const std::string& host) {
              return shared->contains(host);
            }};
  }

  void add_amounts(const Requests& requests, batch::Shape& shape) {
    for (const auto& [name, text] : requests) {
      const Complex& complex = complex_named(name);
      shape.exclusive = shape.exclusive || (complex.relation == "EXCL" && quantity_in(text) != 0);
      // What is taken once for a job is taken on its first host, which is known only if it has but one.
      if (!is_counted(complex) || global_.contains(name) || (complex.is_per_job && shape.most_nodes > 1))
        continue;
      const Amount amount = std::llround(std::ceil(units_of(complex, text)));
      (complex.is_per_job ? shape.per_node : shape.tasks.front().each).resources[name] = amount;
      largest_requests_[name] = std::max(largest_requests_[name], amount);
    }
  }

  batch::Shape shape_in(const WaitingJob& job, const Requests& requests,
                        const ParallelEnvironment* environment) {
    const std::string rule = environment == nullptr ? "$pe_slots" : environment->allocation_rule;
    batch::Shape shape{.most_nodes = rule == "$pe_slots" ? 1 : kAnyCount,
                       .tasks = {{{.cpus = 1}, job.slots}}};
    if (const auto fixed = parse_number<std::int32_t>(rule); fixed > 0)
      shape.tasks.front().least_per_node = shape.tasks.front().most_per_node = fixed.value_or(1);
    add_amounts(requests, shape);
    Requests of_all = requests;
    std::erase_if(of_all, [&](const auto& request) {
      return shape.most_nodes > 1 && complex_named(request.first).is_per_job;
    });
    SlotsByHost slots = slots_for(job, of_all, environment, job.queues);
    if (!job.master_queues.empty() || of_all.size() < requests.size()) {
      const SlotsByHost first =
          slots_for(job, requests, environment, job.master_queues.empty() ? job.queues : job.master_queues);
      shape.partial_constraints.emplace_back(
          1, among("first host of job " + job.id + " by rule " + rule, first));
      slots.insert(first.begin(), first.end());
    }
    confine(slots, shape);
    return shape;
  }

  const std::vector<batch::Shape>& shapes_of(const WaitingJob& job, const Requests& requests) {
    const auto [at, fresh] = shapes_.try_emplace(
        {job.owner, job.environment, job.slots, job.requests, job.queues, job.master_queues});
    if (!fresh) return at->second;
    if (job.environment.empty()) at->second.push_back(shape_in(job, requests, nullptr));
    for (const auto& [name, environment] : records_.environments) {
      if (meets_expression(job.environment, name) && job.slots <= environment.slots)
        at->second.push_back(shape_in(job, requests, &environment));
    }
    return at->second;
  }

  /// Licences and the like are shared by all hosts, and go to the earliest jobs.
  void take_global(const WaitingJob& job, const Requests& requests, batch::PendingJob& pending) {
    std::map<std::string, double> needs;
    for (const auto& [name, text] : requests) {
      if (!global_.contains(name)) continue;
      const Complex& complex = complex_named(name);
      const double need = units_of(complex, text) * static_cast<double>(complex.is_per_job ? 1 : job.slots);
      if (need > global_[name]) {
        pending.hold = "too little of " + name + " is left";
        return;
      }
      if (need <= 0) continue;
      needs[name] = need;
      pending.copies =
          std::llround(std::min(static_cast<double>(pending.copies), std::floor(global_[name] / need)));
    }
    for (const auto& [name, need] : needs) global_[name] -= need * static_cast<double>(pending.copies);
  }

  batch::PendingJob pending_job_of(const WaitingJob& job) {
    batch::PendingJob pending{.id = job.id, .copies = job.array_tasks};
    if (job.array_limit > 0)
      pending.copies = std::min(pending.copies, job.array_limit - running_tasks_[job.id]);
    if (!is_ready(job)) {
      pending.hold = "Grid Engine holds it in the state " + job.state;
    } else if (job.not_before > records_.now) {
      pending.hold = "it may not start before " + io::utc_time(job.not_before);
    } else if (job.reservation > 0) {
      pending.hold = fmt::format("it runs in reservation {}", job.reservation);
    } else if (pending.copies <= 0) {
      pending.hold = "as many of its tasks run as it allows";
    } else {
      const Requests requests = requests_of(job);
      take_global(job, requests, pending);
      pending.components = {shapes_of(job, requests)};
    }
    return pending;
  }

  /// Grid Engine shows only what is left of a consumable, so that stands for a host's capacity.
  void add_consumables() {
    for (const Instance& instance : records_.instances) {
      batch::BatchNode& host = state_.nodes.at(instance.host);
      for (const auto& [name, largest] : largest_requests_) {
        const Value* value = value_on(instance, name);
        // A fixed value limits each slot, but not their sum.
        const double left = value != nullptr && value->is_remainder
                                ? units_of(complex_named(name), value->text)
                                : static_cast<double>(largest) * static_cast<double>(host.cpus);
        const Amount amount = std::llround(std::min(left, static_cast<double>(kLargestAmount)));
        host.resources[name] = std::max(host.resources[name], amount);
      }
    }
  }

  const Records& records_;
  batch::BatchState& state_;
  std::map<std::string, std::set<std::string>> running_;
  std::map<std::string, std::int64_t> running_tasks_;
  /// The resources that some queue or host has by configuration, and not from a load sensor.
  std::set<std::string> configured_;
  std::map<std::string, double> global_;
  std::map<std::string, Amount> largest_requests_;
  std::map<SlotsByHost, std::size_t> slot_sets_;
  std::map<std::tuple<std::string, std::string, std::int64_t, Requests, std::string, std::string>,
           std::vector<batch::Shape>>
      shapes_;
};

}  // namespace

std::set<std::string> resources_to_read(const Records& records) {
  std::set<std::string> names{"arch", "mem_total", "slots"};
  for (const auto& [name, complex] : records.complexes) {
    if (complex.is_forced || complex.is_consumable) names.insert(name);
  }
  for (const WaitingJob& job : records.waiting) {
    for (const auto& request : job.requests) {
      if (records.complexes.contains(request.first)) names.insert(request.first);
      if (totals_of_loads().contains(request.first)) names.insert(totals_of_loads().at(request.first));
    }
  }
  return names;
}

batch::BatchState state_of(const Records& records) {
  batch::BatchState state{.name = records.cell, .nodes = hosts_of(records)};
  Queue queue(records, state);
  queue.add_reservations();
  queue.add_jobs();
  return state;
}

}  // namespace evenkeel::gridengine
