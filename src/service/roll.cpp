#include "service/roll.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/words.h"
#include "platform/commands.h"
#include "service/maintenance_mode.h"

namespace evenkeel::service {
namespace {

// The journal's notes, by node. Under no node, kStage holds the orders.
constexpr std::string_view kStage = "roll-stage";
constexpr std::string_view kToOpen = "roll-opens";
constexpr std::string_view kOldBoot = "roll-old-boot";
constexpr std::string_view kProcess = "roll-process";
constexpr std::string_view kLastDone = "roll-time";
constexpr std::string_view kCommandRan = "command-ran";
constexpr std::string_view kDone = "done";

/// After so long a pause, the same command means another round of patches.
constexpr double kLongestPause = 86'400;
/// A boot time is worked out from an uptime, so two readings of one boot differ a little.
constexpr std::int64_t kBootJitter = 30;
/// The platform may refill a node that it does not know to be closed, and may go on doing so.
constexpr int kMostDrains = 3;

std::string signature_of(const RollOrders& orders) {
  return join(orders.command, " ") + (orders.reboot ? " --reboot" : "") +
         (orders.nodes.empty() ? "" : " --nodes " + join(orders.nodes, ","));
}

Policy only_closures(Policy policy, const std::string& node) {
  // That listing closes nothing on the platform, and would pass for our closure.
  std::erase(policy.house.maintenance, node);
  policy.goal = Goal::kMend;
  policy.mend.clear();
  policy.survive = Survive::kNone;
  policy.relieve.clear();
  policy.max_moves = 0;
  return policy;
}

}  // namespace

void require_sound(const RollOrders& orders, const Policy& policy) {
  if (orders.command.empty() && !orders.reboot)
    throw PolicyError("roll: give a command after --, or --reboot, or both. See evenkeel roll --help.");
  if (!orders.command.empty() && orders.command.front().empty())
    throw PolicyError("roll: the first word after -- is empty. Name the program there.");
  if (!policy.drain.empty() || !policy.open.empty()) {
    throw PolicyError(
        "roll drains and opens each node by itself. Drop --drain and --open, and choose nodes with --nodes.");
  }
}

void require_possible(const RollOrders& orders, Connection& connection) {
  platform::NodeLifecycle* lifecycle = connection.platform->lifecycle();
  if (lifecycle == nullptr) throw PolicyError("roll: this platform cannot take its nodes out of service.");
  if (const std::string obstacle = orders.reboot ? lifecycle->obstacle_to_rebooting() : ""; !obstacle.empty())
    throw PolicyError("--reboot: " + obstacle);
}

Roll::Roll(Execution& execution, Policy policy, RollOrders orders, Planner planner)
    : execution_(execution),
      platform_(*execution.connection().platform),
      journal_(execution.connection().journal()),
      environment_(execution.connection().environment),
      policy_(std::move(policy)),
      orders_(std::move(orders)),
      planner_(std::move(planner)),
      identity_(platform_.identity()) {
  policy_.approved.emplace();
  const std::string last_done = note(kLastDone, "");
  if (!last_done.empty() && environment_.clock->now() - std::stod(last_done) > kLongestPause)
    orders_.restart = true;
  const auto stages = journal_.notes(identity_, kStage);
  if (const auto earlier = stages.find("");
      earlier != stages.end() && earlier->second != signature_of(orders_) && !orders_.restart) {
    throw PolicyError(
        fmt::format("a roll with \"{}\" is unfinished. Repeat it to go on, or give --restart to begin anew.",
                    earlier->second));
  }
  const Observer observer(platform_, policy_, environment_.clock->now());
  report_.cluster = observer.cluster().name;
  for (const std::string& name : nodes_to_roll(PlanningContext(observer.cluster(), policy_), orders_)) {
    (note(kStage, name) == kDone && !orders_.restart ? report_.done : queue_).push_back(name);
  }
  std::ranges::stable_partition(queue_,
                                [&](const std::string& name) { return !note(kToOpen, name).empty(); });
  if (!report_.done.empty())
    environment_.host.say(
        fmt::format("Going on with an unfinished roll, which has done {}. --restart begins anew.",
                    some_of(report_.done)));
}

std::vector<std::string> nodes_to_roll(const PlanningContext& context, const RollOrders& orders) {
  for (const std::string& name : orders.nodes) static_cast<void>(context.node_named(name, "--nodes"));
  std::vector<std::string> names;
  for (const NodeId id : context.cluster().nodes.ids()) {
    const std::string& name = context.cluster().nodes[id].name;
    const bool asked_for = orders.nodes.empty() || std::ranges::count(orders.nodes, name) > 0;
    if (asked_for && context.role(id).pool &&
        std::ranges::count(context.policy().house.ignored_nodes, name) == 0)
      names.push_back(name);
  }
  std::ranges::stable_partition(names,
                                [&](const std::string& name) { return !is_host(name, orders.own_node); });
  return names;
}

std::vector<Finding> obstacles_to_rolling(Connection& connection, Source& source, const Policy& policy,
                                          const std::vector<std::string>& nodes, const Planner& planner) {
  platform::MaintenanceMode* mode = connection.platform->lifecycle()->maintenance_mode();
  std::vector<Finding> obstacles;
  // Where work can only be left to end, what runs now says nothing of what will run then.
  if (!source.cluster().work_moves) return obstacles;
  for (const std::string& node : nodes) {
    Policy draining = only_closures(policy, node);
    draining.approved.emplace();
    draining.drain = {node};
    const Plan plan = source.plan(draining, planner);
    const Cluster& cluster = source.cluster();
    const PlanningContext context(cluster, draining);
    const NodeId id = context.node_named(node, "--nodes");
    if (cluster.nodes[id].power != Power::kOn) continue;
    const Positions end = positions_after(cluster, plan);
    std::vector<WorkloadId> left = work_on(cluster, end, id);
    if (mode != nullptr && may_enter(*mode, context, end, id))
      std::erase_if(left, [&](WorkloadId own) { return mode->evacuates(cluster.workloads[own].name); });
    if (left.empty()) continue;
    std::vector<std::string> names;
    for (const WorkloadId own : left) {
      const std::string hold = describe(context.holds(own, id));
      names.push_back(fmt::format("{} ({})", cluster.title(own), hold.empty() ? "no node takes it" : hold));
    }
    obstacles.push_back({node, some_of(names, 10)});
  }
  return obstacles;
}

std::string Roll::note(std::string_view topic, const std::string& node) {
  return journal_.notes(identity_, topic)[node];
}

RollReport Roll::run(Approver approver) {
  execution_.connection().require_may_act("roll");
  approver_ = approver;
  if (orders_.restart) {
    for (const std::string_view topic : {kStage, kOldBoot, kLastDone}) journal_.drop_notes(identity_, topic);
  }
  journal_.set_note(identity_, kStage, "", signature_of(orders_));
  try {
    for (const std::string& node : queue_) {
      environment_.host.say(fmt::format("Node {}, {} of {}", node, &node - queue_.data() + 1, queue_.size()));
      roll(node);
    }
    if (report_.skipped.empty()) {
      for (const std::string_view topic : {kStage, kLastDone}) journal_.drop_notes(identity_, topic);
    }
    environment_.host.say("Rebalancing");
    report_.shortfall = carry_out(policy_).shortfall;
    if (!report_.skipped.empty()) {
      report_.shortfall = fmt::format("{} could not be done, not being up. Repeat the command for the rest",
                                      some_of(report_.skipped));
    }
  } catch (const std::runtime_error& error) {
    report_.shortfall = fmt::format("{} Repeat the command to go on from there.", error.what());
  }
  return report_;
}

void Roll::roll(const std::string& node) {
  current_ = node;
  if (note(kStage, node) != kCommandRan) {
    const Cluster cluster = platform_.observe();
    const auto id = cluster.find_node(node);
    if (note(kToOpen, node).empty() && (!id || cluster.nodes[*id].power != Power::kOn)) {
      report_.skipped.push_back(node);
      return;
    }
    await([&] { return why_not_now(node); });
    // One that was closed before stays closed after, but a spare goes back to its pool.
    if (id && (!cluster.nodes[*id].closure || cluster.nodes[*id].is_spare()))
      journal_.set_note(identity_, kToOpen, node, "yes");
    drain(node);
    if (!orders_.command.empty()) run_command(node);
    journal_.set_note(identity_, kStage, node, kCommandRan);
  }
  if (orders_.reboot) reboot(node);
  await([&] { return why_unhealthy(node); }, orders_.healthy_for);
  if (!note(kToOpen, node).empty()) {
    Policy opening = only_closures(policy_, node);
    opening.open = {node};
    const RunReport opened = carry_out(opening);
    if (std::ranges::any_of(opened.entries,
                            [](const Entry& entry) { return entry.outcome != Outcome::kDone; }) ||
        environment_.host.interrupted()) {
      throw InputError(fmt::format("{} was not opened: {}.", node, opened.shortfall));
    }
  }
  journal_.set_note(identity_, kStage, node, kDone);
  journal_.set_note(identity_, kLastDone, "", std::to_string(environment_.clock->now()));
  for (const std::string_view topic : {kToOpen, kOldBoot}) journal_.set_note(identity_, topic, node, "");
  report_.done.push_back(node);
}

void Roll::drain(const std::string& node) {
  Policy draining = only_closures(policy_, node);
  draining.drain = {node};
  const RunReport drained = carry_out(draining);
  if (drained.moves(Outcome::kFailed) > 0)
    throw InputError(fmt::format("draining {} went wrong: {}.", node, drained.shortfall));
}

/// Comes right before each thing that would harm work on the node.
void Roll::require_empty(const std::string& node) {
  for (int drains = 1;; ++drains) {
    await([&] { return why_not_now(node); });
    execution_.actuator().require();
    const Cluster cluster = platform_.observe();
    const auto id = cluster.find_node(node);
    if (!id || !cluster.nodes[*id].closure)
      throw InputError(fmt::format("{} is not closed, so it was left alone.", node));
    const std::vector<WorkloadId> left = work_on(cluster, positions_of(cluster), *id);
    if (left.empty()) return;
    const std::int64_t moves = report_.moves;
    if (drains < kMostDrains && cluster.work_moves) drain(node);
    if (report_.moves > moves) continue;
    throw InputError(fmt::format(
        "{0} still runs {1}, so it was left alone, and closed. evenkeel plan --drain {0} says why.", node,
        some_of(names_of(cluster, left))));
  }
}

void Roll::run_command(const std::string& node) {
  await([&] {
    return io::Process::is_running(note(kProcess, "")) ? "the command of an earlier run has not ended" : "";
  });
  require_empty(node);
  io::Program program = platform::program_for(orders_.command, {{"node", node}});
  program.shows_output = program.shows_errors = true;
  environment_.host.say("Running " + join(program.words, " "));
  const auto process = environment_.commands->start(program);
  // An upgrade that is cut off does more harm than one that runs on, so it is never killed.
  process->let_go();
  journal_.set_note(identity_, kProcess, "", process->stamp());
  const auto exit = process->wait(orders_.timeout);
  if (!exit)
    throw InputError(
        fmt::format("the command for {} is still running after {}.", node, duration_text(orders_.timeout)));
  if (exit->status != 0)
    throw InputError(
        fmt::format("the command for {} ended with {}. The node stays closed.", node, exit->complaint()));
}

void Roll::reboot(const std::string& node) {
  std::optional<std::int64_t> boot;
  const auto ask = [&] {
    boot = platform_.lifecycle()->booted_at(node);
    return boot ? "" : node + " does not answer";
  };
  await(ask);
  const std::int64_t old_boot = parse_number<std::int64_t>(note(kOldBoot, node)).value_or(boot.value_or(0));
  const auto is_new = [&] { return boot.value_or(0) > old_boot + kBootJitter; };
  if (is_new()) return;
  require_empty(node);
  journal_.set_note(identity_, kOldBoot, node, std::to_string(old_boot));
  environment_.host.say("Rebooting " + node);
  execution_.actuator().reboot(node);
  await([&] { return ask().empty() && is_new() ? "" : node + " has not come back"; });
}

std::string Roll::why_not_now(const std::string& leaving) {
  if (std::string cause = platform_.lifecycle()->maintenance_blocker(leaving); !cause.empty()) return cause;
  if (orders_.check.empty()) return {};
  const auto check = environment_.commands->start(platform::program_for(orders_.check, {{"node", current_}}));
  std::optional<io::Exit> exit;
  for (const double due = environment_.clock->now() + orders_.timeout;
       !exit && environment_.clock->now() < due && !environment_.host.interrupted();)
    exit = check->wait(0.2);
  if (exit && exit->status == 0) return {};
  return "--check fails with " + (exit ? exit->complaint() : "no answer");
}

std::string Roll::why_unhealthy(const std::string& node) {
  const Cluster cluster = platform_.observe();
  const auto id = cluster.find_node(node);
  if (!id || cluster.nodes[*id].power != Power::kOn) return node + " is not up";
  // A platform may keep a node closed for a while after its boot, and evenkeel cannot open it until then.
  const auto& closure = cluster.nodes[*id].closure;
  if (closure && !closure->ours && closure->drains && !note(kToOpen, node).empty())
    return fmt::format("{} is {}", node, closure->reason);
  return why_not_now("");
}

void Roll::await(const std::function<std::string()>& obstacle, double steady) {
  const double start = environment_.clock->now();
  std::optional<double> clear_since;
  for (std::string said;;) {
    if (environment_.host.interrupted()) throw InputError("it was interrupted.");
    std::string cause;
    try {
      cause = obstacle();
    } catch (const Outage& outage) {
      cause = outage.what();
    }
    const double now = environment_.clock->now();
    clear_since = cause.empty() ? std::optional(clear_since.value_or(now)) : std::nullopt;
    if (clear_since && now - *clear_since >= steady) return;
    if (!cause.empty() && now - start >= orders_.timeout) {
      throw InputError(fmt::format("after {}, {}.", duration_text(orders_.timeout), cause));
    }
    if (!cause.empty() && std::exchange(said, cause) != cause) environment_.host.say("Waiting: " + cause);
    environment_.clock->sleep(std::clamp((now - start) / 4, 0.2, 10.0));
  }
}

RunReport Roll::carry_out(const Policy& policy) {
  const Proposal proposal = propose({execution_.connection(), policy}, policy, planner_);
  if (environment_.host.interrupted()) throw InputError("it was interrupted.");
  platform::prepare_moves(platform_, proposal.cluster, proposal.plan);
  RunReport report = execution_.execute(proposal, approval_of(proposal, approver_), {planner_});
  report_.moves += report.moves(Outcome::kDone) + report.moves(Outcome::kMissed);
  return report;
}

}  // namespace evenkeel::service
