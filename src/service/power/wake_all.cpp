#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "base/text.h"
#include "power/drivers.h"
#include "power/memory.h"
#include "service/pause.h"
#include "service/power/power_orders.h"

// This is the way back from an outage, so it cannot be a plan: a plan needs an observation, and its wakes
// wait for the platform to see each node. It keeps what it can of a run's guards: the lock while the platform
// is up, the operator's exemptions, and the journal.
namespace evenkeel::service {
namespace {

/// Seconds after which a platform that does not answer is taken to be down.
constexpr double kLongestWait = 10;

class WakeAll {
 public:
  WakeAll(const Configuration& configuration, const platform::Host& host)
      : configuration_(configuration), environment_(environment_for(configuration, {}, host)) {}

  std::string run() {
    add_configured_nodes();
    use_journal([&] { add_journalled_nodes(); });
    ask_platform();
    take_lock();
    std::vector<std::string> spared;
    for (const auto& note : disabled_) {
      if (nodes_.erase(note.first) > 0) spared.push_back(note.first);
    }
    const std::string exemptions =
        spared.empty()
            ? ""
            : fmt::format(" Left alone because of evenkeel power disable: {}.", some_of(spared, 20));
    const std::int64_t told = wake();
    if (!failed_.empty())
      throw PolicyError(
          fmt::format("all were told to switch on but {}.{}", some_of(failed_, 20), exemptions));
    if (told == 0 && spared.empty())
      throw PolicyError("no node is known. List the pools' nodes by name, under nodes or machines.");
    return fmt::format(
        "Told {} to switch on. Those that evenkeel had stopped stay on until evenkeel power reset, and "
        "evenkeel pause keeps all on. One that was closed takes work after "
        "evenkeel apply --open NODE.{}",
        count_of(told, "node"), exemptions);
  }

 private:
  void add_configured_nodes() {
    for (const PowerPool& pool : configuration_.pools.pools) {
      if (pool.nodes == std::vector{std::string(power::kNoNode)}) continue;
      const power::PoolDrivers& drivers = configuration_.pools.drivers.at(pool.name);
      for (const auto& machine : drivers.machines) nodes_.emplace(machine.first, &drivers);
      for (const std::string& name : pool.nodes) {
        if (name.find('*') == std::string::npos) nodes_.emplace(name, &drivers);
      }
    }
  }

  void add_journalled_nodes() {
    journal_ = std::make_unique<state::Journal>(environment_.state_folder());
    for (const PowerChange& change : journal_->power_changes()) {
      const auto drivers = configuration_.pools.drivers.find(change.pool);
      if (drivers == configuration_.pools.drivers.end()) continue;
      nodes_.emplace(change.node, &drivers->second);
      cluster_name_ = change.cluster;
    }
    // Without the platform the cluster's identity is unknown, so an exemption in any cluster counts.
    disabled_ = journal_->notes_of_all_clusters(power::kDisabled);
  }

  /// A journal that is damaged must not keep a cluster dark.
  void use_journal(const std::function<void()>& use) {
    try {
      use();
    } catch (const std::runtime_error& error) {
      journal_.reset();
      environment_.host.say(fmt::format("Going on without the journal, because {}", error.what()));
    }
  }

  void ask_platform() {
    platform::Request request = configuration_.request();
    request.timeout = std::min(request.timeout, kLongestWait);
    request.policy.usage.reset();
    request.sampling = platform::Sampling::kNone;
    try {
      connection_ = connect(configuration_, request, environment_.host);
      const Cluster cluster = connection_.platform->observe();
      disabled_ = connection_.platform->state_store().read(power::kDisabled);
      identity_ = cluster.identity;
      cluster_name_ = cluster.name;
      for (const Node& node : cluster.nodes) {
        if (const PowerPool* pool = pool_of(request.policy.pools, node))
          nodes_.emplace(node.name, &configuration_.pools.drivers.at(pool->name));
      }
    } catch (const std::runtime_error& error) {
      connection_.platform.reset();
      environment_.host.say(
          fmt::format("Going by the configuration and the journal alone, because {}", error.what()));
      if (configuration_.chosen != nullptr && !configuration_.chosen->describe().keeps_state_locally)
        environment_.host.say("The cluster holds the list of disabled nodes, so those are switched on too.");
    }
  }

  void take_lock() {
    if (!connection_.platform) return;
    try {
      lock_ = connection_.platform->acquire();
    } catch (const Busy&) {
      // A paused daemon starts nothing, but gives up the lock only in its next round.
      if (pause_note(*connection_.platform).empty()) throw;
    } catch (const InputError& error) {
      environment_.host.say(fmt::format("Going on without the lock, because {}", error.what()));
    }
  }

  [[nodiscard]] power::Driver driver_of(const std::string& node, const power::PoolDrivers& drivers) const {
    power::Driver native =
        connection_.platform ? connection_.platform->lifecycle()->power_driver(node) : nullptr;
    // With a cluster that is down, only a packet of our own can wake a node that its API would have.
    if (!drivers.machine_of(node).mac.empty())
      native = power::wake_on_lan_driver({node, drivers.machine_of(node)});
    return power::driver_for(node, drivers, native);
  }

  /// Asks all drivers at once, and returns how many were asked.
  std::int64_t wake() {
    const auto now = [&] { return std::llround(environment_.clock->now()); };
    std::vector<std::pair<Entry, std::future<platform::Answer>>> asked;
    for (const auto& [node, drivers] : nodes_) {
      const power::Driver driver = driver_of(node, *drivers);
      if (!driver || !driver->can(platform::PowerCommand::kOn)) {
        if (drivers->remove.empty()) failed_.push_back(node + " (no driver can wake it)");
        continue;
      }
      Entry entry{.step = {.kind = ActionKind::kPowerOn,
                           .node = node,
                           .reason = "asked for with evenkeel power on --all"}};
      use_journal([&] {
        if (journal_ && asked.empty()) journal_->begin_run(identity_, cluster_name_, now());
        if (journal_) entry = journal_->intend(entry.step, now());
      });
      asked.emplace_back(std::move(entry), power::ask(driver, platform::PowerCommand::kOn));
    }
    for (auto& order : asked) {
      Entry& entry = order.first;
      const std::string failure = order.second.get().failure;
      if (!failure.empty()) failed_.push_back(fmt::format("{} ({})", entry.step.node, failure));
      entry.outcome = failure.empty() ? Outcome::kDone : Outcome::kFailed;
      entry.note = failure.empty() ? "its driver has taken the order" : failure;
      entry.ended = now();
      if (journal_) use_journal([&] { journal_->update(entry); });
    }
    return std::ssize(asked);
  }

  const Configuration& configuration_;
  platform::Environment environment_;
  /// Its platform is null while that is down.
  Connection connection_;
  std::unique_ptr<platform::Actuator> lock_;
  /// Null if it cannot be used.
  std::unique_ptr<state::Journal> journal_;
  std::string identity_;
  std::string cluster_name_;
  std::map<std::string, const power::PoolDrivers*> nodes_;
  state::Notes disabled_;
  std::vector<std::string> failed_;
};

}  // namespace

std::string wake_all(const Configuration& configuration, const platform::Host& host) {
  require_may_act(configuration, "power on");
  return WakeAll(configuration, host).run();
}

}  // namespace evenkeel::service
