#include "platforms/simulated/module.h"

#include "platforms/simulated/drift.h"
#include "platforms/simulated/simulated.h"

namespace evenkeel::simulated {
namespace {

/// Each process has a demo of its own, so only what an operator tells a daemon passes between them.
class DemoStore final : public state::StateStore {
 public:
  explicit DemoStore(std::string folder) : shared_(std::move(folder), [] { return "demo"; }) {}

  [[nodiscard]] state::Notes read(std::string_view topic) override { return store_for(topic).read(topic); }
  void post(std::string_view topic, const state::Notes& changes) override {
    store_for(topic).post(topic, changes);
  }

 private:
  state::StateStore& store_for(std::string_view topic) {
    if (topic == state::kPauseTopic || topic == state::kApprovalTopic) return shared_;
    return own_;
  }

  state::JournalStore shared_;
  state::MemoryStore own_;
};

class DemoModule final : public platform::PlatformModule {
 public:
  [[nodiscard]] platform::Description describe() const override {
    using enum config::Feature;
    return {.name = "simulated",
            .features = {kMoves, kMeasuredUsage},
            .moot_features = {kSurge},
            .is_simulated = true,
            .keeps_state_locally = true};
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
      const platform::Request& request, const platform::Environment& environment) const override {
    if (!request.unattended && request.policy.usage == Figure::kMeasured)
      throw PolicyError("--usage actual: the demo has metrics only in evenkeel run. Use --usage requests.");
    std::unique_ptr<Simulation> demo =
        request.unattended ? drifting_demo() : std::make_unique<Simulation>(demo_cluster());
    if (std::string folder = environment.state_folder(); !folder.empty())
      demo->notes = std::make_unique<DemoStore>(std::move(folder));
    return demo;
  }
};

}  // namespace

std::unique_ptr<platform::PlatformModule> make_module() { return std::make_unique<DemoModule>(); }

}  // namespace evenkeel::simulated
