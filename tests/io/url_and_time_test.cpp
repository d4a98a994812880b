#include <gtest/gtest.h>

#include <optional>

#include "io/http/http.h"
#include "io/time.h"

namespace evenkeel::io {
namespace {

TEST(Urls, SplitIntoWhatAConnectionAndARequestTake) {
  const UrlParts parts = split_url("https://me:secret@[::1]:8443/a/b%20c/?d=e#f").value_or(UrlParts{});
  EXPECT_EQ(parts.origin, "https://me:secret@[::1]:8443/");
  EXPECT_EQ(parts.host, "[::1]");
  EXPECT_EQ(parts.path, "/a/b%20c/?d=e");
  EXPECT_EQ(split_url("http://localhost?a").value_or(UrlParts{}).path, "/?a");
  EXPECT_FALSE(split_url("localhost/a").has_value());
  EXPECT_FALSE(split_url("file:///a").has_value());
}

TEST(UtcTimes, AreReadWithOrWithoutAFractionAndWrittenWithout) {
  EXPECT_EQ(parse_utc_time("2026-01-05T08:00:00Z"), 1'767'600'000);
  EXPECT_EQ(parse_utc_time("2026-01-05T08:00:00.999999Z"), 1'767'600'000);
  EXPECT_EQ(parse_utc_time("2026-01-05T08:00:00+01:00"), std::nullopt);
  EXPECT_EQ(parse_utc_time(""), std::nullopt);
  EXPECT_EQ(utc_time(1'767'600'000), "2026-01-05T08:00:00Z");
}

}  // namespace
}  // namespace evenkeel::io
