#include "cli/watched_search.h"

#include <fmt/core.h>

#include <chrono>
#include <thread>

#include "base/text.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "io/os/nap.h"
#include "io/os/signals.h"
#include "search/search.h"
#include "service/checked_plan.h"

namespace evenkeel::cli {
namespace {

using namespace std::chrono_literals;

void watch(const std::stop_token& finished, std::optional<double> time_limit, search::Signals& signals) {
  constexpr std::string_view kClearLine = "\r\x1b[K";
  const auto start = std::chrono::steady_clock::now();
  const bool terminal = io::errors_go_to_terminal();
  bool shown = false;
  while (!finished.stop_requested()) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::chrono::duration<double> pause = 100ms;
    if (io::Interruption::happened() || (time_limit && elapsed.count() >= *time_limit)) signals.stop = true;
    if (time_limit && !signals.stop) pause = std::min(pause, *time_limit * 1s - elapsed);
    if (terminal && elapsed >= 1s) {
      io::write_standard_error(
          fmt::format("{}Searching for {:.0f} s, {} million trials. Ctrl-C shows the best plan so far.",
                      kClearLine, elapsed.count(), grouped(signals.work / search::kMillion)));
      shown = true;
    }
    io::nap(finished, pause);
  }
  if (shown) io::write_standard_error(kClearLine);
}

Plan watched_plan(const PlanningContext& context, std::size_t threads, std::optional<double> time_limit) {
  search::Signals signals;
  const io::Interruption ctrl_c({SIGINT});
  const std::jthread watcher(watch, time_limit, std::ref(signals));
  return service::checked_plan(context, {threads > 0 ? threads : io::available_cores(), &signals});
}

}  // namespace

service::Planner planner_for(const Options& options) {
  return [threads = options.shared.planning.threads, limit = options.shared.planning.time_limit](
             const PlanningContext& context) { return watched_plan(context, threads, limit); };
}

}  // namespace evenkeel::cli
