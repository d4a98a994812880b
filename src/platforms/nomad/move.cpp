#include "platforms/nomad/move.h"

#include <fmt/core.h>

#include <limits>
#include <utility>

namespace evenkeel::nomad {
namespace {

using platform::Progress;

class Move final : public platform::Operation {
 public:
  Move(const Movers& movers, MoveOrder order) : with_(movers), order_(std::move(order)) {}

  Progress poll(double now) override {
    // The allocation's id must be in the journal before anything changes.
    Progress progress = std::exchange(is_journaled_, true) ? advance(now) : Progress{.note = "starting"};
    progress.handle = order_.allocation_id;
    return progress;
  }

  Progress abandon() override {
    with_.closures.end_steering();
    return is_stopped_ ? Progress{Outcome::kInterrupted, "Nomad goes on with its replacement"}
                       : Progress{Outcome::kCancelled};
  }

 private:
  struct Allocation {
    AllocationRecord record;
    std::string node_name;
    /// Seconds after which a replacement that runs counts as healthy, where Nomad gives no verdict.
    double unjudged_after = 0;
  };

  std::optional<Allocation> read(const std::string& id) {
    constexpr double kLongestManualCheck = 60;
    std::optional<Allocation> found;
    with_.api.get(allocation_path(id), [&](io::Json json) {
      found = {decode_allocation(json), json["NodeName"].string()};
      for (const io::Json group : json["Job"]["TaskGroups"].elements()) {
        if (group["Name"].text() != found->record.group || json["Job"]["Type"].text() != "service") continue;
        const bool is_judged =
            json["DeploymentID"].is_blank() || (group["Update"]["MaxParallel"].integer() > 0 &&
                                                group["Update"]["HealthCheck"].text() != "manual");
        found->unjudged_after = is_judged ? std::numeric_limits<double>::infinity() : kLongestManualCheck;
      }
    });
    return found;
  }

  Progress advance(double now) {
    // An outage or a kill may have cut the steering short.
    with_.closures.end_steering();
    std::optional<Allocation> old = read(order_.allocation_id);
    if (!old)
      return is_stopped_ ? Progress{Outcome::kInterrupted, "Nomad has forgotten it"}
                         : Progress{Outcome::kOvertaken, "it has gone"};
    if (order_.target_id.empty() && !old->record.is_leaving)
      return {Outcome::kCancelled, "its run ended first"};
    if (!is_stopped_ && !order_.target_id.empty()) {
      if (!old->record.is_leaving && old->record.holds_room()) return stop();
      if (!has_tried_) return {Outcome::kOvertaken, "it is being stopped already"};
    }
    is_stopped_ = true;
    const std::optional<Allocation> replacement =
        old->record.next_id.empty() ? std::nullopt : read(old->record.next_id);
    if (!replacement) return {.note = "waiting for Nomad to place its replacement"};
    return old->record.holds_room() ? Progress{.note = "waiting for it to stop"} : judge(*replacement, now);
  }

  Progress stop() {
    const std::map<std::string, NodeRecord> nodes = with_.inventory.read_nodes();
    const auto is_open = [](const NodeRecord& node) { return node.is_eligible && node.status == "ready"; };
    if (!nodes.contains(order_.target_id) || !is_open(nodes.at(order_.target_id)))
      return {Outcome::kOvertaken, order_.target_name + " takes no work any more"};
    std::vector<const NodeRecord*> rivals;
    for (const auto& [id, node] : nodes) {
      if (is_open(node) && id != order_.target_id && !order_.harmless.contains(id)) rivals.push_back(&node);
    }
    with_.closures.begin_steering(rivals);
    has_tried_ = true;
    std::string evaluation;
    with_.api.post(allocation_path(order_.allocation_id) + "/stop", "",
                   [&](io::Json reply) { evaluation = reply.required("EvalID").string(); });
    is_stopped_ = true;
    await(evaluation);
    with_.closures.end_steering();
    return {.note = "waiting for Nomad to place its replacement"};
  }

  /// This blocks, since the nodes should be closed for no longer than the scheduler needs.
  void await(const std::string& evaluation) {
    constexpr double kLongestEvaluation = 10;
    for (const double due = with_.clock.now() + kLongestEvaluation; with_.clock.now() < due;
         with_.clock.sleep(0.01)) {
      bool is_pending = true;
      with_.api.get("evaluation/" + io::url_encoded(evaluation),
                    [&](io::Json json) { is_pending = json["Status"].text() == "pending"; });
      if (!is_pending) return;
    }
  }

  Progress judge(const Allocation& replacement, double now) {
    const AllocationRecord& record = replacement.record;
    if (record.client_status == "pending") return {.note = "waiting for its replacement to start"};
    if (record.is_healthy == false || (!record.holds_room() && record.client_status != "complete"))
      return {Outcome::kFailed, fmt::format("its replacement on {} is {}", replacement.node_name,
                                            record.holds_room() ? "unhealthy" : record.client_status)};
    running_since_ = running_since_.value_or(now);
    if (record.holds_room() && !record.is_healthy && now - *running_since_ < replacement.unjudged_after)
      return {.note = "waiting for its replacement to be healthy"};
    const bool has_landed = order_.target_id.empty() ? order_.target_name == replacement.node_name
                                                     : order_.target_id == record.node_id;
    return has_landed ? Progress{Outcome::kDone}
                      : Progress{Outcome::kMissed, "it landed on " + replacement.node_name};
  }

  Movers with_;
  MoveOrder order_;
  bool is_journaled_ = false;
  /// The stop has been sent, though perhaps not heard, and it is known to have been heard.
  bool has_tried_ = false;
  bool is_stopped_ = false;
  std::optional<double> running_since_;
};

}  // namespace

std::unique_ptr<platform::Operation> steered_move(const Movers& movers, MoveOrder order) {
  return std::make_unique<Move>(movers, std::move(order));
}

}  // namespace evenkeel::nomad
