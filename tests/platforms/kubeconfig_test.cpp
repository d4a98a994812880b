#include "platforms/kubernetes/api/kubeconfig.h"

#include <unistd.h>

#include <filesystem>

#include "io/os/files.h"
#include "platforms/kubernetes/api/credentials.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

TEST(InsideAPod, TheServiceAccountLogsInAndItsTokenIsReadAgainEachMinute) {
  const std::string folder = ::testing::TempDir() + "evenkeel-account-" + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  io::write_file(folder + "/ca.crt", "authority");
  io::write_file(folder + "/token", "first\n");
  const auto access =
      kubernetes::find_access({.service_host = "::1", .service_port = "443", .account_folder = folder})
          .value_or(kubernetes::Access{});
  EXPECT_EQ(access.connection.url, "https://[::1]:443");
  EXPECT_EQ(access.connection.authority, "authority");

  kubernetes::Credentials credentials(access);
  EXPECT_THAT(credentials.identity(0).headers, ElementsAre("Authorization: Bearer first"));
  io::write_file(folder + "/token", "second");
  EXPECT_THAT(credentials.identity(59).headers, ElementsAre("Authorization: Bearer first"));
  EXPECT_THAT(credentials.identity(60).headers, ElementsAre("Authorization: Bearer second"));
  std::filesystem::remove_all(folder);
}

TEST(OutsideAPod, MissingFilesMeanNoCluster) {
  EXPECT_FALSE(kubernetes::find_access({.search_path = "/nonexistent/a::/nonexistent/b"}));
}

}  // namespace
}  // namespace evenkeel::testing
