#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "model/names.h"
#include "report/views.h"

namespace evenkeel::report {
namespace {

constexpr std::size_t kMostPoints = 200;

Plot::Series nodes_over_time(const Replayed& run) {
  Plot::Series series{duration_text(run.idle_timeout)};
  const std::size_t hours = (run.nodes_on.size() + kMostPoints - 1) / kMostPoints;
  for (std::size_t first = 0; first + hours <= run.nodes_on.size() && hours > 0; first += hours) {
    const auto part = std::span(run.nodes_on).subspan(first, hours);
    series.points.push_back({static_cast<double>(first) / 24,
                             std::reduce(part.begin(), part.end()) / static_cast<double>(hours)});
  }
  return series;
}

}  // namespace

Document power_view(const std::string& cluster, const std::vector<PowerStatus>& lines) {
  Grid grid{{"node", "pool", "power", "open", "driver says", "idle", ""}};
  for (const PowerStatus& line : lines) {
    const std::string says =
        !line.driver_says_on ? "-" : std::string(name_of(*line.driver_says_on ? Power::kOn : Power::kOff));
    grid.rows.push_back({{line.node},
                         {line.pool},
                         {std::string(name_of(line.power))},
                         {line.open ? "yes" : "no"},
                         {says + (line.watts ? fmt::format(", {:.0f} W", *line.watts) : "")},
                         {line.idle > 0 ? duration_text(static_cast<double>(line.idle)) : "-"},
                         {(line.disabled ? "Disabled. " : "") + line.note}});
  }
  return {.title = fmt::format("Power of {}: {} of {} on", cluster,
                               std::ranges::count(lines, Power::kOn, &PowerStatus::power),
                               count_of(std::ssize(lines), "node")),
          .blocks = {std::move(grid)}};
}

Document energy_view(const std::vector<NodeEnergy>& accounts, std::optional<double> price) {
  if (accounts.empty()) return {"No node has been switched yet."};
  Grid grid{{"cluster", "node", "hours on", "off", "booting", "stopping", "boots", "kWh saved", "watts"}};
  double saved = 0;
  for (const NodeEnergy& account : accounts) {
    auto& row = grid.rows.emplace_back(std::vector<Cell>{{account.cluster}, {account.node}});
    for (const Power power : {Power::kOn, Power::kOff, Power::kBooting, Power::kStopping}) {
      row.push_back({fmt::format("{:.1f}", account.hours.at(index(power)))});
    }
    row.insert(row.end(),
               {{grouped(account.boots)}, {fmt::format("{:.2f}", account.saved_kwh)}, {account.watts_from}});
    saved += account.saved_kwh;
  }
  Document document{fmt::format("Energy: {:.2f} kWh saved{}", saved,
                                price ? fmt::format(", worth {:.2f}", saved * *price) : "")};
  document.blocks.emplace_back(std::move(grid));
  document.blocks.emplace_back(Paragraph{
      "Each node counts from when it was first switched, against idling while it was off. Where its "
      "watts are unknown, give idle-watts. --price turns kWh into money."});
  return document;
}

Document usage_replay_view(const UsageReplay& replay) {
  const auto row = [](const char* name, std::int64_t moves, const UsageReplay::Course& own) {
    return std::vector<Cell>{{name},
                             {grouped(moves)},
                             {grouped(std::llround(own.hot_minutes))},
                             {fmt::format("{:.1f}", own.mean_spread)}};
  };
  return {.title = fmt::format("Replay of {}: {} on {}, {}", replay.trace,
                               count_of(std::ssize(replay.start), "workload"), count_of(replay.nodes, "node"),
                               count_of(replay.samples, "sample")),
          .blocks = {Grid{
              {"", "moves", "node-minutes above 90%", "mean spread in points"},
              {row("left alone", 0, replay.left_alone), row("evenkeel", replay.moves, replay.balanced)}}}};
}

Document job_replay_view(const JobReplay& replay) {
  const double days = replay.always_on.seconds / 86'400;
  Document document{fmt::format("Simulation of {}: {} on {} over {:.0f} days", replay.trace,
                                count_of(replay.jobs, "job"), count_of(replay.nodes, "node"), days)};
  document.blocks.emplace_back(Paragraph{
      fmt::format("Always on, that takes {} kWh, and a job waits {} on average.",
                  grouped(std::llround(replay.always_on.kwh)), duration_text(replay.always_on.mean_wait))});
  if (replay.jobs_left_out > 0)
    document.blocks.emplace_back(
        Paragraph{fmt::format("Left out for their size: {}.", count_of(replay.jobs_left_out, "job"))});
  const bool is_tuned = !replay.tuning.empty();
  for (const JobReplay& earlier : replay.tuning) {
    document.blocks.emplace_back(Paragraph{fmt::format(
        "{} were tried on the {} before these, and no other beat the ones below in both energy and waiting. "
        "All figures here are for the later jobs, "
        "which played no part in that choice. A pool takes the settings as idle-time and spare-nodes.",
        count_of(std::ssize(earlier.runs), "setting"), count_of(earlier.jobs, "job"))});
  }
  Grid grid{{"idle timeout", "energy saved", "kWh", "added wait", "boots", "a node and day"}};
  Plot trade{"Energy against waiting", "added wait (s)", "energy saved (%)", {{}}};
  Plot over_time{"Nodes on", "day", "nodes"};
  for (const Replayed& run : replay.runs) {
    grid.rows.push_back(
        {{duration_text(run.idle_timeout)},
         {fmt::format("{:.1f}%", replay.saved_percent(run))},
         {grouped(std::llround(run.kwh))},
         {fmt::format("{:+.0f} s", replay.added_wait(run))},
         {grouped(run.boots)},
         {fmt::format("{:.1f}", static_cast<double>(run.boots) / static_cast<double>(replay.nodes) / days)}});
    std::string settings = duration_text(run.idle_timeout);
    if (is_tuned) {
      grid.rows.back().insert(grid.rows.back().begin() + 1, Cell{grouped(run.spare_nodes)});
      settings += ", " + count_of(run.spare_nodes, "spare");
    }
    trade.series.front().points.push_back({replay.added_wait(run), replay.saved_percent(run), settings});
    over_time.series.push_back(nodes_over_time(run));
    if (is_tuned) over_time.series.back().name = settings;
  }
  if (is_tuned) grid.header.insert(grid.header.begin() + 1, "spare nodes");
  std::ranges::sort(trade.series.front().points, {}, &Plot::Point::x);
  document.blocks.insert(document.blocks.end(), {Heading{"Switching idle nodes off"}, std::move(grid),
                                                 std::move(trade), std::move(over_time)});
  return document;
}

}  // namespace evenkeel::report
