#include "service/drain.h"

#include "support/cluster_builder.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

Policy draining_a() { return service::policy_for({.nodes = {"a"}}, {}); }

void require_drained(const Planned& planned, bool partial = false) {
  service::require_complete({.nodes = {"a"}, .partial = partial},
                            {planned.cluster, draining_a(), planned.plan});
}

TEST(DrainCommand, NeitherBalancesNorRepairsNorMakesRoom) {
  const Planned planned(ClusterBuilder("abc")
                            .app("web", "a", 10)
                            .app("api", "bbbb", 20)
                            .app("db", "b", 5)
                            .only_on("c")
                            .app("big", ".", 95),
                        draining_a());
  EXPECT_THAT(planned.moves(), ElementsAre(HasSubstr("web-0 a>")));
  EXPECT_EQ(planned.findings(), "");
}

TEST(DrainCommand, TakesJobsAndSystemWorkOnlyFromItsNodeAndSaysSo) {
  const auto cluster = ClusterBuilder("ab")
                           .app("job", "a", 10)
                           .guarded(ProtectionKind::kJobs)
                           .app("dns", "a", 10)
                           .guarded(ProtectionKind::kSystemCritical);
  const Planned planned(cluster, draining_a());
  EXPECT_EQ(planned.homes("job") + planned.homes("dns"), "bb");
  EXPECT_THAT(planned.findings(), AllOf(HasSubstr("job-0"), HasSubstr("interrupts it")));
  EXPECT_THAT(Planned(cluster, {.drain = {"a"}}).moves(), IsEmpty());
}

TEST(DrainCommand, RefusesToBeginIfWorkWouldStay) {
  const Planned held(
      ClusterBuilder("ab").app("web", "a", 10).app("tmp", "a", 10).guarded(ProtectionKind::kScratch),
      draining_a());
  EXPECT_THROW(require_drained(held), PolicyError);
  EXPECT_NO_THROW(require_drained(held, true));
  EXPECT_THROW(require_drained(Planned(ClusterBuilder("ab").app("web", "ab", 60), draining_a())),
               PolicyError);
  EXPECT_NO_THROW(require_drained(Planned(ClusterBuilder("ab").app("web", "ab", 30), draining_a())));
}

}  // namespace
}  // namespace evenkeel::testing
