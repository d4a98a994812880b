#include "platforms/simulated/drift.h"

#include <cmath>

#include "io/os/clock.h"
#include "platforms/simulated/simulated.h"

namespace evenkeel::simulated {
namespace {

class Drifting final : public Simulation {
 public:
  Drifting() : Simulation(demo_cluster()), start_(clock_.now()) {
    cluster.default_figure = Figure::kMeasured;
    for (Node& node : cluster.nodes) node.own_use = Reading{};
  }

  Cluster observe() override {
    for (const WorkloadId id : cluster.workloads.ids()) {
      const Profile& profile = cluster.profile_of(id);
      const auto own = static_cast<double>(index(id));
      const double swing = std::sin((clock_.now() - start_) / (20 + 7 * std::fmod(own, 5)) + own * own);
      cluster.workloads[id].measured = {
          std::llround(static_cast<double>(profile.request(kCpu)) * (0.9 + 0.7 * swing)),
          std::llround(static_cast<double>(profile.request(kMemory)) * (0.9 + 0.1 * swing))};
    }
    return cluster;
  }

 private:
  io::SystemClock clock_;
  double start_;
};

}  // namespace

std::unique_ptr<Simulation> drifting_demo() { return std::make_unique<Drifting>(); }

}  // namespace evenkeel::simulated
