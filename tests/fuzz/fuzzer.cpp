#include <algorithm>
#include <cstdint>
#include <stdexcept>

#include "fuzz/targets.h"
#include "io/os/machine.h"

// NOLINTNEXTLINE(readability-identifier-naming, misc-use-internal-linkage): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using evenkeel::testing::FuzzTarget;
  static const FuzzTarget target = [] {
    const std::vector<FuzzTarget> all = evenkeel::testing::fuzz_targets();
    const auto chosen =
        std::ranges::find(all, evenkeel::io::environment_variable("EVENKEEL_FUZZ"), &FuzzTarget::name);
    if (chosen == all.end()) throw std::invalid_argument("set EVENKEEL_FUZZ to a target's name");
    return *chosen;
  }();
  feed(target, std::string(data, data + size));
  return 0;
}
