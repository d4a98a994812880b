#include <gtest/gtest.h>

#include <sstream>

#include "fuzz/targets.h"
#include "io/base64.h"
#include "io/os/files.h"

namespace evenkeel::testing {
namespace {

TEST(TheFuzzCorpus, IsTakenOrRefusedWithoutAFault) {
  for (const FuzzTarget& target : fuzz_targets()) {
    std::istringstream lines(
        io::read_file(EVENKEEL_TESTS "/fuzz/corpus/" + std::string(target.name) + ".gz"));
    int taken = 0;
    for (std::string line; std::getline(lines, line);) {
      SCOPED_TRACE(line);
      taken += feed(target, io::from_base64(line).value_or("")) ? 1 : 0;
    }
    EXPECT_GT(taken, 0) << target.name;
  }
}

}  // namespace
}  // namespace evenkeel::testing
