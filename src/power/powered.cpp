#include "power/powered.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/policy.h"

namespace evenkeel::power {

std::string mistaken_identity(const std::string& node, const Machine& machine, const Answer& status) {
  const auto is_ours = [&](const std::string& id) { return lower_case(id) == lower_case(machine.id); };
  if (!machine.id.empty())
    return std::ranges::any_of(status.ids, is_ours) ? "" : "its BMC does not report the id " + machine.id;
  if (!status.host_name.empty() && !is_host(node, status.host_name)) {
    return fmt::format("its BMC belongs to {}. If that is this node, give its id", status.host_name);
  }
  return {};
}

Powered::Powered(std::unique_ptr<platform::Platform> inner, Setup setup)
    : inner_(std::move(inner)), setup_(std::move(setup)) {
  if (inner_->lifecycle() == nullptr)
    throw PolicyError("this platform has no power pools. Remove the key pools.");
}

std::int64_t Powered::now() const { return std::llround(std::floor(setup_.clock->now())); }

const Powered::Known* Powered::know(const Node& node) {
  const PowerPool* pool = pool_of(setup_.pools, node);
  if (pool == nullptr) return nullptr;
  Known& known = known_[node.name];
  if (known.pool != pool) {
    const PoolDrivers& drivers = setup_.drivers[pool->name];
    known = {pool, &drivers, driver_for(node.name, drivers, lifecycle()->power_driver(node.name))};
  }
  return &known;
}

const Powered::Known* Powered::known(const std::string& node) {
  if (cluster_name_.empty()) static_cast<void>(observe());
  const auto found = known_.find(node);
  return found == known_.end() ? nullptr : &found->second;
}

std::optional<Cluster> Powered::fetch_details(const std::vector<Step>& steps) {
  auto closer = platform::with_details(*inner_, steps);
  return closer ? std::optional(annotated(std::move(*closer))) : std::nullopt;
}

std::string Powered::objection_to_stopping(const std::string& node) {
  if (!state_store().read_one(kDisabled, node).empty()) return "evenkeel power disable has been given for it";
  if (keeps_quorum_) {
    const Cluster cluster = observe();
    const auto id = cluster.find_node(node);
    // The vote of one that is stopping has been taken off already.
    const std::int64_t votes = id && cluster.nodes[*id].power == Power::kOn ? cluster.nodes[*id].votes : 0;
    if (cluster.spare_votes.value_or(votes) < votes) return "the quorum needs its vote";
  }
  return lifecycle()->objection_to_stopping(node);
}

std::map<std::string, Answer> Powered::statuses(const std::vector<std::string>& nodes) {
  constexpr std::size_t kAtOnce = 64;
  std::map<std::string, Answer> answers;
  for (std::size_t first = 0; first < nodes.size(); first += kAtOnce) {
    std::map<std::string, std::future<Answer>> asked;
    for (const std::string& node : std::span(nodes).subspan(first, std::min(kAtOnce, nodes.size() - first))) {
      const Known* own = known(node);
      answers[node] = {};
      if (own != nullptr && own->driver && own->driver->can(PowerCommand::kStatus))
        asked[node] = ask(own->driver, PowerCommand::kStatus);
    }
    for (auto& [node, answer] : asked) answers[node] = answer.get();
  }
  return answers;
}

void Powered::log(const std::string& node, Power power, std::optional<double> measured_watts) {
  const auto own = known_.find(node);
  if (!journal_ || own == known_.end()) return;
  const Machine& machine = own->second.drivers->machine_of(node);
  const double configured = power == Power::kOff ? machine.off_watts : machine.idle_watts;
  journal_->log_power({cluster_name_, own->second.pool->name, node, now(), power,
                       measured_watts.value_or(configured), measured_watts.has_value()});
}

std::string Powered::dry_run(const Step& step) {
  if (step.kind == ActionKind::kGrow) return {};
  if (step.kind != ActionKind::kPowerOn && step.kind != ActionKind::kPowerOff) return inner_->dry_run(step);
  const Answer status = statuses({step.node})[step.node];
  const Known* own = known(step.node);
  return !status.failure.empty() || own == nullptr
             ? status.failure
             : mistaken_identity(step.node, own->drivers->machine_of(step.node), status);
}

std::vector<Diagnosis> Powered::diagnose() {
  std::vector<Diagnosis> found = inner_->diagnose();
  if (setup_.pools.empty() || std::ranges::count(found, "cannot be checked", &Diagnosis::found) > 0)
    return found;
  static_cast<void>(observe());
  std::vector<std::string> nodes;
  for (const auto& [node, own] : known_) {
    if (own.pool->power_off) nodes.push_back(node);
  }
  const std::size_t before = found.size();
  for (const auto& [node, status] : statuses(nodes)) {
    const std::string fault = status.failure.empty()
                                  ? mistaken_identity(node, known_[node].drivers->machine_of(node), status)
                                  : status.failure;
    if (!fault.empty())
      found.push_back(
          {"power of " + node, Health::kBroken, fault, "Correct its driver's address and login."});
  }
  if (found.size() == before)
    found.push_back({"power", Health::kOk,
                     fmt::format("no fault in the drivers of {}", count_of(std::ssize(nodes), "node"))});
  return found;
}

}  // namespace evenkeel::power
