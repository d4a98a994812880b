#include "platforms/kubernetes/platform.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "io/json/json_writer.h"
#include "io/os/machine.h"
#include "platforms/kubernetes/act/migration.h"
#include "platforms/kubernetes/act/nodes.h"
#include "platforms/kubernetes/act/steering.h"
#include "platforms/kubernetes/lower/lower.h"
#include "platforms/kubernetes/lower/manifest.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {

void Kubernetes::with_records(const std::function<void(Records&)>& reader) {
  bool done = false;
  if (watch_cache_) {
    watch_cache_->drop_unused_shapes();
    watch_cache_->use([&](Records& records) {
      done = watch_cache_->is_current();
      if (done) reader(records);
    });
  }
  if (done) return;
  watch_cache_.reset();
  const auto& policy = setup_.settings.descheduling;
  const auto names_a_class = [](const PluginConfig& plugin) {
    return !plugin.evictor.priority_class.empty();
  };
  auto fresh = std::make_unique<WatchCache>(
      client_, WatchCache::Wants{setup_.surge, policy.has_value(),
                                 policy && std::ranges::any_of(policy->plugins, names_a_class)});
  fresh->use(reader);
  if (!setup_.watches) return;
  fresh->follow(setup_.access);
  watch_cache_ = std::move(fresh);
}

Cluster Kubernetes::unmeasured(const std::function<void(const Records&)>& inspect) {
  using namespace io::http;
  const auto& policy = setup_.settings.descheduling;
  decltype(Records::answers) answers;
  for (const PluginConfig& plugin : policy.value_or(Descheduling{}).plugins) {
    if (policy && !plugin.query.empty()) answers[plugin.query] = setup_.ask(policy->prometheus, plugin.query);
  }
  const io::Reply status = client_.get("/api/v1/namespaces/kube-system/configmaps/cluster-autoscaler-status");
  if (status.status != kOk && status.status != kNotFound && status.status != kForbidden)
    client_.fail("look for cluster-autoscaler", status);
  Cluster cluster;
  with_records([&](Records& records) {
    records.has_cluster_autoscaler = status.status == kOk;
    records.answers = answers;
    if (setup_.new_workload) add_new_workload(*setup_.new_workload, records);
    add_manifests(setup_.manifests, io::unix_seconds(), records);
    if (inspect) inspect(records);
    cluster = lower(records, setup_.surge, policy, io::unix_seconds());
  });
  cluster.name = client_.name();
  if (status.status == kForbidden) cluster.gaps.emplace_back("cluster-autoscaler's status (not permitted)");
  return cluster;
}

Cluster Kubernetes::observe() {
  if (!setup_.measuring.read) return unmeasured();
  // Measuring takes a while, so it comes first and leaves the listing fresh.
  const Readings readings = setup_.measuring.read(client_);
  Cluster cluster = unmeasured();
  attach(readings, cluster);
  if (std::ranges::none_of(cluster.nodes, [](const Node& node) { return node.own_use.has_value(); })) {
    throw InputError(fmt::format("--usage actual: no node of {} has a reading. {}", cluster.name,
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

History Kubernetes::history() {
  History history;
  for (const auto& [pod, time] : state_store_.read(kMoved)) {
    history.moved_at[pod] = parse_number<std::int64_t>(time).value_or(0);
  }
  return history;
}

std::string Kubernetes::boot_id(const std::string& node) { return boot_id_of(client_, node); }

std::string Kubernetes::objection_to_stopping(const std::string& node) {
  // A watch may trail, so the server has the last word on what runs there.
  for (const Pod& pod : setup_.watches
                            ? list_pods(client_, "", "fieldSelector=spec.nodeName%3D" + io::url_encoded(node))
                            : std::vector<Pod>{}) {
    const bool per_node =
        pod.owner.kind == "DaemonSet" || pod.owner.kind == "Node" || pod.name_space == kPrepullNamespace;
    if (!per_node && !pod.finished) return "work has landed on it";
  }
  return platform::objection_to_stopping(observe(), node);
}

std::string Kubernetes::prepare(const Cluster& cluster, const Plan& plan) {
  if (plan.moves() == 0) return {};
  const auto moves_a_pod = [&](const Action& action) {
    return action.kind == ActionKind::kMove && !is_machine(cluster, action.workload);
  };
  if (std::ranges::none_of(plan.actions, moves_a_pod)) {
    steer_ = Steer::kAuto;
    may_fall_back_ = false;
    return "KubeVirt migrates each machine live, so nothing needs steering.";
  }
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

std::string Kubernetes::dry_run(const Step& step) {
  const auto dry_run_patch = [&](const std::string& path, const io::OrderedJson& body) {
    const io::Reply reply =
        client_.send({"PATCH", path + "?dryRun=All", io::compact(body), "application/merge-patch+json"});
    if (reply.status / 100 != 4) client_.require("dry-run " + describe(step), reply);
    return reply.ok() ? "" : message_in(reply);
  };
  if (!takes_a_workload(step.kind)) {
    return dry_run_patch("/api/v1/nodes/" + io::url_encoded(step.node),
                         {{"spec", {{"unschedulable", step.kind == ActionKind::kClose}}}});
  }
  const auto pod = find_pod(client_, step.workload);
  if (!pod) return "it has gone";
  if (step.kind == ActionKind::kMove && is_launcher(*pod))
    return objection_to_migration(client_, *pod, step.node);
  const Eviction eviction = evict(client_, *pod, true);
  // A surge's eviction comes only after the replacement has added to the budget.
  return setup_.surge && eviction.answer == Eviction::Answer::kNotNow ? "" : eviction.message;
}

}  // namespace evenkeel::kubernetes
