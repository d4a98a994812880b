#include "cli/power_command.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "check/checker.h"
#include "cli/commands.h"
#include "cli/live_source.h"
#include "cli/output.h"
#include "cli/stage.h"
#include "cli/terminal.h"
#include "formats/json_output.h"
#include "power/powered.h"
#include "report/views.h"
#include "service/observation.h"

namespace evenkeel::cli {
namespace {

int show_status(const Options& options, power::Powered& platform) {
  const Cluster cluster = platform.observe();
  std::vector<std::string> names(options.arguments.begin() + 1, options.arguments.end());
  const PlanningContext context(cluster, options.policy);
  for (const Node& node : cluster.nodes) {
    if (options.arguments.size() == 1 && pool_of(options.policy.pools, node) != nullptr)
      names.push_back(node.name);
  }
  auto answers = platform.statuses(names);
  std::vector<PowerStatus> lines;
  for (const std::string& name : names) {
    const NodeId id = context.node_named(name, "power status");
    const Node& node = cluster.nodes[id];
    const PowerPool* pool = pool_of(options.policy.pools, node);
    const platform::Answer& answer = answers[name];
    lines.push_back({name, pool == nullptr ? "" : pool->name, node.power, !context.role(id).closed,
                     node.power_info.disabled, answer.on, answer.watts, node.power_info.idle,
                     answer.failure.empty() ? node.power_info.notice : answer.failure});
  }
  print(options, formats::power_json(lines), report::power_view(cluster.name, lines));
  return 0;
}

int switch_nodes(const Options& options, platform::Platform& platform, bool on) {
  Stage stage(platform, options);
  const service::Observer observer(platform, options.policy, io::SystemClock().now());
  const PlanningContext context(observer.cluster(), options.policy);
  const std::string reason = "asked for with evenkeel power";
  Plan plan;
  for (const std::string& name : std::span(options.arguments).subspan(1)) {
    const NodeId id = context.node_named(name, "power");
    const Node& node = context.cluster().nodes[id];
    if (on && (node.power != Power::kOn || node.is_spare())) {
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
  if (const auto violations = check::check_plan(context, plan); !violations.empty()) {
    throw PolicyError(fmt::format("{}. Nothing was done.", violations.front().message));
  }
  const RunReport report = stage.carry_out(context, plan, false);
  print(options, formats::run_json(report), report::run_view(report));
  return std::ranges::count(report.entries, Outcome::kDone, &Entry::outcome) == std::ssize(plan.actions) ? 0
                                                                                                         : 1;
}

int leave_order(const Options& options, platform::Platform& platform, const SettingValue& action) {
  const Cluster cluster = platform.observe();
  const PlanningContext context(cluster, options.policy);
  const std::vector<std::string> nodes(options.arguments.begin() + 1, options.arguments.end());
  state::Notes notes;
  for (const std::string& node : nodes)
    notes[cluster.nodes[context.node_named(node, "power")].name] = action.is("enable") ? "" : "yes";
  platform.state_store().post(action.is("reset") ? power::kResets : power::kDisabled, notes);
  if (action.is("reset"))
    return done(options, fmt::format("The failures of {} are forgotten.", some_of(nodes)));
  return done(options, fmt::format("evenkeel {} close, open, stop and wake {}.",
                                   action.is("enable") ? "may" : "will not", some_of(nodes)));
}

}  // namespace

int run_power(const Options& options) {
  const SettingValue action{"power", {options.arguments.front()}};
  static_cast<void>(action.choice(spelt("status", "on", "off", "enable", "disable", "reset", "reserve")));
  if (options.pools.pools.empty())
    action.fail("give -c with a file that has pools. docs/power.md has examples");
  if (options.all && !action.is("on")) action.fail("--all goes only with on");
  if (action.is("on") || action.is("off") || action.is("reserve"))
    require_no_dry_run(options, "power " + action.text());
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
