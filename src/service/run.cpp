#include "service/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "model/names.h"
#include "model/words.h"

namespace evenkeel::service {
namespace {

using Ending = execution::Executor::Ending;

constexpr std::int64_t kMostFailures = 3;
constexpr std::int64_t kMostMissedWaves = 2;
constexpr std::int64_t kMostIdleReplans = 3;
/// A plan may park a workload, and so move it twice. One that has moved as often again is being put back.
constexpr std::int64_t kMostMovesOfOne = 3;

}  // namespace

std::int64_t spare_moves(std::int64_t approved) { return std::max(kMostFailures, approved / 10); }

std::string drain_left(const PlanningContext& context) {
  const Cluster& cluster = context.cluster();
  const NodeSet used = nodes_in_use(cluster, positions_of(cluster));
  std::vector<NodeId> left;
  for (const NodeId id : used.ids()) {
    if (used[id] && context.role(id).drained && context.role(id).pool) left.push_back(id);
  }
  if (left.empty()) return {};
  return fmt::format("the drain of {} is incomplete. See evenkeel plan", some_of(names_of(cluster, left)));
}

Run::Run(const execution::ExecutionContext& execution, const PlanningContext& context, const Plan& plan,
         Planner planner)
    : execution_(execution),
      executor_(execution),
      policy_(context.policy()),
      planner_(std::move(planner)),
      report_{.cluster = context.cluster().name, .planned_moves = plan.moves()},
      approved_findings_(plan.findings.size()),
      approved_cut_short_(plan.cut_short) {
  const Cluster& cluster = context.cluster();
  if (!plan.actions.empty())
    execution_.journal.begin_run(cluster.identity, cluster.name, std::llround(execution_.clock.now()));
  adopt(context, plan);
  const auto counted = std::ranges::count_if(plan.actions, [&](const Action& action) {
    return takes_a_workload(action.kind) && !context.role(action.from).drained;
  });
  Policy::Approved& approved = policy_.approved.emplace();
  for (const Action& action : plan.actions) {
    if (action.kind == ActionKind::kClose) approved.closing.push_back(cluster.nodes[action.node].name);
    if (action.kind == ActionKind::kPowerOff) approved.stopping.push_back(cluster.nodes[action.node].name);
  }
  most_moves_ = std::min(policy_.max_moves, counted + spare_moves(plan.moves()));
}

void Run::adopt(const PlanningContext& context, const Plan& plan) {
  drained_.clear();
  for (const NodeId id : context.cluster().nodes.ids()) {
    if (context.role(id).drained && context.role(id).pool)
      drained_.push_back(context.cluster().nodes[id].name);
  }
  executor_.start(context, plan);
}

bool Run::drains(const Step& step) const { return std::ranges::binary_search(drained_, step.from); }

void Run::stop(const std::string& why) { executor_.stop(why); }

std::optional<double> Run::advance() {
  if (ended_) return std::nullopt;
  if (const auto wait = executor_.advance()) return wait;
  try {
    if (executor_.ending() == Ending::kStale) {
      if (const double wait = executor_.settled_at() - execution_.clock.now(); wait > 0) return wait;
      count_setbacks();
      if (report_.shortfall.empty()) {
        plan_again();
        return 0;
      }
    } else {
      report_.shortfall = executor_.ending() == Ending::kStopped ? executor_.why() : what_is_left();
    }
  } catch (const Outage& outage) {
    if (const auto wait = executor_.ride_out(outage)) return wait;
    report_.shortfall = outage.what();
  } catch (const std::runtime_error& error) {
    report_.shortfall = error.what();
  }
  ended_ = true;
  return std::nullopt;
}

void Run::count_setbacks() {
  const auto& landed = executor_.landed();
  bool missed = false;
  for (; counted_ < landed.size(); ++counted_) {
    const Entry& entry = landed[counted_].entry;
    if (entry.outcome == Outcome::kDone || entry.outcome == Outcome::kMissed) idle_replans_ = 0;
    // A drain gains from any landing, since none can be on the closed node.
    missed = missed || (entry.outcome == Outcome::kMissed && !drains(entry.step));
  }
  if (missed && ++missed_waves_ >= kMostMissedWaves) {
    const std::string fallback = execution_.actuator.fall_back();
    if (fallback.empty()) {
      report_.shortfall = "moves keep landing elsewhere. See evenkeel doctor";
      return;
    }
    execution_.say(fmt::format("Moves keep landing elsewhere. {}", fallback));
    missed_waves_ = 0;
  }
  if (report().disruptions(Outcome::kFailed) >= kMostFailures) {
    report_.shortfall = fmt::format("moves keep failing ({})", executor_.why());
  } else if (!planner_ || idle_replans_ >= kMostIdleReplans) {
    report_.shortfall = executor_.why();
  }
}

void Run::plan_again() {
  Policy policy = policy_;
  policy.max_moves = most_moves_;
  std::vector<std::string> held;
  std::map<std::string, std::int64_t> moves;
  for (const auto& [entry, suspects, successor] : executor_.landed()) {
    held.insert(held.end(), suspects.begin(), suspects.end());
    const bool made = takes_a_workload(entry.step.kind) && entry.outcome != Outcome::kOvertaken;
    if (made && !drains(entry.step)) policy.max_moves = std::max<std::int64_t>(0, policy.max_moves - 1);
    if (!made) continue;
    const std::int64_t count = moves[entry.step.workload] + 1;
    moves[successor.empty() ? entry.step.workload : successor] = count;
  }
  std::vector<std::string> restless;
  for (const auto& [workload, count] : moves) {
    if (count >= kMostMovesOfOne) restless.push_back(workload);
  }
  Observer observer(execution_.platform, policy, execution_.clock.now(), [&](Cluster& cluster) {
    protect(cluster, held, {ProtectionKind::kNever, "a move like it has failed in this run"});
    protect(cluster, restless, {ProtectionKind::kNever, "keeps coming back in this run"});
  });
  execution_.say(fmt::format("Planning again, because {}", executor_.why()));
  const Plan plan = observer.plan(policy, planner_);
  const PlanningContext context(observer.cluster(), policy);
  // A plan of closures alone has not chosen how to move.
  if (report_.planned_moves == 0) platform::prepare_moves(execution_.platform, observer.cluster(), plan);
  execution_.say(fmt::format("{} to go.", count_of(plan.moves(), "move")));
  const RunReport so_far = report();
  const std::int64_t total = so_far.moves(Outcome::kDone) + so_far.moves(Outcome::kMissed) + plan.moves();
  lesser_plan_.clear();
  if (plan.cut_short && !approved_cut_short_) {
    lesser_plan_ = "the goal now needs more moves than were approved. Apply again";
  } else if (total < report_.planned_moves && plan.findings.size() > approved_findings_) {
    lesser_plan_ =
        fmt::format("the goal is now out of reach, because {}. See evenkeel plan", executor_.why());
  }
  ++report_.replans;
  ++idle_replans_;
  adopt(context, plan);
}

std::string Run::what_is_left() {
  if (!drained_.empty()) {
    const Observer observer(execution_.platform, policy_, execution_.clock.now());
    if (std::string left = drain_left(PlanningContext(observer.cluster(), policy_)); !left.empty())
      return left;
  }
  for (const execution::StepResult& result : executor_.landed()) {
    const Entry& entry = result.entry;
    if (entry.outcome == Outcome::kFailed)
      return fmt::format("{} failed: {}", describe(entry.step), entry.note);
  }
  return lesser_plan_;
}

void Run::record(state::MoveLog& log) const {
  for (const auto& [entry, suspects, successor] : executor_.landed()) {
    const Step& step = entry.step;
    const bool done = entry.outcome == Outcome::kDone;
    if (done && step.kind == ActionKind::kOpen)
      log.end_drains([&](const std::string& node) { return node == step.node; });
    if (!takes_a_workload(step.kind)) continue;
    if (done || entry.outcome == Outcome::kMissed) log.add_move(step, successor, drains(step), entry.ended);
    std::set<std::string> failed;
    // A move that the platform has refused beforehand is overtaken, and would be refused again.
    if (entry.outcome == Outcome::kFailed || entry.outcome == Outcome::kOvertaken)
      failed.insert(suspects.begin(), suspects.end());
    if (entry.outcome == Outcome::kFailed) failed.insert(step.workload);
    for (const std::string& workload : failed) log.add_failure(workload, entry.ended);
  }
}

RunReport Run::report() const {
  RunReport report = report_;
  for (const execution::StepResult& result : executor_.landed()) report.entries.push_back(result.entry);
  return report;
}

std::vector<std::string> recover(const execution::ExecutionContext& execution,
                                 const std::function<bool()>& interrupted) {
  execution::Executor executor(execution);
  executor.resume(execution.journal.unfinished(execution.platform.identity()));
  drive(executor, execution.clock, interrupted);
  if (executor.ending() == Ending::kStopped) {
    throw InputError(fmt::format("cannot finish what an earlier run left: {}", executor.why()));
  }
  std::vector<std::string> done = executor.removed();
  for (const execution::StepResult& result : executor.landed()) {
    done.push_back(
        fmt::format("recorded {} as {}", describe(result.entry.step), name_of(result.entry.outcome)));
  }
  return done;
}

}  // namespace evenkeel::service
