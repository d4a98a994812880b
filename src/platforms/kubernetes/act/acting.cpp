#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "io/os/machine.h"
#include "platforms/kubernetes/act/migration.h"
#include "platforms/kubernetes/act/move.h"
#include "platforms/kubernetes/act/nodes.h"
#include "platforms/kubernetes/act/prepull.h"
#include "platforms/kubernetes/api/lease.h"
#include "platforms/kubernetes/marks.h"
#include "platforms/kubernetes/platform.h"

namespace evenkeel::kubernetes {
namespace {

void undo_surges(Client& client, std::vector<std::string>& removed) {
  constexpr int kMostLooks = 25;
  std::vector<std::string> returned;
  for (const Pod& pod : list_pods(client, "", "labelSelector=" + io::url_encoded(kSurgeMark))) {
    if (pod.terminating) continue;
    reattach(client, pod);
    returned.push_back(pod.key());
  }
  if (returned.empty()) return;
  removed.push_back(fmt::format("gave {} back to its ReplicaSet", some_of(returned)));
  // A plan made before they are adopted would take them for ownerless.
  const auto is_orphan = [&](const std::string& key) {
    const auto pod = find_pod(client, key);
    return pod && !pod->terminating && pod->owner.key.empty();
  };
  io::SystemClock clock;
  for (int looks = 0; looks < kMostLooks && std::ranges::any_of(returned, is_orphan); ++looks) {
    clock.sleep(kCacheLagSeconds);
  }
}

platform::Progress change_closure(Client& client, const Step& step) {
  const auto found = find_node(client, step.node);
  if (!found) return {Outcome::kOvertaken, "it has gone"};
  bool cordoned = false;
  change_node(client, *found, [&](NodeMarks& node) {
    if (step.kind == ActionKind::kClose) node.close(step.spare ? kForSpare : kForMaintenance);
    if (step.kind == ActionKind::kOpen && (!step.spare || node.closed_for != kForMaintenance)) node.open();
    cordoned = node.cordoned && node.closed_for.empty();
  });
  if (cordoned && step.kind == ActionKind::kOpen)
    return {Outcome::kOvertaken, "someone else has cordoned it"};
  return {Outcome::kDone};
}

/// An operation that is chosen at its first poll, because the choice takes a request.
class LateOperation final : public platform::Operation {
 public:
  explicit LateOperation(std::function<std::unique_ptr<platform::Operation>()> choose)
      : choose_(std::move(choose)) {}

  platform::Progress poll(double now) override {
    if (!chosen_) chosen_ = choose_();
    return chosen_->poll(now);
  }
  platform::Progress abandon() override {
    return chosen_ ? chosen_->abandon() : platform::Progress{Outcome::kCancelled};
  }
  [[nodiscard]] bool is_delicate() const override { return chosen_ && chosen_->is_delicate(); }
  [[nodiscard]] bool times_itself() const override { return chosen_ && chosen_->times_itself(); }

 private:
  std::function<std::unique_ptr<platform::Operation>()> choose_;
  std::unique_ptr<platform::Operation> chosen_;
};

}  // namespace

class Kubernetes::Acting final : public platform::Actuator {
 public:
  explicit Acting(Kubernetes& cluster)
      : cluster_(cluster),
        client_(cluster.client_),
        lease_(cluster.setup_.access, cluster.setup_.settings.name_space, cluster.setup_.host),
        replacements_(std::make_unique<ReplacementTracker>(client_)) {}

  std::unique_ptr<platform::Operation> begin(const Step& step) override {
    if (!takes_a_workload(step.kind)) {
      return platform::at_once([this, step] {
        lease_.require();
        platform::Progress progress = change_closure(client_, step);
        if (step.kind == ActionKind::kOpen && progress.outcome == Outcome::kDone)
          progress.note = prepull(client_, step.node, cluster_.setup_.settings.prepull);
        return progress;
      });
    }
    if (step.kind == ActionKind::kEvict) return pod_move(movers(no_steering_), step);
    return std::make_unique<LateOperation>([this, step] {
      const auto pod = find_pod(client_, step.workload);
      if (pod && is_launcher(*pod)) return machine_move(migrators(), step, *pod);
      return pod_move(movers(pod ? steering() : no_steering_), step);
    });
  }

