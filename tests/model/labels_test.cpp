#include "model/labels.h"

#include "model/policy.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

TEST(Selectors, ReadAsKubectlReadsThem) {
  const Labels labels{{"index", "1"}, {"pool", "web"}, {"zone", "a"}};
  for (const char* text :
       {"", "pool=web", "pool == web, zone in (a, b)", "disk!=ssd", "index", "!spot", "zone notin (b)"}) {
    EXPECT_TRUE(selects(parse_selector(text), labels)) << text;
  }
  for (const char* text : {"pool=db", "pool=web,zone=b", "!pool", "spot", "zone notin (a)", "pool="}) {
    EXPECT_FALSE(selects(parse_selector(text), labels)) << text;
  }
  for (const char* text : {"=web", "pool in (a", "pool web", "a,,b", "a>1"}) {
    EXPECT_THROW(static_cast<void>(parse_selector(text)), PolicyError) << text;
  }
}

}  // namespace
}  // namespace evenkeel::testing
