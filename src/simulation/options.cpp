#include "simulation/options.h"

#include <utility>

namespace evenkeel::simulation {
namespace {

using config::SettingValue;

void store_timeouts(Options& options, const SettingValue& given) {
  options.idle_timeouts.clear();
  for (const SettingValue& word : given.each_word()) options.idle_timeouts.push_back(word.seconds_or_zero());
}

void store_watts(Options& options, const SettingValue& given) {
  const std::vector<SettingValue> watts = given.each_word();
  if (watts.size() != 3) given.fail("give three numbers: BUSY,IDLE,OFF");
  PowerModel& model = options.power_model;
  const double old_idle = std::exchange(model.idle_watts, watts[1].number(1, 1e6));
  model.busy_watts = watts[0].number(1, 1e6);
  model.off_watts = watts[2].number(0, 1e6);
  model.boot_watts *= model.idle_watts / old_idle;
  model.shutdown_watts *= model.idle_watts / old_idle;
}

}  // namespace

config::Settings flags_for(Options& options) {
  using enum config::Topic;
  using enum config::Shape;
  return {
      {kSimulate, "trace", kList, "FILE",
       "Output of sacct, Grid Engine's accounting, an SWF log, or a folder of usage traces",
       [&](const SettingValue& v) { options.traces = v.texts; }},
      {kSimulate, "nodes", kValue, "N",
       "For a job log, each has one processor [as the log or the cluster says]",
       [&](const SettingValue& v) { options.nodes = v.count(1, 1'000'000); }},
      {kSimulate, "idle-timeout", kList, "TIMES", "Before a node is switched off. Several give a table [30m]",
       [&](const SettingValue& v) { store_timeouts(options, v); }},
      {kSimulate, "tune", kToggle, "",
       "Search idle times and spares on the first part of a job log, and judge the best on the rest",
       [&](const SettingValue& v) { options.tunes = v.flag(); }},
      {kSimulate, "mean-load", kValue, "PERCENT", "For which the nodes of a usage trace are sized [70]",
       [&](const SettingValue& v) { options.usage_model.mean_load = v.share(1); }},
      {kSimulate, "trace-interval", kValue, "TIME", "Between the samples of a usage trace [5m]",
       [&](const SettingValue& v) {
         options.usage_model.sample_seconds =
             SettingValue{v.place, {std::to_string(v.seconds())}}.number(1, 86'400);
       }},
      {kSimulate, "days", kValue, "DAYS", "Repeat a usage trace for so long [once]",
       [&](const SettingValue& v) { options.usage_model.days = v.number(0.001, 3660); }},
      {kSimulate, "journal-dir", kValue, "DIR",
       "Keep the journal of a usage trace's replay there, for history --state-dir",
       [&](const SettingValue& v) { options.journal_dir = v.name(); }},
      {kSimulate, "watts", kList, "BUSY,IDLE,OFF", "Of one node [190.74,95,9.75]",
       [&](const SettingValue& v) { store_watts(options, v); }},
      {kSimulate, "boot-time", kValue, "TIME", "Of one node [151.52s]",
       [&](const SettingValue& v) {
         options.power_model.boot_seconds =
             SettingValue{v.place, {std::to_string(v.seconds())}}.number(1, 86'400);
       }},
  };
}

}  // namespace evenkeel::simulation
