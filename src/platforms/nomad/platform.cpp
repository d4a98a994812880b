#include "platforms/nomad/platform.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "model/load_metric.h"
#include "platforms/nomad/lowering.h"
#include "platforms/nomad/move.h"
#include "state/folder_lock.h"

namespace evenkeel::nomad {
namespace {

using platform::Progress;

std::unique_ptr<platform::Operation> ended(Progress progress) {
  return platform::at_once([progress = std::move(progress)] { return progress; });
}

class Nomad final : public platform::Platform, public platform::Mover, public platform::NodeLifecycle {
 public:
  Nomad(Access access, Wishes wishes, const platform::Environment& environment)
      : wishes_(wishes),
        region_(access.region),
        folder_(environment.state_folder()),
        clock_(environment.clock),
        api_(std::move(access), environment.host) {}

  Cluster observe() override {
    Records records = inventory_.read();
    closures_.annotate(records, !lock_.expired());
    Cluster cluster = lower(records);
    cluster.identity = identity();
    cluster.name = region_;
    if (!inventory_.sees_any_namespace())
      cluster.gaps.emplace_back("the work in namespaces that the token lacks");
    if (wishes_.measures_usage) attach(inventory_.read_usage(records), cluster);
    records_ = std::move(records);
    cluster_ = cluster;
    return cluster;
  }

  std::string identity() override {
    if (region_.empty())
      api_.get("agent/members", [&](io::Json members) { region_ = members["ServerRegion"].string(); });
    // A client's agent has no members, and knows the regions of all servers.
    if (region_.empty())
      api_.list("regions", [&](io::Json region) { region_ = region_.empty() ? region.string() : region_; });
    return "nomad/" + region_;
  }

  state::StateStore& state_store() override { return store_; }
  platform::Mover* mover() override { return this; }
  platform::NodeLifecycle* lifecycle() override { return this; }

  History history() override {
    return {state::Journal::exists_in(folder_) ? state::Journal(folder_).arrivals(identity())
                                               : History{}.moved_at};
  }

  std::string boot_id(const std::string& node) override {
    const Records now = read_nodes();
    const NodeRecord* record = node_in(now, node);
    return record != nullptr && record->status == "ready"
               ? fmt::format("{} {}", record->id, record->status_time)
               : "";
  }

  std::string objection_to_stopping(const std::string& node) override {
    std::string objection = platform::objection_to_stopping(observe(), node);
    const NodeRecord* record = node_in(records_, node);
    if (!objection.empty() || record->status != "ready") return objection;
    return closures_.confirm_empty(*record, *clock_) ? "" : "Nomad has work on it that the token cannot see";
  }

  std::string dry_run(const Step& step) override {
    if (takes_a_workload(step.kind))
      return allocations_by_name(records_).contains(step.workload) ? "" : "it has gone";
    return ending_without_change(step, read_nodes()).value_or(Progress{}).note;
  }

  std::vector<Diagnosis> diagnose() override;
  std::unique_ptr<platform::Actuator> acquire() override;

 private:
  class Acting;

  static const NodeRecord* node_in(const Records& records, const std::string& name) {
    const auto nodes = nodes_by_name(records);
    return nodes.contains(name) ? nodes.at(name) : nullptr;
  }

  /// How a step on a node ends if the node must be left as it is.
  static std::optional<Progress> ending_without_change(const Step& step, const Records& records) {
    const NodeRecord* node = node_in(records, step.node);
    if (node == nullptr) return {{Outcome::kOvertaken, "it has gone"}};
    const auto ours = records.closures.find(node->id);
    if (ours == records.closures.end() && !node->is_eligible)
      return {{Outcome::kOvertaken, "someone else has made it ineligible"}};
    if (step.spare && ours != records.closures.end() && ours->second == kForMaintenance)
      return {{Outcome::kDone, "it stays closed for maintenance"}};
    return std::nullopt;
  }

  Records read_nodes() {
    Records records{.nodes = inventory_.read_nodes()};
    closures_.annotate(records, false);
    return records;
  }

  Wishes wishes_;
  std::string region_;
  std::string folder_;
  std::shared_ptr<io::Clock> clock_;
  Api api_;
  state::JournalStore store_{folder_, [this] { return identity(); }};
  Inventory inventory_{api_};
  Closures closures_{api_, store_};
  /// The last observation.
  Records records_;
  Cluster cluster_;
  std::weak_ptr<state::FolderLock> lock_;
};

class Nomad::Acting final : public platform::Actuator {
 public:
  explicit Acting(Nomad& nomad)
      : nomad_(nomad), lock_(std::make_shared<state::FolderLock>(nomad.folder_, nomad.identity())) {
    nomad.lock_ = lock_;
  }

