#include "cli/watched_search.h"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <optional>
#include <thread>

#include "base/text.h"
#include "io/os/machine.h"
#include "io/os/nap.h"
#include "io/os/signals.h"
#include "io/os/status_line.h"
#include "planner/fleet/fleet.h"
#include "search/search.h"
#include "service/checked_plan.h"

namespace evenkeel::cli {
namespace {

using namespace std::chrono_literals;

using Seconds = std::chrono::duration<double>;

/// Follows one wait for a plan, which begins when this is made.
class Watch {
 public:
  explicit Watch(const config::PlanningOptions& options) : options_(options) {
    if (io::errors_go_to_terminal())
      display_ = std::jthread([this](const std::stop_token& finished) { show_progress(finished); });
  }

  Plan plan(const PlanningContext& context) {
    return watched([&](const planner::Runtime& runtime) { return service::checked_plan(context, runtime); });
  }

  template <typename Search>
  std::invoke_result_t<Search, planner::Runtime> watched(Search search) {
    // From the first search on there is a plan to show, so Ctrl-C no longer ends the program.
    if (!ctrl_c_) ctrl_c_.emplace({SIGINT});
    has_searched_ = true;
    signals_.stop = io::Interruption::happened();
    const std::jthread stopper([this](const std::stop_token& finished) { stop_in_time(finished); });
    return search({options_.threads > 0 ? options_.threads : io::available_cores(), &signals_});
  }

 private:
  void show_progress(const std::stop_token& finished) const {
    for (Seconds pause = 1s; io::nap(finished, pause); pause = 100ms) {
      const double elapsed = Seconds(std::chrono::steady_clock::now() - start_).count();
      io::show_status(
          has_searched_
              ? fmt::format("Searching, {:.0f} s, {} million trials. Ctrl-C shows the best plan so far.",
                            elapsed, grouped(signals_.work / search::kMillion))
              : fmt::format("Reading the cluster, {:.0f} s.", elapsed));
    }
    const io::StatusPause removes_the_line;
  }

  void stop_in_time(const std::stop_token& finished) {
    const auto start = std::chrono::steady_clock::now();
    for (Seconds left = 1s; !io::Interruption::happened();) {
      if (options_.time_limit) left = *options_.time_limit * 1s - (std::chrono::steady_clock::now() - start);
      if (left <= 0s) break;
      if (!io::nap(finished, std::min<Seconds>(left, 100ms))) return;
    }
    signals_.stop = true;
  }

  const config::PlanningOptions& options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  search::Signals signals_;
  std::atomic<bool> has_searched_ = false;
  std::optional<io::Interruption> ctrl_c_;
  /// This comes last, so that it ends before what it reads.
  std::jthread display_;
};

}  // namespace

service::Planner planner_for(const Options& options) {
  return [planning = options.shared.planning](const PlanningContext& context) {
    return Watch(planning).plan(context);
  };
}

service::Sizer sizer_for(const Options& options) {
  return [planning = options.shared.planning](const PlanningContext& context, const FleetWishes& wishes) {
    return Watch(planning).watched([&](const planner::Runtime& runtime) {
      return planner::cheapest_fleet_for(context, wishes, runtime);
    });
  };
}

service::Proposal watched_proposal(const Options& options,
                                   const std::function<service::Proposal(const service::Planner&)>& propose) {
  Watch watch(options.shared.planning);
  return propose([&](const PlanningContext& context) { return watch.plan(context); });
}

}  // namespace evenkeel::cli
