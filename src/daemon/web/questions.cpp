#include "daemon/web/questions.h"

#include <fmt/core.h>

#include <chrono>
#include <future>

#include "base/text.h"
#include "config/options.h"
#include "io/os/machine.h"
#include "model/scenario.h"
#include "report/views.h"
#include "search/search.h"
#include "service/checked_plan.h"
#include "service/questions.h"

namespace evenkeel::daemon {
namespace {

constexpr std::chrono::seconds kLongestSearch{8};
constexpr std::int64_t kMostAskedMoves = 100;

struct Question {
  Scenario scenario;
  service::FitSubject fit;

  [[nodiscard]] bool counts() const {
    return !fit.like.empty() || fit.size.millicores > 0 || fit.size.memory > 0;
  }
};

Question question_in(const std::map<std::string, std::string>& parameters) {
  config::PlanningOptions options;
  const config::Settings flags = config::question_settings(options);
  Question question;
  for (const auto& [name, text] : parameters) {
    const config::SettingValue value{name, {text}};
    if (name == "lose" || name == "scale") {
      std::ranges::find(flags, name, &config::Setting::name)->store(value);
    } else if (name == "like") {
      question.fit.like = value.name();
    } else if (name == "cpus") {
      question.fit.size.millicores = value.millicores();
    } else if (name == "memory") {
      question.fit.size.memory = value.bytes();
    } else {
      value.fail("there is no such question. Give lose, scale, like, cpus or memory");
    }
  }
  question.scenario = options.scenario;
  if (!question.counts() && question.scenario.flags().empty())
    throw PolicyError("give lose, scale, like, cpus or memory.");
  return question;
}

/// The daemon's waits and the pools' timers are for now, and a question is about what could be done.
Policy policy_for(const Question& question, const Planned& planned) {
  Policy policy = planned.policy;
  if (!policy.moves_wait.empty()) policy.max_moves = Policy{}.max_moves;
  policy.max_moves = std::min(policy.max_moves, kMostAskedMoves);
  policy.goal = Goal::kMend;
  policy.balance_waits.clear();
  policy.moves_wait.clear();
  const NodeSet lost = lost_nodes(planned.cluster, question.scenario);
  const auto is_lost = [&](const std::string& name) {
    const auto node = planned.cluster.find_node(name);
    return node && lost[*node];
  };
  std::erase_if(policy.drain, is_lost);
  std::erase_if(policy.open, is_lost);
  if (question.counts()) policy.max_load = kFull;
  return policy;
}

report::Document fate_view(const PlanningContext& context, const Plan& plan) {
  const Cluster& cluster = context.cluster();
  const auto placed =
      std::ranges::count_if(plan.waiting, [](const Fate& fate) { return fate.node.has_value(); });
  report::Document document{fmt::format(
      "{} would find a node, {} would wait, and {} would be lost.", count_of(placed, cluster.noun),
      grouped(std::ssize(plan.waiting) - placed), grouped(std::ssize(cluster.lost)))};
  report::add_fates(cluster, plan.waiting, "Waiting work", document);
  report::add_assumptions(cluster, document);
  report::add_actions(cluster, plan.actions, "Actions that a plan would take", document);
  return document;
}

report::Document search_for(const Question& question, const Planned& planned, search::Signals& signals) {
  io::lower_thread_priority();
  const service::Planner planner = [&](const PlanningContext& context) {
    return service::checked_plan(context, {1, &signals});
  };
  const Policy policy = policy_for(question, planned);
  Cluster cluster = planned.cluster;
  assume(question.scenario, policy.house.prices, cluster);
  if (question.counts()) {
    const Headroom headroom = service::count_fitting(cluster, policy, question.fit, planner);
    return report::fit_view({cluster, policy}, headroom);
  }
  const PlanningContext context(cluster, policy);
  return fate_view(context, planner(context));
}

}  // namespace

report::Document answer_question(const std::map<std::string, std::string>& parameters,
                                 const Planned& planned) {
  const Question question = question_in(parameters);
  search::Signals signals;
  auto search = std::async(std::launch::async, [&] { return search_for(question, planned, signals); });
  signals.stop = search.wait_for(kLongestSearch) == std::future_status::timeout;
  report::Document document = search.get();
  const auto warn = [&](std::string text) {
    document.blocks.emplace(document.blocks.begin(), report::Paragraph{std::move(text)});
  };
  if (signals.stop)
    warn("The search was cut short, so more may be possible. The command line has no such limit.");
  if (!question.scenario.lose.empty() && !service::steps_for_failover(planned.cluster).empty())
    warn(
        "The daemon has not read the disks and devices of all work, and takes the rest to run anywhere. "
        "evenkeel plan --lose reads them.");
  return document;
}

}  // namespace evenkeel::daemon
