#include "platforms/kubernetes/act/move.h"

#include <fmt/core.h>

#include "check/arrival.h"

namespace evenkeel::kubernetes {
namespace {

using platform::Progress;

/// Long enough for a terminating pod to make way, at its default grace period.
constexpr double kLongestUnschedulable = 60;
/// Steering holds up other pods, so it does not wait for ever on an owner that starts none.
constexpr double kLongestWithoutSuccessor = 60;

class PodMove final : public platform::Operation {
 public:
  PodMove(Movers movers, Step step) : with_(std::move(movers)), step_(std::move(step)) {
    with_.surge = with_.surge && !only_evicts();
  }

  Progress poll(double now) override {
    with_.require_lock();
    now_ = now;
    // Each phase moves on by giving nothing, so a poll goes as far as it can.
    for (;;) {
      if (auto progress = advance()) {
        if (!new_.name.empty()) progress->successor = new_.key();
        return std::move(*progress);
      }
    }
  }

  Progress abandon() override {
    with_.require_lock();
    if (phase_ == Phase::kLook) return {Outcome::kCancelled};
    const bool evicted = with_.surge ? phase_ == Phase::kOldGone : phase_ > Phase::kArm;
    Progress progress = give_up(evicted ? Outcome::kInterrupted : Outcome::kCancelled, "");
    progress.note = evicted ? "the pod was evicted, and its replacement is left to Kubernetes" : "";
    return progress;
  }

  [[nodiscard]] bool is_delicate() const override {
    return !with_.surge && (phase_ == Phase::kLeave || phase_ == Phase::kSteer);
  }

 private:
  enum class Phase : std::uint8_t { kLook, kArm, kLeave, kSteer, kStart, kRetire, kOldGone };
  using Result = std::optional<Progress>;

  Result advance() {
    switch (phase_) {
      case Phase::kLook:
        return look();
      case Phase::kArm:
        return arm();
      case Phase::kLeave:
        return leave();
      case Phase::kSteer:
        return steer();
      case Phase::kStart:
        return await_start();
      case Phase::kRetire:
        return retire();
      case Phase::kOldGone:
        break;
    }
    return await_exit();
  }

  [[nodiscard]] bool only_evicts() const { return step_.kind == ActionKind::kEvict; }
  /// A pod of our own scheduler needs none: its replacement waits until we bind it.
  [[nodiscard]] Steering& steering() {
    return only_evicts() || old_.ours_to_place ? no_steering_ : with_.steering;
  }

  Result enter(Phase phase) {
    phase_ = phase;
    since_ = now_;
    return std::nullopt;
  }

  static Progress waiting(std::string note) { return {.note = std::move(note)}; }

  Result look() {
    const auto pod = find_pod(with_.client, step_.workload);
    if (!pod || pod->terminating || pod->node != step_.from) {
      return Progress{Outcome::kOvertaken, "it has left by itself"};
    }
    old_ = *pod;
    if (with_.surge) return enter(Phase::kArm);
    // Asking first keeps steering from being armed for as long as a budget is spent.
    const Eviction eviction = evict(with_.client, old_, true);
    return eviction.answer == Eviction::Answer::kAccepted ? enter(Phase::kArm) : refused(eviction);
  }

  Result refused(const Eviction& eviction) {
    if (eviction.answer == Eviction::Answer::kNotNow) return waiting(eviction.message);
    return give_up(eviction.answer == Eviction::Answer::kGone ? Outcome::kOvertaken : Outcome::kFailed,
                   eviction.message);
  }

  Result arm() {
    if (with_.replacements.is_blamed(old_))
      return give_up(Outcome::kOvertaken, "a move of its owner has failed");
    if (!steering().arm(old_, step_.node, now_)) return waiting("waiting for its turn to be steered");
    with_.replacements.expect_successor(old_);
    if (!only_evicts()) {
      with_.traffic.owners.insert(old_.owner.key);
      with_.traffic.targets.insert(step_.node);
    }
    asked_ = false;
    return enter(Phase::kLeave);
  }

  Result leave() {
    if (with_.surge) {
      detach(with_.client, old_);
    } else if (const Eviction eviction = evict_once(); eviction.answer != Eviction::Answer::kAccepted) {
      steering().disarm(old_);
      with_.replacements.forget(old_);
      enter(Phase::kLook);
      return refused(eviction);
    }
    if (only_evicts()) {
      leave_event(with_.client, old_, "Evicting", "It " + step_.reason);
      return enter(old_.ready && !old_.finished && !old_.owner.key.empty() ? Phase::kSteer : Phase::kOldGone);
    }
    leave_event(with_.client, old_, "Moving",
                fmt::format("From {} to {}: {}", step_.from, step_.node, step_.reason));
    return enter(Phase::kSteer);
  }

