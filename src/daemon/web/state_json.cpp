// What the daemon is doing, and how its figures have developed.
#include <fmt/core.h>

#include <cmath>

#include "daemon/web/page_data.h"
#include "formats/json_writing.h"
#include "io/os/machine.h"
#include "io/time.h"

namespace evenkeel::daemon {
namespace {

io::OrderedJson approval_json(const HeldPlan& held) {
  const std::optional<Decision>& decision = held.decision;
  return {{"id", held.id},
          {"since", io::utc_time(held.since)},
          {"decision", decision ? name_of(decision->verdict) : ""},
          {"by", decision ? decision->by : ""}};
}

}  // namespace

std::string plan_id(const View& view) {
  return view.held_plan ? view.held_plan->id
                        : fmt::format("{:016x}", static_cast<std::uint64_t>(view.planned->id()));
}

std::string state_json(const View& view, bool lets_act, const std::string& demo_token) {
  const auto outcome_json = [](std::optional<Outcome> outcome) { return outcome ? name_of(*outcome) : ""; };
  return io::compact(
      {{"format", "evenkeel.daemon/1"},
       {"role", word_for(view.shown_role())},
       {"why", view.why},
       {"held", view.held},
       {"error", view.error},
       {"rounds", view.rounds},
       {"planned_at", view.planned ? io::OrderedJson(io::utc_time(view.planned_at)) : io::OrderedJson()},
       {"now", io::utc_time(io::unix_seconds())},
       {"mode", name_of(view.mode)},
       {"origin", spelt("live", "demo", "dump").at(index(view.origin))},
       {"interval", view.interval},
       {"plan_version", view.plan_version},
       {"history_version", view.history_version},
       {"approval", view.held_plan ? approval_json(*view.held_plan) : io::OrderedJson()},
       {"progress", view.progress ? formats::list_of(*view.progress, outcome_json) : io::OrderedJson()},
       {"takes_orders", lets_act},
       {"demo_token", demo_token}});
}

std::string series_json(const Chart& chart, const Range& range, std::size_t simulated_periods) {
  const auto series_entry = [](const Series& series) {
    const double scale = series.name.ends_with("_saved") ? 1e5 : 10;
    const auto rounded = [&](std::optional<double> value) {
      return value ? io::OrderedJson(std::round(*value * scale) / scale) : io::OrderedJson();
    };
    return io::OrderedJson{{"name", series.name},
                           {"resource", series.resource},
                           {"pool", series.pool},
                           {"values", formats::list_of(series.values, rounded)}};
  };
  return io::compact({{"format", "evenkeel.series/1"},
                      {"range", range.name},
                      {"start", io::utc_time(chart.start)},
                      {"step", range.step},
                      {"simulated_periods", simulated_periods},
                      {"series", formats::list_of(chart.series, series_entry)}});
}

}  // namespace evenkeel::daemon
