#include "service/power/delegated_power.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <set>

#include "base/host_list.h"
#include "base/text.h"
#include "power/delegated.h"

namespace evenkeel::service {
namespace {

class SchedulerOrders {
 public:
  SchedulerOrders(const Configuration& configuration, const platform::Host& host, bool on)
      : configuration_(configuration), environment_(environment_for(configuration, {}, host)), on_(on) {
    try {
      cluster_ = connect(configuration, configuration.request(), host).platform->observe();
    } catch (const InputError& error) {
      if (!on) throw;
      host.say(fmt::format("Going by the configuration alone, because {}", error.what()));
    }
    use_journal([&] {
      journal_ = std::make_unique<state::Journal>(environment_.state_folder());
      journal_->begin_run(cluster_.identity, cluster_.name, now());
    });
  }

  Switched run(const std::set<std::string>& names) {
    constexpr std::size_t kMostAtOnce = 256;
    constexpr double kPollEvery = 0.1;
    std::list<std::pair<std::string, std::unique_ptr<platform::Operation>>> under_way;
    for (auto next = names.begin(); next != names.end() || !under_way.empty();) {
      for (; next != names.end() && under_way.size() < kMostAtOnce; ++next)
        under_way.emplace_back(*next, begin(*next));
      under_way.remove_if([&](const auto& own) {
        const platform::Progress progress = own.second->poll(environment_.clock->now());
        if (progress.outcome != Outcome::kUnderWay) record(own.first, progress);
        return progress.outcome != Outcome::kUnderWay;
      });
      if (!under_way.empty()) environment_.clock->sleep(kPollEvery);
    }
    std::vector<std::string> failed;
    for (const Entry& entry : entries_) {
      if (entry.outcome == Outcome::kFailed)
        failed.push_back(fmt::format("{} ({})", entry.step.node, entry.note));
    }
    Switched switched{{.cluster = cluster_.name}, failed.empty()};
    switched.report.entries = std::move(entries_);
    if (!failed.empty()) switched.report.shortfall = some_of(failed, 20) + " could not be switched";
    return switched;
  }

 private:
  [[nodiscard]] std::int64_t now() const { return std::llround(environment_.clock->now()); }

  /// A journal that is damaged or out of reach must not keep a node dark.
  void use_journal(const std::function<void()>& use) {
    try {
      use();
    } catch (const std::runtime_error& error) {
      journal_.reset();
      environment_.host.say(fmt::format("Going on without the journal, because {}", error.what()));
    }
  }

  [[nodiscard]] std::string objection_to_stopping(const PowerPool& pool, Node node) const {
    const auto id = cluster_.find_node(node.name);
    if (!id || node.manager.empty() || node.power != Power::kOff)
      return "its scheduler is not powering it down. To stop it by hand, use evenkeel power off";
    if (nodes_in_use(cluster_, positions_of(cluster_))[*id]) return "it has work";
    node.manager.clear();
    return std::string(obstacle_to_stopping(&pool, node));
  }

  std::unique_ptr<platform::Operation> begin(const std::string& name) {
    const auto refuse = [](std::string why) {
      return platform::at_once([why = std::move(why)] { return platform::Progress{Outcome::kFailed, why}; });
    };
    const auto id = cluster_.find_node(name);
    const Node node = id ? cluster_.nodes[*id] : Node{.name = name};
    const PowerPool* pool = pool_of(configuration_.pools.pools, node);
    if (pool == nullptr) return refuse("it is in no pool");
    if (!id && !cluster_.nodes.empty()) return refuse("the cluster has no such node");
    if (std::string objection = on_ ? "" : objection_to_stopping(*pool, node); !objection.empty())
      return refuse(std::move(objection));
    const power::PoolDrivers& drivers = configuration_.pools.drivers.at(pool->name);
    power::Driver driver = power::driver_for(name, drivers, nullptr);
    if (!driver || (on_ && !driver->can(platform::PowerCommand::kOn)))
      return refuse("it has no driver that can wake it");
    const auto log = [this, name, pool, &machine = drivers.machine_of(name)](Power power,
                                                                             std::optional<double> watts) {
      const double configured = power == Power::kOff ? machine.off_watts : machine.idle_watts;
      if (!journal_ || cluster_.name.empty()) return;
      use_journal([&] {
        journal_->log_power(
            {cluster_.name, pool->name, name, now(), power, watts.value_or(configured), watts.has_value()});
      });
    };
    return power::delegated_switch({name, pool->name, &drivers, std::move(driver), on_, log});
  }

  /// A step is journalled only once it has ended, so that no other run takes it for one that was left.
  void record(const std::string& node, const platform::Progress& progress) {
    Entry entry{.step = {.kind = on_ ? ActionKind::kPowerOn : ActionKind::kPowerOff,
                         .node = node,
                         .reason = "asked for by the scheduler"},
                .begun = begun_};
    if (journal_) use_journal([&] { entry = journal_->intend(entry.step, begun_); });
    entry.outcome = progress.outcome;
    entry.note = progress.note;
    entry.ended = now();
    if (journal_) use_journal([&] { journal_->update(entry); });
    entries_.push_back(std::move(entry));
  }

  const Configuration& configuration_;
  platform::Environment environment_;
  bool on_;
  std::int64_t begun_ = now();
  /// It has no nodes if it could not be read.
  Cluster cluster_;
  /// Null if it cannot be used.
  std::unique_ptr<state::Journal> journal_;
  std::vector<Entry> entries_;
};

}  // namespace

Switched switch_for_scheduler(const Configuration& configuration, const platform::Host& host,
                              const std::vector<std::string>& host_lists, bool on) {
  require_may_act(configuration, on ? "power resume" : "power suspend");
  std::set<std::string> names;
  for (const std::string& list : host_lists) {
    for (std::string& name : expand_hosts(list)) names.insert(std::move(name));
  }
  return SchedulerOrders(configuration, host, on).run(names);
}

}  // namespace evenkeel::service
