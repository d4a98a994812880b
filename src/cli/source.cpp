#include "cli/source.h"

#include <fmt/core.h>

#include "cli/dumps.h"
#include "cli/live_source.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "io/os/clock.h"

namespace evenkeel::cli {

Source::Source(const Options& options, bool whole)
    : options_(&options), platform_(find_platform(options, terminal_host())) {
  if (platform_) {
    observer_.emplace(*platform_, options.policy, io::SystemClock().now());
    return;
  }
  dump_ = read_dumps(options.files, whole, options);
  impose(options.policy.house, dump_);
  if (options.policy.cooldown > 0) dump_.gaps.emplace_back("recent moves (--cooldown holds nothing back)");
}

void Source::fetch_details(const std::vector<Step>& steps) {
  if (observer_) observer_->fetch_details(steps);
}

Plan Source::plan() {
  const service::Planner planner = planner_for(*options_);
  return observer_ ? observer_->plan(planner) : planner(PlanningContext(dump_, options_->policy));
}

Cluster Source::bare(const Options& options) {
  Options unruled = options;
  unruled.kubernetes.descheduling.reset();
  const auto platform = find_platform(unruled, terminal_host());
  unruled.policy.house = {};
  if (!platform) return Source(unruled).cluster();
  if (!platform->leaves_details_out())
    return service::Observer(*platform, unruled.policy, io::SystemClock().now()).cluster();
  service::Observer observer(*platform, options.policy, io::SystemClock().now());
  static_cast<void>(observer.plan(planner_for(options)));
  Cluster cluster = service::Observer(*platform, unruled.policy, io::SystemClock().now()).cluster();
  cluster.gaps.push_back(fmt::format("the details of {}s that its plan had no reason to move", cluster.noun));
  return cluster;
}

}  // namespace evenkeel::cli
