#include "formats/json_output.h"
#include "formats/json_writing.h"

namespace evenkeel::formats {

std::string done_json(const std::string& message) {
  return text_of({{"format", "evenkeel.done/1"}, {"message", message}});
}

std::string power_json(const std::vector<PowerStatus>& lines) {
  const auto node = [](const PowerStatus& line) {
    return OrderedJson{{"name", line.node},
                       {"pool", line.pool},
                       {"power", name_of(line.power)},
                       {"open", line.open},
                       {"disabled", line.disabled},
                       {"driver_says_on", or_null(line.driver_says_on)},
                       {"watts", or_null(line.watts)},
                       {"idle_seconds", line.idle},
                       {"note", line.note}};
  };
  return text_of({{"format", "evenkeel.power/1"}, {"nodes", list_of(lines, node)}});
}

std::string energy_json(const std::vector<NodeEnergy>& accounts, std::optional<double> price) {
  double saved = 0;
  std::int64_t boots = 0;
  const OrderedJson nodes = list_of(accounts, [&](const NodeEnergy& account) {
    OrderedJson hours;
    for (std::size_t at = 0; at < account.hours.size(); ++at)
      hours[std::string(names(Power{}).at(at))] = account.hours.at(at);
    saved += account.saved_kwh;
    boots += account.boots;
    return OrderedJson{
        {"cluster", account.cluster}, {"name", account.node},           {"hours", hours},
        {"boots", account.boots},     {"saved_kwh", account.saved_kwh}, {"watts_from", account.watts_from}};
  });
  return text_of({{"format", "evenkeel.energy/1"},
                  {"saved_kwh", saved},
                  {"saved_money", price ? OrderedJson(saved * *price) : OrderedJson()},
                  {"boots", boots},
                  {"nodes", nodes}});
}

std::string usage_replay_json(const UsageReplay& replay) {
  const auto course = [](const UsageReplay::Course& own) {
    return OrderedJson{{"node_minutes_above_90", own.hot_minutes}, {"mean_spread", own.mean_spread}};
  };
  return text_of({{"format", "evenkeel.usage-simulation/1"},
                  {"trace", replay.trace},
                  {"nodes", replay.nodes},
                  {"node_size_percent", replay.node_percent},
                  {"workloads", replay.start.size()},
                  {"samples", replay.samples},
                  {"moves", replay.moves},
                  {"left_alone", course(replay.left_alone)},
                  {"balanced", course(replay.balanced)},
                  {"start", replay.start}});
}

std::string job_replay_json(const JobReplay& replay) {
  const auto figures_in = [](const JobReplay& part) {
    return list_of(part.runs, [&](const Replayed& run) {
      return OrderedJson{{"idle_timeout_seconds", run.idle_timeout},
                         {"spare_nodes", run.spare_nodes},
                         {"kwh", run.kwh},
                         {"energy_saved_percent", part.saved_percent(run)},
                         {"added_wait_seconds", part.added_wait(run)},
                         {"boots", run.boots}};
    });
  };
  OrderedJson json{{"format", "evenkeel.simulation/1"},
                   {"trace", replay.trace},
                   {"nodes", replay.nodes},
                   {"jobs", replay.jobs},
                   {"jobs_left_out", replay.jobs_left_out},
                   {"always_on_kwh", replay.always_on.kwh},
                   {"always_on_wait_seconds", replay.always_on.mean_wait}};
  if (replay.runs.size() == 1) json.update(figures_in(replay).front());
  json["runs"] = figures_in(replay);
  for (const JobReplay& earlier : replay.tuning)
    json["tuning"] = {{"jobs", earlier.jobs}, {"runs", figures_in(earlier)}};
  return text_of(json);
}

}  // namespace evenkeel::formats
