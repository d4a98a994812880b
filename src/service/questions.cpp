#include "service/questions.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/seating.h"
#include "model/failures.h"
#include "model/questions/new_nodes.h"
#include "model/questions/replicas.h"
#include "model/scenario.h"
#include "model/words.h"
#include "planner/fleet/fleet.h"
#include "planner/problem/problem_mapping.h"
#include "planner/questions/headroom.h"
#include "service/checked_plan.h"

namespace evenkeel::service {
namespace {

/// Where the platform has no rules for new work, it asks only for room and tolerates no taint.
Workload plain_workload(Cluster& cluster, const NewWorkload& size) {
  Profile profile{.requests = {{kCpu, size.millicores}, {kMemory, size.memory}}};
  if (const auto slots = cluster.find_resource(cluster.noun + "s")) profile.requests.push_back({*slots, 1});
  for (const FilterId id : cluster.filters.ids()) {
    if (cluster.filters[id].kind == FilterKind::kTaint) profile.filters.push_back(id);
  }
  return {.profile = cluster.profiles.add(std::move(profile))};
}

/// Adds the waiting replica if the platform has not, and returns it with the words for it.
std::pair<WorkloadId, std::string> replica_for(Cluster& cluster, const FitSubject& subject) {
  const auto append = [&](Workload replica) {
    replica.name = "~";
    return cluster.workloads.add(std::move(replica));
  };
  if (!subject.like.empty()) {
    std::optional<WorkloadId> like = cluster.find_workload(subject.like);
    const auto is_called = [&](WorkloadId id) { return cluster.alias_of(id) == subject.like; };
    if (const auto ids = cluster.workloads.ids(); !like && std::ranges::count_if(ids, is_called) == 1)
      like = *std::ranges::find_if(ids, is_called);
    const auto [model, is_one_of_several] =
        like ? ReplicaModel{*like}
             : model_among(cluster, require_replicas_of(cluster, subject.like, "--like"), subject.like);
    if (cluster.profile_of(model).per_node)
      throw PolicyError(fmt::format("--like: {} runs once on each node, so only more nodes bring more of it.",
                                    subject.like));
    std::string words = like || is_one_of_several ? cluster.title(model) : cluster.profile_of(model).owner;
    return {append(fresh_replica(cluster, model)), std::move(words)};
  }
  const std::optional<WorkloadId> added = cluster.find_workload(NewWorkload::kName);
  const WorkloadId id = added ? *added : append(plain_workload(cluster, subject.size));
  if (!subject.manifest.empty())
    return {id, cluster.profile_of(id).owner.empty() ? subject.manifest : cluster.profile_of(id).owner};
  return {id, fmt::format("{} and {}", amount_text(subject.size.millicores, Unit::kMillicores),
                          amount_text(subject.size.memory, Unit::kBytes))};
}

}  // namespace

Headroom count_fitting(Cluster& cluster, const Policy& policy, const FitSubject& subject,
                       const Planner& planner) {
  const auto [replica, words] = replica_for(cluster, subject);
  if (const Protection* doubt = planner::unjudged(cluster.profile_of(replica))) {
    throw PolicyError(
        fmt::format("fit: evenkeel cannot judge where {} fits: {}. Give its size with --cpus and --memory.",
                    words, doubt->words));
  }
  Headroom headroom = planner::headroom_for(cluster, policy, replica, planner);
  headroom.subject = words;
  return headroom;
}

Answered<Headroom> ask_fit(const Configuration& configuration, const FitSubject& subject,
                           const platform::Host& host, const Planner& planner) {
  const bool sized = subject.size.millicores > 0 || subject.size.memory > 0;
  if (std::ranges::count(std::array{sized, !subject.like.empty(), !subject.manifest.empty()}, true) != 1)
    throw PolicyError(
        "fit: say what to count with one of --like shop/web, --manifest FILE, or --cpus 2 --memory 4Gi.");
  platform::Request request = configuration.request();
  if (sized) request.new_workload = subject.size;
  request.manifests.of_new_workload = subject.manifest;
  Source source(configuration, request, host);
  source.assume(configuration.planning.scenario, request.policy.house.prices);
  Answered<Headroom> result{.policy = request.policy};
  if (!configuration.planning.has_max_load) result.policy.max_load = kFull;
  // A move may rest on details that the platform gives only when asked, and those may rule it out.
  for (bool again = true; again;) {
    result.cluster = source.cluster();
    result.answer = count_fitting(result.cluster, result.policy, subject, planner);
    std::vector<Step> steps;
    for (const Action& action : result.answer.actions) steps.push_back(step_of(result.cluster, action));
    again = source.fetch_details(steps);
  }
  return result;
}

Answered<FleetAnswer> ask_size(const Configuration& configuration, FleetWishes wishes,
                               const platform::Host& host, const Sizer& sizer) {
  Source source(configuration, configuration.request(), host);
  source.assume(configuration.planning.scenario, configuration.policy.house.prices);
  Answered<FleetAnswer> result{std::move(source).take(), configuration.policy};
  Policy& policy = result.policy;
  policy.goal = Goal::kPack;
  policy.relieve.clear();
  wishes.survives_nodes =
      policy.survive == Survive::kNone || !policy.survive_label.empty() ? 0 : policy.survive_count;
  if (policy.survive != Survive::kNone) wishes.survives_label = policy.survive_label;
  // This refuses a label that no node has.
  if (!wishes.survives_label.empty()) static_cast<void>(failures_of(result.context()));
  result.answer = sizer(result.context(), wishes);

  std::set<RuleId> excused(result.answer.left_broken.begin(), result.answer.left_broken.end());
  for (const Fate& fate : result.answer.unplaced) {
    for (const Membership& member : result.cluster.profile_of(fate.workload).memberships)
      excused.insert(member.rule);
  }
  const Cluster fleet = planner::cluster_on(result.answer, result.cluster);
  const Policy limits{.goal = Goal::kPack, .usage = policy.usage, .max_load = policy.max_load};
  const auto is_waived = [&](const Filter& filter) {
    return wishes.any_architecture && is_about_architecture(filter);
  };
  const std::string objection =
      fleet.nodes.empty() ? ""
                          : check::objection_to_seating(PlanningContext(fleet, limits), excused, is_waived);
  if (!objection.empty())
    throw Bug(fmt::format("the fleet failed its own check and is withheld ({})", objection));
  return result;
}

}  // namespace evenkeel::service
