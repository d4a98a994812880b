#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "check/checker.h"
#include "cli/commands.h"
#include "cli/live_source.h"
#include "cli/output.h"
#include "cli/stage.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "formats/json_output.h"
#include "io/machine.h"
#include "io/time.h"
#include "model/words.h"
#include "planner/planner.h"
#include "power/powered.h"
#include "report/views.h"

namespace evenkeel::cli {
namespace {

/// Says it for people, or as `{"format": "evenkeel.done/1"}`.
int done(const Options& options, const std::string& message) {
  print(options, formats::done_json(message), {message});
  return 0;
}

int show_status(const Options& options, power::Powered& platform) {
  const Cluster cluster = platform.observe();
  std::vector<std::string> names(options.arguments.begin() + 1, options.arguments.end());
  const Scope scope(cluster, options.policy);
  for (const Node& node : cluster.nodes) {
    if (options.arguments.size() == 1 && pool_of(options.policy.pools, node) != nullptr)
      names.push_back(node.name);
  }
  auto answers = platform.statuses(names);
  std::vector<PowerStatus> lines;
  for (const std::string& name : names) {
    const NodeId id = scope.node_named(name, "power status");
    const Node& node = cluster.nodes[id];
    const PowerPool* pool = pool_of(options.policy.pools, node);
    const apply::Answer& answer = answers[name];
    lines.push_back({name, pool == nullptr ? "" : pool->name, node.power, !scope.role(id).closed,
                     node.vigil.disabled, answer.on, answer.watts, node.vigil.idle,
                     answer.failure.empty() ? node.vigil.notice : answer.failure});
  }
  print(options, formats::power_json(lines), report::power_view(cluster.name, lines));
  return 0;
}

int switch_nodes(const Options& options, apply::Platform& platform, bool on) {
  Stage stage(platform, options);
  const control::Observer observer(platform, options.policy, io::SystemClock().now());
  const Scope scope(observer.cluster(), options.policy);
  const std::string reason = "asked for with evenkeel power";
  Plan plan;
  for (const std::string& name : std::span(options.arguments).subspan(1)) {
    const NodeId id = scope.node_named(name, "power");
    const Node& node = scope.cluster().nodes[id];
    const bool is_spare = node.closure && node.closure->ours && !node.closure->drains;
    if (on && (node.power != Power::kOn || is_spare)) {
      plan.actions.push_back({1,
                              node.power == Power::kOn ? ActionKind::kOpen : ActionKind::kPowerOn,
                              {},
                              {},
                              id,
                              reason,
                              node.power == Power::kOn});
    }
    if (on || node.power == Power::kOff) continue;
    if (!node.closure) plan.actions.push_back({1, ActionKind::kClose, {}, {}, id, reason, true});
    plan.actions.push_back({2, ActionKind::kPowerOff, {}, {}, id, reason});
  }
  std::ranges::stable_sort(plan.actions, {}, &Action::wave);
  if (const auto violations = check::check_plan(scope, plan); !violations.empty()) {
    throw PolicyError(fmt::format("{}. Nothing was done.", violations.front().message));
  }
  const RunReport report = stage.carry_out(scope, plan, false);
  print(options, formats::run_json(report), report::run_view(report));
  return std::ranges::count(report.entries, Outcome::kDone, &Entry::outcome) == std::ssize(plan.actions) ? 0
                                                                                                         : 1;
}

/// The nodes of each pool, as far as they can be known when the platform is down.
std::map<std::string, const power::PoolGear*> known_nodes(const Options& options) {
  std::map<std::string, const power::PoolGear*> nodes;
  for (const PowerPool& pool : options.pools.pools) {
    const power::PoolGear& gear = options.pools.gear.at(pool.name);
    for (const auto& machine : gear.machines) nodes.emplace(machine.first, &gear);
    for (const std::string& name : pool.nodes) {
      if (name.find('*') == std::string::npos) nodes.emplace(name, &gear);
    }
  }
  if (const std::string folder = state_folder(options); apply::Journal::exists_in(folder)) {
    for (const PowerChange& change : apply::Journal(folder).power_changes()) {
      const auto gear = options.pools.gear.find(change.pool);
      if (gear != options.pools.gear.end()) nodes.emplace(change.node, &gear->second);
    }
  }
  return nodes;
}

int wake_all(const Options& options) {
  auto nodes = known_nodes(options);
  std::unique_ptr<apply::Platform> platform;
  try {
    Options hurried = options;
    hurried.request_timeout = std::min(options.request_timeout, 10.0);
    hurried.policy.usage.reset();
    hurried.prometheus = {};
    platform = require_platform(hurried, terminal_host());
    for (const Node& node : platform->observe().nodes) {
      if (const PowerPool* pool = pool_of(options.policy.pools, node))
        nodes.emplace(node.name, &options.pools.gear.at(pool->name));
    }
  } catch (const std::runtime_error& error) {
    platform.reset();
    say(fmt::format("Going by the configuration and the journal alone, because {}", error.what()));
  }
  std::map<std::string, std::future<apply::Answer>> asked;
  std::vector<std::string> failed;
  for (const auto& [node, gear] : nodes) {
    // With a cluster that is down, only a packet of our own can wake a node that its API would have.
    power::Driver native = platform ? platform->power_driver(node) : nullptr;
    if (!gear->machine_of(node).mac.empty())
      native = power::wake_on_lan_driver({node, gear->machine_of(node)});
    const power::Driver driver = power::driver_for(node, *gear, native);
    if (driver && driver->can(apply::Order::kOn)) {
      asked[node] = power::ask(driver, apply::Order::kOn);
    } else if (gear->remove.empty()) {
      failed.push_back(node + " (no driver can wake it)");
    }
  }
  for (auto& [node, answer] : asked) {
    if (const std::string failure = answer.get().failure; !failure.empty())
      failed.push_back(fmt::format("{} ({})", node, failure));
  }
  if (!failed.empty())
    throw PolicyError(fmt::format("all were told to switch on but {}.", some_of(failed, 20)));
  if (asked.empty())
    throw PolicyError("no node is known. List the pools' nodes by name, under nodes or machines.");
  return done(options, fmt::format("Told {} to switch on. They stay on until evenkeel power reset. One that "
                                   "was closed takes work after evenkeel apply --open NODE.",
                                   count_of(std::ssize(asked), "node")));
}

/// Wakes what the reservation needs, unless another run is there to do it.
void serve(const Options& options, apply::Platform& platform) {
  try {
    Stage stage(platform, options);
    control::Observer observer(platform, options.policy, io::SystemClock().now());
    Plan plan = observer.plan(planner_for(options));
    std::erase_if(plan.actions, [](const Action& action) {
      return action.kind != ActionKind::kPowerOn && action.kind != ActionKind::kGrow &&
             (action.kind != ActionKind::kOpen || !action.spare);
    });
    static_cast<void>(stage.carry_out(Scope(observer.cluster(), options.policy), plan, false));
  } catch (const apply::Busy&) {
    say("Another run is acting, and will see the reservation.");
  }
}

int reserve(const Options& options, apply::Platform& platform) {
  const Newcomer size = options.newcomer.value_or(Newcomer{});
  if ((options.reserved_nodes > 0) == (size.millicores + size.memory > 0) || options.reserved_for <= 0) {
    throw PolicyError(
        "power reserve: give --nodes, or --cpus and --memory, and --for, as in: evenkeel power reserve "
        "--nodes 4 --for 1h");
  }
  const std::int64_t now = io::unix_seconds();
  const power::Reservation reservation{
      now + std::llround(options.reserved_for), options.reserved_nodes, {size.millicores, size.memory}};
  apply::Notes notes = platform.board().read(power::kReservations);
  std::string name = std::to_string(now);
  while (notes.contains(name)) name += "b";
  for (auto& note : notes)
    note.second = power::Reservation::parse(note.second).until > now ? note.second : "";
  notes[name] = reservation.text();
  platform.board().post(power::kReservations, notes);
  io::SystemClock clock;
  for (bool first = true; options.wait; first = false) {
    const control::Observer observer(platform, options.policy, clock.now());
    const auto provision =
        planner::provision_for(Scope(observer.cluster(), options.policy), "~reserved/" + name + "-");
    if (provision == planner::Provision::kNone || io::unix_seconds() >= reservation.until) {
      throw PolicyError(
          "the pools cannot provide all of that now. The reservation stands for what they can.");
    }
    if (provision == planner::Provision::kReady) break;
    if (io::Interruption::happened()) throw PolicyError("it was interrupted. The reservation stands.");
    if (!first) clock.sleep(2);
    serve(options, platform);
  }
  return done(options, fmt::format("Reserved until {}{}.", io::utc_time(reservation.until),
                                   options.wait ? ", and ready" : ""));
}

int leave_order(const Options& options, apply::Platform& platform, const Given& action) {
  const Cluster cluster = platform.observe();
  const Scope scope(cluster, options.policy);
  const std::vector<std::string> nodes(options.arguments.begin() + 1, options.arguments.end());
  apply::Notes notes;
  for (const std::string& node : nodes)
    notes[cluster.nodes[scope.node_named(node, "power")].name] = action.is("enable") ? "" : "yes";
  platform.board().post(action.is("reset") ? power::kResets : power::kDisabled, notes);
  if (action.is("reset"))
    return done(options, fmt::format("The failures of {} are forgotten.", some_of(nodes)));
  return done(options, fmt::format("evenkeel {} close, open, stop and wake {}.",
                                   action.is("enable") ? "may" : "will not", some_of(nodes)));
}

}  // namespace

int run_power(const Options& options) {
  const Given action{"power", {options.arguments.front()}};
  static_cast<void>(action.choice(spelt("status", "on", "off", "enable", "disable", "reset", "reserve")));
  if (options.pools.pools.empty())
    action.fail("give -c with a file that has pools. docs/power.md has examples");
  if (options.all && !action.is("on")) action.fail("--all goes only with on");
  if (options.all) return wake_all(options);
  if (options.arguments.size() == 1 && !action.is("status") && !action.is("reserve"))
    action.fail("name a node");
  const auto platform = require_platform(options, terminal_host());
  if (action.is("status")) return show_status(options, dynamic_cast<power::Powered&>(*platform));
  if (action.is("reserve")) return reserve(options, *platform);
  if (action.is("on") || action.is("off")) return switch_nodes(options, *platform, action.is("on"));
  return leave_order(options, *platform, action);
}

}  // namespace evenkeel::cli
