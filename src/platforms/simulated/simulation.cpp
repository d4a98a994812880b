#include <cmath>

#include "platforms/simulated/simulated.h"

namespace evenkeel::simulated {
namespace {

using platform::Progress;

class Move final : public platform::Operation {
 public:
  Move(Simulation& world, Step step) : world_(&world), step_(std::move(step)) {}

  Progress poll(double now) override {
    if (!due_) due_ = now + Simulation::kMoveSeconds;
    if (now < *due_) return {.note = "moving"};
    Progress progress = world_->fate ? world_->fate(step_) : Progress{Outcome::kDone};
    if (progress.outcome == Outcome::kDone || progress.outcome == Outcome::kMissed) {
      enact(resolve(world_->cluster, {step_}).plan, world_->cluster);
      world_->past.moved_at[step_.workload] = std::llround(now);
    }
    return progress;
  }

  Progress abandon() override { return {.outcome = Outcome::kCancelled, .suspects = {step_.workload}}; }

 private:
  Simulation* world_;
  Step step_;
  std::optional<double> due_;
};

class Switch final : public platform::PowerDriver {
 public:
  Switch(Simulation& world, NodeId node) : world_(&world), node_(node) {}

  [[nodiscard]] bool can(platform::PowerCommand /*order*/) const override { return true; }
  [[nodiscard]] bool is_instant() const override { return true; }
  [[nodiscard]] platform::Answer carry_out(platform::PowerCommand order) const override {
    Power& power = world_->cluster.nodes[node_].power;
    if (order != platform::PowerCommand::kStatus)
      power = order == platform::PowerCommand::kOn ? Power::kOn : Power::kUnknown;
    return {.on = power == Power::kOn};
  }

 private:
  Simulation* world_;
  NodeId node_;
};

class SoleActuator final : public platform::Actuator {
 public:
  explicit SoleActuator(Simulation& world) : world_(&world) {}

  std::unique_ptr<platform::Operation> begin(const Step& step) override {
    if (step.kind == ActionKind::kMove) return std::make_unique<Move>(*world_, step);
    return platform::at_once([&cluster = world_->cluster, step] {
      enact(resolve(cluster, {step}).plan, cluster);
      return Progress{Outcome::kDone};
    });
  }

 private:
  Simulation* world_;
};

}  // namespace

void enact(const Plan& plan, Cluster& cluster) {
  for (const Action& action : plan.actions) {
    switch (action.kind) {
      case ActionKind::kStart:
      case ActionKind::kMove:
        cluster.workloads[action.workload].node = action.node;
        break;
      case ActionKind::kClose:
        cluster.nodes[action.node].closure = our_closure(action.spare ? kForSpare : kForMaintenance);
        break;
      case ActionKind::kOpen:
        cluster.nodes[action.node].closure.reset();
        break;
      case ActionKind::kPowerOn:
        cluster.nodes[action.node].power = Power::kOn;
        cluster.nodes[action.node].closure.reset();
        break;
      case ActionKind::kPowerOff:
        cluster.nodes[action.node].power = Power::kOff;
        break;
      case ActionKind::kEvict:
        cluster.workloads[action.workload].node.reset();
        break;
      case ActionKind::kGrow:
        cluster.incoming[action.pool] += action.count;
        break;
    }
  }
}

std::string Simulation::boot_id(const std::string& node) {
  const auto id = cluster.find_node(node);
  return id && cluster.nodes[*id].power == Power::kOn ? "up" : "";
}

std::shared_ptr<const platform::PowerDriver> Simulation::power_driver(const std::string& node) {
  const auto id = cluster.find_node(node);
  return id ? std::make_shared<Switch>(*this, *id) : nullptr;
}

std::vector<Diagnosis> Simulation::diagnose() {
  return {{"cluster", Health::kOk, "simulated, so there is nothing to reach"}};
}

std::unique_ptr<platform::Actuator> Simulation::acquire() { return std::make_unique<SoleActuator>(*this); }

}  // namespace evenkeel::simulated
