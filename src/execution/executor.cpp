#include "execution/executor.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace evenkeel::execution {
namespace {

constexpr double kShortestPause = 0.05;
constexpr double kLongestPause = 2;
/// Controllers trail what they watch, so an objection counts only if it is still there after this.
constexpr double kSecondLook = 1;
/// A step that has queued for longer than this is judged afresh.
constexpr double kAdmissionLasts = 300;
constexpr double kLongestOutage = 300;
/// Well inside the 30 seconds that supervisors usually allow after SIGTERM.
constexpr double kStoppingGrace = 10;
constexpr std::string_view kHowToRecover = "Run evenkeel recover";

}  // namespace

Executor::Executor(ExecutionContext execution)
    : execution_(std::move(execution)),
      in_flight_(execution_.actuator, execution_.journal, execution_.say, execution_.pace.step_timeout) {}

void Executor::start(const PlanningContext& context, const Plan& plan) {
  const std::vector<Task> tasks = tasks_of(context, plan);
  tasks_.assign(tasks.begin(), tasks.end());
  policy_ = context.policy();
  waves_ = plan.waves();
  phase_ = tasks_.empty() ? Phase::kEnded : Phase::kAdmit;
  ending_ = Ending::kFinished;
  why_.clear();
  objected_ = false;
  delayed_since_.reset();
  outage_since_.reset();
}

void Executor::resume(std::vector<Entry> unfinished) {
  for (Entry& entry : unfinished) in_flight_.adopt(std::move(entry), execution_.clock.now());
  phase_ = Phase::kFly;
}

void Executor::stop(const std::string& why) {
  if (stopping_since_) return;
  stopping_since_ = execution_.clock.now();
  end(Ending::kStopped, why);
  if (phase_ == Phase::kAdmit) phase_ = Phase::kCleanUp;
}

void Executor::end(Ending ending, std::string why) {
  tasks_.clear();
  admitted_.clear();
  if (ending <= ending_) return;
  ending_ = ending;
  why_ = std::move(why);
}

void Executor::give_up(const std::string& why) {
  ending_ = Ending::kStopped;
  why_ = why;
  phase_ = Phase::kEnded;
}

std::optional<double> Executor::advance() {
  if (phase_ == Phase::kEnded) return std::nullopt;
  const double now = execution_.clock.now();
  double wait = 0;
  try {
    wait = work(now);
    outage_since_.reset();
  } catch (const Outage& outage) {
    return ride_out(outage);
  } catch (const LockLost& lost) {
    give_up(lost.what());
  } catch (const std::runtime_error& error) {
    if (phase_ == Phase::kCleanUp) {
      give_up(fmt::format("cleaning up failed: {} Then: {}", error.what(), kHowToRecover));
    } else if (stopping_since_) {
      phase_ = Phase::kCleanUp;
    } else {
      stop(error.what());
    }
  }
  return phase_ == Phase::kEnded ? std::nullopt : std::optional(wait);
}

std::optional<double> Executor::ride_out(const Outage& outage) {
  const double now = execution_.clock.now();
  if (!outage_since_) execution_.say(fmt::format("Waiting for the cluster: {}", outage.what()));
  const double since = outage_since_.value_or(now);
  outage_since_ = since;
  if (now - since >= kLongestOutage || now - stopping_since_.value_or(now) >= 2 * kStoppingGrace) {
    try {
      removed_ = execution_.actuator.clean_up();
      give_up(fmt::format("it kept failing: {}", outage.what()));
    } catch (const std::runtime_error&) {
      give_up(fmt::format("the cluster stayed out of reach, so marks may be left. {}", kHowToRecover));
    }
    return std::nullopt;
  }
  return backed_off();
}

double Executor::work(double now) {
  if (phase_ == Phase::kAdmit) return now < settled_at_ ? settled_at_ - now : admit_wave(now);
  if (phase_ == Phase::kFly) return fly(now);
  if (phase_ == Phase::kCleanUp) {
    removed_ = execution_.actuator.clean_up();
    phase_ = Phase::kEnded;
  }
  return 0;
}

