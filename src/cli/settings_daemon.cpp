#include <array>

#include "cli/setting.h"

namespace evenkeel::cli {
namespace {

void store_windows(Options& options, const SettingValue& given) {
  options.daemon.windows.clear();
  for (const std::string& text : given.texts)
    options.daemon.windows.push_back(SettingValue{given.place, {text}}.weekly());
}

using enum Topic;
using enum Shape;

constexpr std::array kDaemonSettings{
    Setting{kDaemon, "mode", kValue, "observe|auto", "Only plan and report, or also act [observe]",
            [](Options& o, const SettingValue& v) { o.daemon.mode = v.named<daemon::Mode>(); }},
    Setting{kDaemon, "interval", kValue, "TIME", "Between rounds [60s]",
            [](Options& o, const SettingValue& v) { o.daemon.interval = v.seconds(); }},
    Setting{kDaemon, "start-delay", kValue, "TIME", "Before the first round [0]",
            [](Options& o, const SettingValue& v) { o.daemon.start_delay = v.seconds_or_zero(); }},
    Setting{kDaemon, "once", kToggle, "", "End after one round",
            [](Options& o, const SettingValue& v) { o.daemon.once = v.flag(); }},
    Setting{kDamping, "smoothing", kValue, "WEIGHT", "Of each new reading in the moving average [0.05]",
            [](Options& o, const SettingValue& v) { o.daemon.damping.smoothing = v.number(0.001, 1); }},
    Setting{kDamping, "gap", kValue, "POINTS", "Start balancing this far above --threshold [5]",
            [](Options& o, const SettingValue& v) { o.daemon.damping.gap = v.share(0); }},
    Setting{kDamping, "patience", kValue, "TIME", "For which an imbalance must last [5m]",
            [](Options& o, const SettingValue& v) { o.daemon.damping.patience = v.seconds_or_zero(); }},
    Setting{
        kDamping, "moves-per-hour", kValue, "N", "At most, apart from those for a drain [60]",
        [](Options& o, const SettingValue& v) { o.daemon.damping.moves_per_hour = v.count(0, 1'000'000); }},
    Setting{kDaemon, "act-window", kList, "WHEN", "Act only then, as in \"daily 22:00-06:00\". Repeatable",
            store_windows},
    Setting{kDaemon, "only-on-ha-master", kToggle, "", "Act only while this node is Proxmox VE's HA master",
            [](Options& o, const SettingValue& v) { o.daemon.only_on_ha_master = v.flag(); }},

    Setting{kDaemon, "listen", kValue, "HOST:PORT",
            "For the page, its API, health and metrics [127.0.0.1:9742]",
            [](Options& o, const SettingValue& v) { o.daemon.listening.address = v.name(); }},
    Setting{kDaemon, "listen-token-file", kValue, "FILE",
            "Guards the page and its API. Required beyond loopback",
            [](Options& o, const SettingValue& v) { o.daemon.listening.token_file = v.name(); }},
    Setting{kDaemon, "tls-cert", kValue, "FILE", "Serve HTTPS with this certificate",
            [](Options& o, const SettingValue& v) { o.daemon.listening.certificate_file = v.name(); }},
    Setting{kDaemon, "tls-key", kValue, "FILE", "And this key",
            [](Options& o, const SettingValue& v) { o.daemon.listening.key_file = v.name(); }},
    Setting{kDaemon, "gate-webhook", kValue, "HOST:PORT",
            "Serve the steering gate there, for deploy/steering-webhook.yaml",
            [](Options& o, const SettingValue& v) { o.daemon.gate_webhook = v.name(); }},
    Setting{kDaemon, "slack-url-file", kValue, "FILE", "Holds the address of a Slack webhook for notices",
            [](Options& o, const SettingValue& v) { o.daemon.slack_url_file = v.name(); }},
    Setting{kSecret, "slack-url", kValue, "SECRET", "The address itself",
            [](Options& o, const SettingValue& v) { o.daemon.slack_url = v.text(); }},
    Setting{kDaemon, "webhook-url-file", kValue, "FILE", "Holds an address that gets each run as JSON",
            [](Options& o, const SettingValue& v) { o.daemon.webhook_url_file = v.name(); }},
    Setting{kSecret, "webhook-url", kValue, "SECRET", "The address itself",
            [](Options& o, const SettingValue& v) { o.daemon.webhook_url = v.text(); }},
    Setting{kDaemon, "log-level", kValue, "debug|info|warning|error", "The least that is logged [info]",
            [](Options& o, const SettingValue& v) { o.daemon.log_level = v.named<daemon::Level>(); }},
    Setting{kDaemon, "log-format", kValue, "logfmt|json", "Of each line [logfmt]",
            [](Options& o, const SettingValue& v) {
              o.daemon.logs_json = v.choice(spelt("logfmt", "json")) == 1;
            }},
};

}  // namespace

std::span<const Setting> daemon_settings() { return kDaemonSettings; }

}  // namespace evenkeel::cli
