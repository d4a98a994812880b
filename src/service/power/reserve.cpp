#include <algorithm>
#include <cmath>

#include "planner/planner.h"
#include "power/memory.h"
#include "service/power/power_orders.h"

namespace evenkeel::service {
namespace {

/// Wakes what the reservation needs, unless another run is there to do it.
void wake_for_reservation(Connection& connection, const Policy& policy, const Planner& planner) {
  try {
    Execution execution(connection);
    Proposal proposal = propose(Source(connection, policy), policy, planner);
    const auto closes = [](const Action& action) {
      return action.kind == ActionKind::kClose && action.spare;
    };
    const auto provides = [](const Action& action) {
      return action.kind == ActionKind::kPowerOn || action.kind == ActionKind::kGrow ||
             (action.kind == ActionKind::kOpen && action.spare);
    };
    std::erase_if(proposal.plan.actions,
                  [&](const Action& action) { return !provides(action) && !closes(action); });
    // A pool at its max opens a node only in exchange for one that it closes. Otherwise nothing need close.
    Plan without_closures = proposal.plan;
    std::erase_if(without_closures.actions, closes);
    if (validate(proposal.cluster, policy, without_closures).empty())
      proposal.plan = std::move(without_closures);
    static_cast<void>(execution.execute(proposal, approval_of(proposal, Approver::kCommandLine)));
  } catch (const Busy&) {
    connection.environment.host.say("Another run is acting, and will see the reservation.");
  }
}

/// Stores the reservation, drops those that have ended, and returns its name.
std::string post_reservation(state::StateStore& store, const power::Reservation& reservation,
                             std::int64_t now) {
  state::Notes notes = store.read(power::kReservations);
  std::string name = std::to_string(now);
  while (notes.contains(name)) name += "b";
  for (auto& note : notes)
    note.second = power::Reservation::parse(note.second).until > now ? note.second : "";
  notes[name] = reservation.text();
  store.post(power::kReservations, notes);
  return name;
}

}  // namespace

std::int64_t reserve(Connection& connection, const Policy& policy, const Planner& planner,
                     const ReservationOrder& order) {
  io::Clock& clock = *connection.environment.clock;
  const auto now = [&] { return std::llround(std::floor(clock.now())); };
  const power::Reservation reservation{now() + std::llround(order.seconds), order.nodes, order.size};
  const std::string name = post_reservation(connection.platform->state_store(), reservation, now());
  for (bool first = true; order.wait; first = false) {
    const Source source(connection, policy);
    const auto provision =
        planner::provision_for(PlanningContext(source.cluster(), policy), "~reserved/" + name + "-");
    if (provision == planner::Provision::kNone || now() >= reservation.until)
      throw PolicyError(
          "the pools cannot provide all of that now. The reservation stands for what they can.");
    if (provision == planner::Provision::kReady) break;
    if (connection.environment.host.interrupted())
      throw PolicyError("it was interrupted. The reservation stands.");
    if (!first) clock.sleep(2);
    wake_for_reservation(connection, policy, planner);
  }
  return reservation.until;
}

}  // namespace evenkeel::service
