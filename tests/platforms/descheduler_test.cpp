#include <gmock/gmock.h>

#include "cli/options.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "platforms/kubernetes/descheduler/section.h"
#include "platforms/registry.h"

namespace evenkeel::testing {
namespace {

auto meaning_of(const config::Config& file) {
  std::vector<std::pair<std::string, std::vector<std::string>>> settings;
  for (const config::Config::Entry& setting : file.settings)
    settings.emplace_back(setting.key, setting.value.texts);
  return std::pair{settings, kubernetes::read_descheduling(file.sections.at(0))};
}

/// EVENKEEL_POLICIES may name a folder of other policies to try.
TEST(DeschedulerPolicies, MeanTheSameOnceConverted) {
  const std::string others = io::environment_variable("EVENKEEL_POLICIES");
  const cli::Options defaults({platforms::all_modules});
  int count = 0;
  for (const std::string& path :
       io::files_in(others.empty() ? EVENKEEL_TESTS "/platforms/policies" : others)) {
    if (!path.ends_with("ml")) continue;
    const config::Config source = cli::load_config(path, platforms::all_modules);
    EXPECT_TRUE(meaning_of(source) == meaning_of(config::read_config("converted", config::config_yaml(source),
                                                                     defaults.shared.catalogue)))
        << path;
    EXPECT_FALSE(source.sections.at(0)["chores"].elements().empty()) << path;
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace evenkeel::testing
