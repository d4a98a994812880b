#include "platforms/simulated/module.h"

#include "platforms/simulated/drift.h"
#include "platforms/simulated/simulated.h"

namespace evenkeel::simulated {
namespace {

class DemoModule final : public platform::PlatformModule {
 public:
  [[nodiscard]] platform::Description describe() const override {
    using enum config::Feature;
    return {.name = "simulated",
            .features = {kMoves, kMeasuredUsage},
            .moot_features = {kSurge},
            .is_simulated = true};
  }

  config::Catalogue catalogue() override {
    return {{{config::Topic::kLive,
              "demo",
              config::Shape::kToggle,
              "",
              "The built-in simulated cluster",
              [](const config::SettingValue& value) { static_cast<void>(value.flag()); },
              {.source = "demo", .listed_before = "state-dir"}}}};
  }

  [[nodiscard]] std::unique_ptr<platform::Platform> connect(
      const platform::Request& request, const platform::Environment& /*environment*/) const override {
    if (request.unattended) return drifting_demo();
    if (request.policy.usage == Figure::kMeasured)
      throw PolicyError("--usage actual: the demo has metrics only in evenkeel run. Use --usage requests.");
    return std::make_unique<Simulation>(demo_cluster());
  }
};

}  // namespace

std::unique_ptr<platform::PlatformModule> make_module() { return std::make_unique<DemoModule>(); }

}  // namespace evenkeel::simulated