  std::unique_ptr<platform::Operation> begin(const Step& step) override {
    if (step.kind == ActionKind::kMove) return begin_move(step);
    if (takes_a_workload(step.kind)) return ended({Outcome::kFailed, "an allocation can only be moved"});
    return platform::at_once([this, step] {
      const Records now = nomad_.read_nodes();
      if (auto ending = ending_without_change(step, now)) return std::move(*ending);
      if (step.kind == ActionKind::kClose) {
        nomad_.closures_.close(*node_in(now, step.node), step.spare ? kForSpare : kForMaintenance);
      } else {
        nomad_.closures_.open(*node_in(now, step.node));
      }
      return Progress{Outcome::kDone};
    });
  }

  std::unique_ptr<platform::Operation> adopt(const Entry& entry) override {
    if (entry.step.kind != ActionKind::kMove || entry.handle.empty()) return nullptr;
    return steered_move(movers(), {.allocation_id = entry.handle, .target_name = entry.step.node});
  }

  std::vector<std::string> clean_up() override {
    std::vector<std::string> removed;
    for (const std::string& node : nomad_.closures_.end_steering())
      removed.push_back("made " + node + " eligible again");
    return removed;
  }

 private:
  Movers movers() { return {nomad_.api_, nomad_.inventory_, nomad_.closures_, *nomad_.clock_}; }

  /// The executor has observed the cluster just before each wave.
  std::unique_ptr<platform::Operation> begin_move(const Step& step) {
    const Cluster& cluster = nomad_.cluster_;
    const auto nodes = nodes_by_name(nomad_.records_);
    const auto allocations = allocations_by_name(nomad_.records_);
    const std::optional<WorkloadId> workload = cluster.find_workload(step.workload);
    if (!workload || !allocations.contains(step.workload) || !nodes.contains(step.node))
      return ended({Outcome::kOvertaken, "it has gone"});
    MoveOrder order{allocations.at(step.workload)->id, nodes.at(step.node)->id, step.node};
    for (const FilterId id : cluster.profile_of(*workload).filters) {
      const Filter& filter = cluster.filters[id];
      for (const NodeId node : cluster.nodes.ids()) {
        if (!filter.allowed[node] && is_heeded_by_nomad(filter))
          order.harmless.insert(nodes.at(cluster.nodes[node].name)->id);
      }
    }
    return steered_move(movers(), std::move(order));
  }

  Nomad& nomad_;
  std::shared_ptr<state::FolderLock> lock_;
};

std::unique_ptr<platform::Actuator> Nomad::acquire() { return std::make_unique<Acting>(*this); }

std::vector<Diagnosis> Nomad::diagnose() {
  std::vector<Diagnosis> found;
  try {
    const Cluster cluster = observe();
    found.push_back({"Nomad", Health::kOk,
                     fmt::format("{} has {}", cluster.name, count_of(std::ssize(cluster.nodes), "node"))});
    if (!cluster.gaps.empty()) {
      found.push_back({"namespaces", Health::kWarning, "the token lacks some, so a busy node may look free",
                       R"(Give its policy a block namespace "*", as in docs/nomad.md.)"});
    }
    // The right is checked before the node is looked up, and no node has this id.
    const io::Reply probe =
        api_.send("POST", node_path("00000000-0000-0000-0000-000000000000") + "/eligibility",
                  R"({"Eligibility": "eligible"})");
    found.push_back(probe.status == io::http::kForbidden
                        ? Diagnosis{"acting", Health::kWarning, "the token may only read",
                                    R"(To act, give its policy node { policy = "write" }.)"}
                        : Diagnosis{"acting", Health::kOk, "the token may close nodes"});
    const io::Reply scheduler = api_.send("GET", "operator/scheduler/configuration");
    io::JsonParser parser;
    if (wishes_.balances && scheduler.ok() &&
        parser.parse(scheduler.body)["SchedulerConfig"]["SchedulerAlgorithm"].text() != "spread") {
      found.push_back(
          {"scheduler", Health::kWarning,
           "Nomad packs new work onto full nodes, which works against balancing",
           "Use --goal pack, or:\nnomad operator scheduler set-config -scheduler-algorithm=spread"});
    }
  } catch (const InputError& error) {
    found.push_back({"Nomad", Health::kBroken, "cannot be checked", error.what()});
  }
  return found;
}

}  // namespace

std::unique_ptr<platform::Platform> live_cluster(Access access, Wishes wishes,
                                                 const platform::Environment& environment) {
  return std::make_unique<Nomad>(std::move(access), wishes, environment);
}

}  // namespace evenkeel::nomad
