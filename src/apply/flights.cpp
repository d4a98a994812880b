#include "apply/flights.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/names.h"
#include "model/words.h"

namespace evenkeel::apply {
namespace {

/// A step that ends sooner than this says only how it ended.
constexpr double kQuietSeconds = 5;

std::string line(const Entry& entry, std::string_view state) {
  return fmt::format("  {:<11} {}{}{}", state, describe(entry.step), entry.note.empty() ? "" : ": ",
                     entry.note);
}

}  // namespace

void Flights::launch(const Step& step, double now) {
  Entry entry = journal_->intend(step, std::llround(now));
  flights_.push_back({std::move(entry), turn_->begin(step), now + timeout_, now});
}

void Flights::adopt(Entry entry, double now) {
  if (auto operation = turn_->adopt(entry)) {
    flights_.push_back({std::move(entry), std::move(operation), now + timeout_, now});
  } else {
    land(std::move(entry), {Outcome::kInterrupted, "its run ended first"}, now);
  }
}

std::int64_t Flights::moves(std::string_view to) const {
  return std::ranges::count_if(flights_, [&](const Flight& flight) {
    return takes_a_workload(flight.entry.step.kind) && (to.empty() || flight.entry.step.node == to);
  });
}

void Flights::hand_over(Flights& other) {
  for (auto flight = flights_.begin(); flight != flights_.end();) {
    const auto own = flight++;
    if (own->operation->can_linger()) other.flights_.splice(other.flights_.end(), flights_, own);
  }
}

bool Flights::poll(double now) {
  bool changed = false;
  turn_->tick();
  for (auto flight = flights_.begin(); flight != flights_.end();) {
    Progress progress;
    try {
      progress = flight->operation->poll(now);
    } catch (const Outage&) {
      // It may be the only one in trouble, so the others go first next time.
      flights_.splice(flights_.end(), flights_, flight);
      throw;
    }
    const bool overdue = progress.outcome == Outcome::kUnderWay && now >= flight->deadline &&
                         !flight->operation->times_itself();
    if (progress.outcome == Outcome::kUnderWay && !overdue) {
      changed = follow(*flight++, progress, now) || changed;
      continue;
    }
    if (overdue) {
      const std::string note = fmt::format("still {} after {}", progress.note, duration_text(timeout_));
      progress = flight->operation->abandon();
      progress.note = note;
      if (progress.outcome != Outcome::kUnderWay) progress.outcome = Outcome::kFailed;
    }
    Entry entry = std::move(flight->entry);
    flight = flights_.erase(flight);
    land(std::move(entry), std::move(progress), now);
    changed = true;
  }
  return changed;
}

bool Flights::follow(Flight& flight, const Progress& progress, double now) {
  Entry& entry = flight.entry;
  const bool changed = std::exchange(entry.note, progress.note) != progress.note;
  if (std::exchange(entry.handle, progress.handle) != progress.handle) journal_->update(entry);
  if (now - flight.last_said >= kQuietSeconds && entry.note != flight.said) {
    say_(line(entry, "waiting"));
    flight.said = entry.note;
    flight.last_said = now;
  }
  return changed;
}

void Flights::abandon(double now, bool gently) {
  for (auto flight = flights_.begin(); flight != flights_.end();) {
    if (gently && flight->operation->is_delicate()) {
      ++flight;
      continue;
    }
    Progress progress = flight->operation->abandon();
    Entry entry = std::move(flight->entry);
    flight = flights_.erase(flight);
    land(std::move(entry), std::move(progress), now);
  }
}

void Flights::land(Entry entry, Progress progress, double now) {
  entry.outcome = progress.outcome;
  entry.note = std::move(progress.note);
  if (!progress.handle.empty()) entry.handle = std::move(progress.handle);
  if (entry.outcome != Outcome::kUnderWay) entry.ended = std::llround(now);
  say_(line(entry, name_of(entry.outcome)));
  landed_.push_back({std::move(entry), std::move(progress.suspects)});
  journal_->update(landed_.back().entry);
}

}  // namespace evenkeel::apply