double Executor::admit_wave(double now) {
  const std::int32_t wave = tasks_.front().step.wave;
  const auto last = std::ranges::find_if(tasks_, [&](const Task& task) { return task.step.wave != wave; });
  std::vector<Step> steps;
  for (auto task = tasks_.begin(); task != last; ++task) steps.push_back(task->step);
  Cluster cluster = execution_.platform.observe();
  if (auto closer = platform::with_details(execution_.platform, steps)) cluster = std::move(*closer);
  impose(policy_.house, cluster);
  const Admission admission = admit(PlanningContext(cluster, policy_), {tasks_.begin(), last});

  const bool objects = !admission.objection.empty();
  if (!std::exchange(objected_, objects) && objects) return kSecondLook;
  if (objects ||
      (admission.ready.empty() && now - delayed_since_.value_or(now) >= execution_.pace.step_timeout)) {
    end(Ending::kStale, objects ? admission.objection : admission.delay);
    phase_ = Phase::kCleanUp;
    return 0;
  }
  if (admission.ready.empty()) {
    const double delayed = now - delayed_since_.value_or(now);
    if (!delayed_since_) execution_.say(fmt::format("Wave {} waits for {}", wave, admission.delay));
    delayed_since_ = now - delayed;
    // Observing a large cluster is dear, so a long wait looks ever less often.
    return std::clamp(delayed / 2, kSecondLook, 30.0);
  }

  tasks_.erase(tasks_.begin(), last);
  tasks_.insert(tasks_.begin(), admission.deferred.begin(), admission.deferred.end());
  admitted_.assign(admission.ready.begin(), admission.ready.end());
  execution_.say(fmt::format("Wave {} of {}: {}", wave, waves_, count_of(std::ssize(admitted_), "action")));
  delayed_since_.reset();
  admitted_at_ = execution_.clock.now();
  phase_ = Phase::kFly;
  return 0;
}

void Executor::launch(double now) {
  if (now - admitted_at_ > kAdmissionLasts) {
    tasks_.insert(tasks_.begin(), admitted_.begin(), admitted_.end());
    admitted_.clear();
  }
  for (auto task = admitted_.begin(); task != admitted_.end();) {
    if (takes_a_workload(task->step.kind) &&
        (in_flight_.moves() >= execution_.pace.parallel ||
         in_flight_.moves(task->step.node) >= execution_.pace.parallel_per_node)) {
      ++task;
      continue;
    }
    in_flight_.launch(task->step, now);
    task = admitted_.erase(task);
  }
}

double Executor::fly(double now) {
  if (stopping_since_) in_flight_.abandon(now, now - *stopping_since_ < kStoppingGrace);
  launch(now);
  if (in_flight_.poll(now)) pause_ = 0;
  if (execution_.lingering != nullptr) in_flight_.hand_over(*execution_.lingering);
  judge_results();
  if (in_flight_.size() > 0 || !admitted_.empty()) return backed_off();

  execution_.actuator.rest();
  phase_ = tasks_.empty() ? Phase::kCleanUp : Phase::kAdmit;
  if (phase_ == Phase::kAdmit && settled_at_ > now + kLongestPause) {
    execution_.say(fmt::format("Settling for {}.", duration_text(settled_at_ - now)));
  }
  return 0;
}

void Executor::judge_results() {
  for (; judged_ < landed().size(); ++judged_) {
    const Entry& entry = landed()[judged_].entry;
    if (entry.step.kind == ActionKind::kMove) settled_at_ = execution_.clock.now() + execution_.pace.settle;
    if (entry.outcome == Outcome::kDone) continue;
    // Where such a step will end is unknown, so no plan can be trusted until it has.
    const bool unknown = entry.outcome == Outcome::kUnderWay;
    end(unknown ? Ending::kStopped : Ending::kStale,
        fmt::format("{}: {}{}{}", describe(entry.step), entry.note, unknown ? ". " : "",
                    unknown ? kHowToRecover : ""));
  }
}

double Executor::backed_off() {
  pause_ = std::clamp(pause_ * 1.5, kShortestPause, kLongestPause);
  return pause_;
}

}  // namespace evenkeel::execution
