#include <gmock/gmock.h>

#include "cli/configuration.h"
#include "cli/descheduling.h"
#include "io/os/files.h"
#include "io/os/machine.h"

namespace evenkeel::testing {
namespace {

auto meaning_of(const formats::Config& config) {
  std::vector<std::pair<std::string, std::vector<std::string>>> settings;
  for (const formats::Config::Setting& setting : config.settings)
    settings.emplace_back(setting.key, setting.texts);
  return std::pair{settings, cli::read_descheduling(config.descheduling)};
}

/// EVENKEEL_POLICIES may name a folder of other policies to try.
TEST(DeschedulerPolicies, MeanTheSameOnceConverted) {
  const std::string others = io::environment_variable("EVENKEEL_POLICIES");
  int count = 0;
  for (const std::string& path : io::files_in(others.empty() ? EVENKEEL_TESTS "/formats/policies" : others)) {
    if (!path.ends_with("ml")) continue;
    const formats::Config source = cli::load_config(path);
    EXPECT_TRUE(meaning_of(source) ==
                meaning_of(formats::read_config("converted", formats::config_yaml(source))))
        << path;
    EXPECT_FALSE(source.descheduling["chores"].elements().empty()) << path;
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace evenkeel::testing
