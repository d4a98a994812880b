#include "roadef/instance.h"

#include <fmt/core.h>

#include <charconv>
#include <fstream>
#include <limits>
#include <sstream>
#include <stdexcept>

namespace evenkeel::roadef {
namespace {

class Numbers {
 public:
  explicit Numbers(const std::string& path) : path_(path) {
    const std::ifstream file(path);
    if (!file) throw std::runtime_error(path + ": cannot read it. Check the path.");
    text_ = (std::ostringstream() << file.rdbuf()).str();
  }

  std::uint32_t next(std::uint64_t below = std::uint64_t{1} << 32) {
    skip_space();
    ++count_;
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    if (error != std::errc{} || value >= below)
      fail(fmt::format("is missing, or not a whole number below {}", below));
    at_ = static_cast<std::size_t>(end - text_.data());
    return value;
  }

  /// Reads a count of things still to come, which cannot outnumber the bytes that are left.
  std::size_t count() { return next(text_.size() - at_); }

  template <typename Value>
  std::vector<Value> take(std::size_t count, std::uint64_t below = std::uint64_t{1} << 32) {
    std::vector<Value> values(count);
    for (Value& value : values) value = next(below);
    return values;
  }

  void finish() {
    skip_space();
    if (at_ < text_.size()) fail("should be the last");
  }

 private:
  void skip_space() {
    while (at_ < text_.size() && static_cast<unsigned char>(text_[at_]) <= ' ') ++at_;
  }
  [[noreturn]] void fail(const std::string& problem) const {
    throw std::runtime_error(
        fmt::format("{}: number {} {}. Give a file in the contest's format.", path_, count_, problem));
  }

  std::string path_;
  std::string text_;
  std::size_t at_ = 0;
  std::size_t count_ = 0;
};

Amount difference(const Balance& balance, const std::vector<Amount>& amounts) {
  return amounts[balance.second] - balance.target * amounts[balance.first];
}

/// Measures a move by the transient room that it uses up for good.
std::int32_t disruption_of(const Instance& instance, const Process& process) {
  Amount held = 0;
  for (std::size_t r = 0; r < instance.resources.size(); ++r) {
    if (instance.resources[r].transient) held += process.demand[r];
  }
  return static_cast<std::int32_t>(std::min<Amount>(held, std::numeric_limits<std::int32_t>::max()));
}

}  // namespace

Instance read_instance(const std::string& model_path, const std::string& assignment_path) {
  Numbers model(model_path);
  Instance instance;
  instance.resources.resize(model.count());
  const std::size_t resources = instance.resources.size();
  for (Resource& resource : instance.resources) resource = {model.next(2) == 1, model.next()};
  instance.machines.resize(model.count());
  const std::size_t machines = instance.machines.size();
  for (Machine& machine : instance.machines) {
    machine = {model.next(machines), model.next(machines), model.take<Amount>(resources),
               model.take<Amount>(resources), model.take<std::uint32_t>(machines)};
  }
  instance.services.resize(model.count());
  for (Service& service : instance.services) {
    service.spread = model.next();
    service.needs = model.take<std::uint32_t>(model.count(), instance.services.size());
  }
  instance.processes.resize(model.count());
  for (Process& process : instance.processes) {
    process = {model.next(instance.services.size()), model.take<Amount>(resources), model.next()};
  }
  instance.balances.resize(model.count());
  for (Balance& balance : instance.balances) {
    balance = {model.next(resources), model.next(resources), model.next(), model.next()};
  }
  instance.process_move_weight = model.next();
  instance.service_move_weight = model.next();
  instance.machine_move_weight = model.next();
  model.finish();

  Numbers assignment(assignment_path);
  for (Process& process : instance.processes) process.origin = assignment.next(machines);
  assignment.finish();
  return instance;
}

search::Problem problem_of(const Instance& instance) {
  search::Problem problem{.bins = instance.machines.size(),
                          .dimensions = instance.resources.size() + instance.balances.size()};
  problem.base.assign(problem.dimensions, std::vector<Amount>(problem.bins));
  problem.masks.emplace_back(problem.bins, true);
  for (const Process& process : instance.processes) {
    // The contest trades moves against load, so moves count as zero here and a term adds their cost.
    problem.items.push_back({.origin = process.origin,
                             .kind = static_cast<std::uint32_t>(problem.items.size()),
                             .moves = 0,
                             .disruption = disruption_of(instance, process)});
    problem.demands.insert(problem.demands.end(), process.demand.begin(), process.demand.end());
    for (const Balance& balance : instance.balances)
      problem.demands.push_back(difference(balance, process.demand));
  }
  return problem;
}

search::Targets targets_of(const Instance& instance) {
  const std::size_t machines = instance.machines.size();
  search::Targets targets;
  for (std::size_t r = 0; r < instance.resources.size(); ++r) {
    search::Dimension& dimension = targets.dimensions.emplace_back(machines);
    dimension.capped = true;
    dimension.penalised = instance.resources[r].weight > 0;
    for (std::size_t m = 0; m < machines; ++m) {
      dimension.cap[m] = instance.machines[m].capacity[r];
      dimension.high[m] = instance.machines[m].safety[r];
      dimension.weight[m] = instance.resources[r].weight;
    }
  }
  for (const Balance& balance : instance.balances) {
    search::Dimension& dimension = targets.dimensions.emplace_back(machines);
    dimension.penalised = dimension.floored = true;
    for (std::size_t m = 0; m < machines; ++m) {
      dimension.high[m] = difference(balance, instance.machines[m].capacity);
      dimension.weight[m] = balance.weight;
    }
  }
  return targets;
}

}  // namespace evenkeel::roadef
