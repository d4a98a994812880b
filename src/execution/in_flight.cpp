#include "execution/in_flight.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/names.h"

namespace evenkeel::execution {
namespace {

/// A step that ends sooner than this says only how it ended.
constexpr double kQuietSeconds = 5;

std::string line(const Entry& entry, std::string_view state) {
  return fmt::format("  {:<11} {}{}{}", state, describe(entry.step), entry.note.empty() ? "" : ": ",
                     entry.note);
}

}  // namespace

void InFlight::launch(const Step& step, double now) {
  Entry entry = journal_->intend(step, std::llround(now));
  in_flight_.push_back({std::move(entry), actuator_->begin(step), now + timeout_, now});
}

void InFlight::adopt(Entry entry, double now) {
  if (auto operation = actuator_->adopt(entry)) {
    in_flight_.push_back({std::move(entry), std::move(operation), now + timeout_, now});
  } else {
    land(std::move(entry), {Outcome::kInterrupted, "its run ended first"}, now);
  }
}

std::int64_t InFlight::moves(std::string_view to) const {
  return std::ranges::count_if(in_flight_, [&](const Running& running) {
    return takes_a_workload(running.entry.step.kind) && (to.empty() || running.entry.step.node == to);
  });
}

void InFlight::hand_over(InFlight& other) {
  for (auto running = in_flight_.begin(); running != in_flight_.end();) {
    const auto own = running++;
    if (own->operation->can_linger()) other.in_flight_.splice(other.in_flight_.end(), in_flight_, own);
  }
}

bool InFlight::poll(double now) {
  bool changed = false;
  actuator_->tick();
  for (auto running = in_flight_.begin(); running != in_flight_.end();) {
    platform::Progress progress;
    try {
      progress = running->operation->poll(now);
    } catch (const Outage&) {
      // It may be the only one in trouble, so the others go first next time.
      in_flight_.splice(in_flight_.end(), in_flight_, running);
      throw;
    }
    const bool overdue = progress.outcome == Outcome::kUnderWay && now >= running->deadline &&
                         !running->operation->times_itself();
    if (progress.outcome == Outcome::kUnderWay && !overdue) {
      changed = follow(*running++, progress, now) || changed;
      continue;
    }
    if (overdue) {
      const std::string note = fmt::format("still {} after {}", progress.note, duration_text(timeout_));
      progress = running->operation->abandon();
      progress.note = note;
      if (progress.outcome != Outcome::kUnderWay) progress.outcome = Outcome::kFailed;
    }
    Entry entry = std::move(running->entry);
    running = in_flight_.erase(running);
    land(std::move(entry), std::move(progress), now);
    changed = true;
  }
  return changed;
}

bool InFlight::follow(Running& running, const platform::Progress& progress, double now) {
  Entry& entry = running.entry;
  const bool changed = std::exchange(entry.note, progress.note) != progress.note;
  if (std::exchange(entry.handle, progress.handle) != progress.handle) journal_->update(entry);
  if (now - running.last_said >= kQuietSeconds && entry.note != running.said) {
    say_(line(entry, "waiting"));
    running.said = entry.note;
    running.last_said = now;
  }
  return changed;
}

void InFlight::abandon(double now, bool gently) {
  for (auto running = in_flight_.begin(); running != in_flight_.end();) {
    if (gently && running->operation->is_delicate()) {
      ++running;
      continue;
    }
    platform::Progress progress = running->operation->abandon();
    Entry entry = std::move(running->entry);
    running = in_flight_.erase(running);
    land(std::move(entry), std::move(progress), now);
  }
}

void InFlight::land(Entry entry, platform::Progress progress, double now) {
  entry.outcome = progress.outcome;
  entry.note = std::move(progress.note);
  if (!progress.handle.empty()) entry.handle = std::move(progress.handle);
  if (entry.outcome != Outcome::kUnderWay) entry.ended = std::llround(now);
  say_(line(entry, name_of(entry.outcome)));
  landed_.push_back({std::move(entry), std::move(progress.suspects), std::move(progress.successor)});
  journal_->update(landed_.back().entry);
}

}  // namespace evenkeel::execution
