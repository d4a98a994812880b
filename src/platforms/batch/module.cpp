#include <utility>

#include "platforms/batch/system.h"

namespace evenkeel::batch {
namespace {

class BatchModule final : public platform::PlatformModule {
 public:
  BatchModule(Naming naming, std::string_view help, Opener open)
      : naming_(naming), help_(help), open_(std::move(open)) {}

  [[nodiscard]] platform::Description describe() const override { return description_of(naming_); }

  config::Catalogue catalogue() override {
    return {{{config::Topic::kLive,
              naming_.flag,
              config::Shape::kToggle,
              "",
              help_,
              [](const config::SettingValue& value) { static_cast<void>(value.flag()); },
              {.source = naming_.flag, .absence = "the default cluster", .listed_before = "keep-closed"}}}};
  }

  [[nodiscard]] std::unique_ptr<platform::Platform> connect(
      const platform::Request& request, const platform::Environment& environment) const override {
    return platform_for(open_(request, environment), naming_, environment);
  }

 private:
  Naming naming_;
  std::string_view help_;
  Opener open_;
};

}  // namespace

platform::Description description_of(const Naming& naming) {
  // No job moves, so none is stopped early for the lack of a surge.
  return {.name = naming.name,
          .moot_features = {config::Feature::kSurge},
          .keeps_state_locally = true,
          .pool_labels = {"partition"}};
}

std::unique_ptr<platform::PlatformModule> module_for(Naming naming, std::string_view help, Opener open) {
  return std::make_unique<BatchModule>(naming, help, std::move(open));
}

}  // namespace evenkeel::batch
