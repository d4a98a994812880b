#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/output.h"
#include "cli/power_command.h"
#include "cli/stage.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "io/os/machine.h"
#include "io/time.h"
#include "planner/planner.h"
#include "power/memory.h"

namespace evenkeel::cli {
namespace {

/// Wakes what the reservation needs, unless another run is there to do it.
void serve(const Options& options, platform::Platform& platform) {
  try {
    Stage stage(platform, options);
    service::Observer observer(platform, options.policy, io::SystemClock().now());
    Plan plan = observer.plan(planner_for(options));
    std::erase_if(plan.actions, [](const Action& action) {
      return action.kind != ActionKind::kPowerOn && action.kind != ActionKind::kGrow &&
             (action.kind != ActionKind::kOpen || !action.spare);
    });
    static_cast<void>(stage.carry_out(PlanningContext(observer.cluster(), options.policy), plan, false));
  } catch (const Busy&) {
    say("Another run is acting, and will see the reservation.");
  }
}

}  // namespace

int reserve(const Options& options, platform::Platform& platform) {
  const NewWorkload size = options.new_workload.value_or(NewWorkload{});
  if ((options.reserved_nodes > 0) == (size.millicores + size.memory > 0) || options.reserved_for <= 0) {
    throw PolicyError(
        "power reserve: give --nodes, or --cpus and --memory, and --for, as in: evenkeel power reserve "
        "--nodes 4 --for 1h");
  }
  const std::int64_t now = io::unix_seconds();
  const power::Reservation reservation{
      now + std::llround(options.reserved_for), options.reserved_nodes, {size.millicores, size.memory}};
  state::Notes notes = platform.state_store().read(power::kReservations);
  std::string name = std::to_string(now);
  while (notes.contains(name)) name += "b";
  for (auto& note : notes)
    note.second = power::Reservation::parse(note.second).until > now ? note.second : "";
  notes[name] = reservation.text();
  platform.state_store().post(power::kReservations, notes);
  io::SystemClock clock;
  for (bool first = true; options.wait; first = false) {
    const service::Observer observer(platform, options.policy, clock.now());
    const auto provision = planner::provision_for(PlanningContext(observer.cluster(), options.policy),
                                                  "~reserved/" + name + "-");
    if (provision == planner::Provision::kNone || io::unix_seconds() >= reservation.until) {
      throw PolicyError(
          "the pools cannot provide all of that now. The reservation stands for what they can.");
    }
    if (provision == planner::Provision::kReady) break;
    if (io::Interruption::happened()) throw PolicyError("it was interrupted. The reservation stands.");
    if (!first) clock.sleep(2);
    serve(options, platform);
  }
  return done(options, fmt::format("Reserved until {}{}.", io::utc_time(reservation.until),
                                   options.wait ? ", and ready" : ""));
}

}  // namespace evenkeel::cli
