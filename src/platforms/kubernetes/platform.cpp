#include "platforms/kubernetes/platform.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "platforms/kubernetes/live.h"
#include "platforms/kubernetes/marks.h"
#include "platforms/kubernetes/nodes.h"
#include "platforms/kubernetes/steering.h"

namespace evenkeel::kubernetes {

Cluster Kubernetes::observe() {
  if (!setup_.measuring.read) return list_cluster(client_, setup_.surge, setup_.newcomer);
  // Measuring takes a while, so it comes first and leaves the listing fresh.
  const Readings readings = setup_.measuring.read(client_);
  Cluster cluster = list_cluster(client_, setup_.surge, setup_.newcomer);
  attach(readings, cluster);
  if (std::ranges::none_of(cluster.nodes, [](const Node& node) { return node.own_use.has_value(); })) {
    throw io::InputError(fmt::format("--usage actual: no node of {} has a reading. {}", cluster.name,
                                     setup_.measuring.remedy));
  }
  return cluster;
}

std::string Kubernetes::identity() {
  std::string uid;
  client_.list("Namespace", "/api/v1/namespaces?fieldSelector=metadata.name%3Dkube-system",
               [&](io::Json space) { uid = space["metadata"]["uid"].string(); });
  return uid;
}

History Kubernetes::history(bool with_moves) {
  History history;
  for (const auto& [pod, time] : with_moves ? board_.read(kMoved) : apply::Notes{}) {
    std::from_chars(time.data(), time.data() + time.size(), history.moved_at[pod]);
  }
  return history;
}

std::string Kubernetes::pulse(const std::string& node) { return pulse_of(client_, node); }

std::string Kubernetes::prepare(const Cluster& cluster, const Plan& plan) {
  if (plan.moves() == 0) return {};
  const Steer asked = setup_.settings.steer;
  steer_ = choose_steering(client_, cluster, asked);
  may_fall_back_ = asked == Steer::kAuto && steer_ == Steer::kGate && obstacle_to_taints(cluster).empty();
  constexpr std::array<std::string_view, 5> kWays{
      "", "Each replacement is gated, and nominated for its node.",
      "The other nodes get a soft taint during each move, which also draws unrelated new pods to "
      "its target.",
      "The other nodes are cordoned during each move. Meanwhile new pods can go only to its target, and a "
      "cordon by hand cannot be told from ours.",
      "Nothing steers the replacements, so they land where the scheduler likes."};
  return fmt::format("Steering by {}. {}{}", name_of(steer_), kWays.at(index(steer_)),
                     setup_.surge ? " Each is Ready before the old pod goes." : "");
}

std::string Kubernetes::rehearse(const Step& step) {
  const auto rehearse_patch = [&](const std::string& path, const io::JsonText& body) {
    const io::Reply reply =
        client_.send({"PATCH", path + "?dryRun=All", body.text(), "application/merge-patch+json"});
    if (reply.status / 100 != 4) client_.require("rehearse " + describe(step), reply);
    return reply.ok() ? "" : message_in(reply);
  };
  if (step.kind != ActionKind::kMove) {
    return rehearse_patch(
        "/api/v1/nodes/" + io::url_encoded(step.node),
        io::object({{"spec", io::object({{"unschedulable", step.kind == ActionKind::kClose}})}}));
  }
  const auto pod = find_pod(client_, step.workload);
  if (!pod) return "it has gone";
  const Eviction eviction = evict(client_, *pod, true);
  // A surge's eviction comes only after the replacement has added to the budget.
  return setup_.surge && eviction.answer == Eviction::Answer::kNotNow ? "" : eviction.message;
}

}  // namespace evenkeel::kubernetes
