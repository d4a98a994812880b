#include "daemon/flags.h"

namespace evenkeel::daemon {
namespace {

void store_windows(Settings& settings, const config::SettingValue& given) {
  settings.windows.clear();
  for (const config::SettingValue& window : given.each()) settings.windows.push_back(window.weekly());
}

}  // namespace

config::Settings flags_for(Settings& settings) {
  using config::SettingValue;
  using enum config::Topic;
  using enum config::Shape;
  return {
      {kDaemon, "mode", kValue, "observe|approve|auto",
       "Only plan and report, act on the plans that someone approves, or act [observe]",
       [&](const SettingValue& v) {
         settings.mode = v.named<Mode>();
         settings.has_mode = true;
       }},
      {kDaemon, "interval", kValue, "TIME", "Between rounds [60s]",
       [&](const SettingValue& v) { settings.interval = v.seconds(); }},
      {kDaemon, "start-delay", kValue, "TIME", "Before the first round [0]",
       [&](const SettingValue& v) { settings.start_delay = v.seconds_or_zero(); }},
      {kDaemon, "once", kToggle, "", "End after one round",
       [&](const SettingValue& v) { settings.once = v.flag(); }},
      {kDamping, "smoothing", kValue, "WEIGHT", "Of each new reading in the moving average [0.05]",
       [&](const SettingValue& v) { settings.damping.smoothing = v.number(0.001, 1); }},
      {kDamping, "gap", kValue, "POINTS", "Start balancing this far above --threshold [5]",
       [&](const SettingValue& v) { settings.damping.gap = v.share(0); }},
      {kDamping, "patience", kValue, "TIME", "For which an imbalance must last [5m]",
       [&](const SettingValue& v) { settings.damping.patience = v.seconds_or_zero(); }},
      {kDamping, "moves-per-hour", kValue, "N", "At most, apart from those for a drain [60]",
       [&](const SettingValue& v) { settings.damping.moves_per_hour = v.count(0, 1'000'000); }},
      {kDaemon,
       "act-window",
       kList,
       "WHEN",
       "Act only then, as in \"daily 22:00-06:00\". Repeatable",
       [&](const SettingValue& v) { store_windows(settings, v); },
       {.absence = "any time"}},
      {kDaemon, "listen", kValue, "HOST:PORT", "For the page, its API, health and metrics [127.0.0.1:9742]",
       [&](const SettingValue& v) { settings.listening.address = v.name(); }},
      {kDaemon, "listen-token-file", kValue, "FILE", "Guards the page and its API. Required beyond loopback",
       [&](const SettingValue& v) { settings.listening.token_file = v.name(); }},
      {kDaemon, "approve-token-file", kValue, "FILE",
       "Holds the token with which the page and its API may approve, reject and pause",
       [&](const SettingValue& v) { settings.listening.approve_token_file = v.name(); }},
      {kDaemon, "tls-cert", kValue, "FILE", "Serve HTTPS with this certificate",
       [&](const SettingValue& v) { settings.listening.certificate_file = v.name(); }},
      {kDaemon, "tls-key", kValue, "FILE", "And this key",
       [&](const SettingValue& v) { settings.listening.key_file = v.name(); }},
      {kDaemon, "slack-url-file", kValue, "FILE", "Holds the address of a Slack webhook for notices",
       [&](const SettingValue& v) { settings.slack_url_file = v.name(); }},
      {kSecret, "slack-url", kValue, "SECRET", "The address itself",
       [&](const SettingValue& v) { settings.slack_url = v.text(); }},
      {kDaemon, "webhook-url-file", kValue, "FILE", "Holds an address that gets each run as JSON",
       [&](const SettingValue& v) { settings.webhook_url_file = v.name(); }},
      {kSecret, "webhook-url", kValue, "SECRET", "The address itself",
       [&](const SettingValue& v) { settings.webhook_url = v.text(); }},
      {kDaemon, "log-level", kValue, "debug|info|warning|error", "The least that is logged [info]",
       [&](const SettingValue& v) { settings.log_level = v.named<Level>(); }},
      {kDaemon, "log-format", kValue, "logfmt|json", "Of each line [logfmt]",
       [&](const SettingValue& v) { settings.logs_json = v.choice(spelt("logfmt", "json")) == 1; }},
  };
}

}  // namespace evenkeel::daemon
