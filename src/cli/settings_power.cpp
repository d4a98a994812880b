#include <array>

#include "cli/setting.h"

namespace evenkeel::cli {
namespace {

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

using enum Topic;
using enum Shape;

constexpr std::array kPowerSettings{
    Setting{kLive, "slurm", kToggle, "", "The Slurm cluster that scontrol reaches",
            [](Options& o, const SettingValue& v) { o.slurm = v.flag(); }},
    Setting{kGoal, "keep-closed", kValue, "N", "Hold the N emptiest nodes of each pool closed",
            [](Options& o, const SettingValue& v) { o.keep_closed = v.count(0, 1'000'000); }},
    Setting{kActing, "prepull", kList, "IMAGES",
            "Pull these, or most-used, on each Kubernetes node that is opened or added",
            [](Options& o, const SettingValue& v) { o.kubernetes.prepull = v.words(); }},

    Setting{kPower, "all", kToggle, "", "With on: every node of every pool, even if the platform is down",
            [](Options& o, const SettingValue& v) { o.all = v.flag(); }},
    Setting{kPower, "nodes", kValue, "N", "With reserve: so many empty nodes",
            [](Options& o, const SettingValue& v) { o.reserved_nodes = v.count(1, 4096); }},
    Setting{kPower, "for", kValue, "TIME", "With reserve: how long",
            [](Options& o, const SettingValue& v) { o.reserved_for = v.seconds(); }},
    Setting{kPower, "wait", kToggle, "", "With reserve: return once the capacity is there",
            [](Options& o, const SettingValue& v) { o.wait = v.flag(); }},

    Setting{kHistory, "energy", kToggle, "", "Show hours in each state, boots and what was saved",
            [](Options& o, const SettingValue& v) { o.energy = v.flag(); }},
    Setting{kPrice, "price", kValue, "AMOUNT", "Of one kWh, in any currency",
            [](Options& o, const SettingValue& v) { o.price = v.number(0, 1e9); }},

    Setting{kSimulate, "trace", kList, "FILE",
            "A job log in the Standard Workload Format, or a folder of usage traces",
            [](Options& o, const SettingValue& v) { o.traces = v.texts; }},
    Setting{kSimulate, "nodes", kValue, "N", "For a job log, each has one processor [as the log says]",
            [](Options& o, const SettingValue& v) { o.simulated_nodes = v.count(1, 1'000'000); }},
    Setting{kSimulate, "idle-timeout", kList, "TIMES",
            "Before a node is switched off. Several give a table [30m]", store_timeouts},
    Setting{kSimulate, "mean-load", kValue, "PERCENT", "For which the nodes of a usage trace are sized [70]",
            [](Options& o, const SettingValue& v) { o.usage_model.mean_load = v.share(1); }},
    Setting{kSimulate, "trace-interval", kValue, "TIME", "Between the samples of a usage trace [5m]",
            [](Options& o, const SettingValue& v) {
              o.usage_model.sample_seconds =
                  SettingValue{v.place, {std::to_string(v.seconds())}}.number(1, 86'400);
            }},
    Setting{kSimulate, "days", kValue, "DAYS", "Repeat a usage trace for so long [once]",
            [](Options& o, const SettingValue& v) { o.usage_model.days = v.number(0.001, 3660); }},
    Setting{kSimulate, "journal-dir", kValue, "DIR",
            "Keep the journal of a usage trace's replay there, for history --state-dir",
            [](Options& o, const SettingValue& v) { o.simulated_journal = v.name(); }},
    Setting{kSimulate, "watts", kList, "BUSY,IDLE,OFF", "Of one node [190.74,95,9.75]", store_watts},
    Setting{kSimulate, "boot-time", kValue, "TIME", "Of one node [151.52s]",
            [](Options& o, const SettingValue& v) {
              o.power_model.boot_seconds =
                  SettingValue{v.place, {std::to_string(v.seconds())}}.number(1, 86'400);
            }},
};

}  // namespace

std::span<const Setting> power_settings() { return kPowerSettings; }

}  // namespace evenkeel::cli