  std::unique_ptr<platform::Operation> adopt(const Entry& entry) override {
    return adopted_machine_move(migrators(), entry);
  }

  void require() override { lease_.require(); }

  void rest() override {
    lease_.require();
    if (steering_) steering_->rest();
    cluster_.traffic_ = {};
  }

  void welcome(const std::string& node) override {
    const std::string trouble = prepull(client_, node, cluster_.setup_.settings.prepull);
    if (!trouble.empty()) cluster_.setup_.host.say(fmt::format("On {}, {}.", node, trouble));
  }

  void tick() override {
    lease_.require();
    replacements_->tick();
    if (steering_) steering_->tick();
    record_arrivals();
  }

  std::vector<std::string> clean_up() override {
    lease_.require();
    cluster_.traffic_ = {};
    std::vector<std::string> removed;
    // In this order, so that no pod is gated after we have looked, or let go among marked nodes.
    disarm_gates(client_, removed);
    if (!removed.empty()) io::SystemClock().sleep(kCacheLagSeconds);
    unmark_nodes(client_, removed);
    undo_surges(client_, removed);
    lift_gates(client_, removed);
    record_arrivals();
    steering_.reset();
    replacements_ = std::make_unique<ReplacementTracker>(client_);
    return removed;
  }

  std::string fall_back() override {
    if (!std::exchange(cluster_.may_fall_back_, false)) return {};
    cluster_.steer_ = Steer::kTaint;
    return "Steering by taint from here on.";
  }

 private:
  Migrators migrators() {
    return {client_, cluster_.traffic_, [this] { lease_.require(); },
            [this](const std::string& pod) {
              arrivals_[pod] = std::to_string(std::llround(io::SystemClock().now()));
            }};
  }

  Movers movers(Steering& method) {
    Migrators shared = migrators();
    return {client_,
            *replacements_,
            method,
            cluster_.traffic_,
            cluster_.setup_.surge,
            cluster_.setup_.settings.grace_period,
            std::move(shared.require_lock),
            std::move(shared.remember),
            [this] { return cluster_.unmeasured(); }};
  }

  Steering& steering() {
    if (steering_) return *steering_;
    // A run that began with machines alone may plan again, and then move a pod.
    if (cluster_.steer_ == Steer::kAuto)
      cluster_.steer_ = choose_steering(client_, cluster_.unmeasured(), cluster_.setup_.settings.steer);
    const Steer method = cluster_.steer_;
    if (method == Steer::kNone) {
      steering_ = std::make_unique<Steering>();
    } else {
      steering_ = method == Steer::kGate ? gate_steering(client_) : node_steering(client_, method);
    }
    return *steering_;
  }

  void record_arrivals() {
    if (arrivals_.empty()) return;
    // Even with the longest names, this many fit in a ConfigMap beside our other notes.
    constexpr std::size_t kMostRemembered = 2000;
    std::vector<std::pair<std::int64_t, std::string>> known;
    for (const auto& [pod, time] : cluster_.history().moved_at) known.emplace_back(time, pod);
    std::ranges::sort(known, std::greater{});
    for (std::size_t at = kMostRemembered; at < known.size(); ++at) arrivals_.try_emplace(known[at].second);
    cluster_.state_store_.post(kMoved, arrivals_);
    arrivals_.clear();
  }

  Kubernetes& cluster_;
  Client& client_;
  Lease lease_;
  std::unique_ptr<ReplacementTracker> replacements_;
  std::unique_ptr<Steering> steering_;
  Steering no_steering_;
  state::Notes arrivals_;
};

std::unique_ptr<platform::Actuator> Kubernetes::acquire() { return std::make_unique<Acting>(*this); }

}  // namespace evenkeel::kubernetes