  /// If a reply was lost, the pod tells whether the request arrived. Asking again could spend a budget twice.
  Eviction evict_once() {
    if (std::exchange(asked_, true)) {
      const auto pod = old_pod();
      if (!pod || pod->terminating) return {};
    }
    return evict(with_.client, old_, false, with_.grace_period);
  }

  [[nodiscard]] std::optional<Pod> old_pod() {
    auto pod = find_pod(with_.client, step_.workload);
    return pod && pod->uid == old_.uid ? pod : std::nullopt;
  }

  Result steer() {
    const auto successor = with_.replacements.successor(old_);
    if (!successor) {
      // Some owners start the replacement only once the old pod has gone.
      if (!with_.surge && old_pod()) since_ = now_;
      if (now_ - since_ < kLongestWithoutSuccessor) return waiting("waiting for its replacement");
      return give_up(Outcome::kFailed,
                     fmt::format("{} {} started no replacement", old_.owner.kind, old_.owner.name));
    }
    new_ = *successor;
    if (new_.ours_to_place && !only_evicts() && new_.node.empty()) {
      if (Result delay = bind_successor()) return delay;
    }
    if (!steering().guide(new_, step_.node)) return waiting("waiting for the scheduler");
    steering().disarm(old_);
    return enter(Phase::kStart);
  }

  /// No scheduler checks a binding, and the target may have changed since the wave was admitted.
  Result bind_successor() {
    if (new_.gated) lift_gate(with_.client, new_);
    const auto objection = check::objection_to_arrival(with_.observe(), new_.key(), step_);
    if (!objection) {
      bind_pod(with_.client, new_, step_.node);
      return std::nullopt;
    }
    if (objection->may_pass && now_ - since_ < kLongestUnschedulable) return waiting("waiting to be placed");
    return give_up(Outcome::kFailed, objection->message + ". It is left to the daemon's scheduler");
  }

  Result await_start() {
    with_.replacements.release_strays(old_);
    const auto successor = with_.replacements.successor(old_);
    if (!successor)
      return give_up(Outcome::kFailed, fmt::format("its replacement {} was deleted", new_.name));
    new_ = *successor;
    if (!new_.trouble.empty()) {
      return give_up(Outcome::kFailed, fmt::format("its replacement {} is in {}", new_.name, new_.trouble));
    }
    if (new_.node.empty()) {
      if (new_.unschedulable.empty() || now_ - since_ < kLongestUnschedulable) {
        return waiting(fmt::format("Pending as {}", new_.name));
      }
      return give_up(Outcome::kFailed,
                     fmt::format("its replacement {} stays Pending: {}", new_.name, new_.unschedulable));
    }
    if (!new_.ready) return waiting(fmt::format("starting as {} on {}", new_.name, new_.node));
    asked_ = false;
    return enter(with_.surge ? Phase::kRetire : Phase::kOldGone);
  }

  Result retire() {
    if (!asked_) {
      // A budget may hold the old pod for long, and the new one must be serving when it goes.
      const auto successor = with_.replacements.successor(old_);
      if (!successor || !successor->ready) return enter(Phase::kStart);
    }
    const Eviction eviction = evict_once();
    asked_ = false;
    if (eviction.answer == Eviction::Answer::kAccepted || eviction.answer == Eviction::Answer::kGone)
      return enter(Phase::kOldGone);
    return refused(eviction);
  }

  Result await_exit() {
    with_.replacements.release_strays(old_);
    if (old_pod()) return waiting("stopping on " + step_.from);
    if (!new_.name.empty()) with_.remember(new_.key());
    with_.replacements.forget(old_);
    if (only_evicts() || new_.node == step_.node)
      return Progress{Outcome::kDone, new_.name.empty() || new_.name == old_.name ? "" : "now " + new_.name};
    return Progress{Outcome::kMissed, fmt::format("its replacement {} landed on {}", new_.name, new_.node)};
  }

  Progress give_up(Outcome outcome, std::string note) {
    Progress progress{outcome, std::move(note)};
    steering().disarm(old_);
    if (with_.surge && phase_ >= Phase::kLeave && phase_ < Phase::kOldGone) reattach(with_.client, old_);
    if (outcome != Outcome::kOvertaken) progress.suspects = with_.replacements.blame(old_);
    with_.replacements.forget(old_);
    with_.replacements.release_strays(old_);
    return progress;
  }

  Movers with_;
  Step step_;
  Steering no_steering_;
  Phase phase_ = Phase::kLook;
  double now_ = 0;
  double since_ = 0;
  Pod old_;
  Pod new_;
  /// An eviction has been sent whose answer is unknown.
  bool asked_ = false;
};

}  // namespace

std::unique_ptr<platform::Operation> pod_move(Movers movers, Step step) {
  return std::make_unique<PodMove>(std::move(movers), std::move(step));
}

}  // namespace evenkeel::kubernetes
