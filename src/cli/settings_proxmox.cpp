#include <algorithm>
#include <array>

#include "base/text.h"
#include "cli/setting.h"

namespace evenkeel::cli {
namespace {

proxmox::Heat read_heat(const SettingValue& given) {
  const std::vector<SettingValue> levels = given.each_word();
  if (levels.size() != 3) given.fail("give three percentages: FULL,SOME,PEAK");
  return {levels[0].number(0, 100), levels[1].number(0, 100), levels[2].number(0, 100)};
}

using enum Topic;
using enum Shape;

constexpr std::array kProxmoxSettings{
    Setting{kLive, "proxmox", kList, "HOSTS",
            "A live Proxmox VE cluster: addresses to try in turn, or local on a node",
            [](Options& o, const SettingValue& v) { o.proxmox.hosts = v.words(); }},
    Setting{kProxmox, "proxmox-token-file", kValue, "FILE",
            "Holds USER@REALM!NAME=SECRET [$EVENKEEL_PROXMOX_TOKEN]",
            [](Options& o, const SettingValue& v) { o.proxmox.token_file = v.text(); }},
    Setting{kSecret, "proxmox-token", kValue, "SECRET", "The token itself",
            [](Options& o, const SettingValue& v) { o.proxmox.token = v.text(); }},
    Setting{kProxmox, "proxmox-user", kValue, "USER@REALM", "Log in with a password instead",
            [](Options& o, const SettingValue& v) {
              o.proxmox.user = v.text();
              o.proxmox.token = o.proxmox.token_file = "";
            }},
    Setting{kProxmox, "proxmox-password-file", kValue, "FILE",
            "Holds the password [$EVENKEEL_PROXMOX_PASSWORD]",
            [](Options& o, const SettingValue& v) { o.proxmox.password_file = v.text(); }},
    Setting{kSecret, "proxmox-password", kValue, "SECRET", "The password itself",
            [](Options& o, const SettingValue& v) { o.proxmox.password = v.text(); }},
    Setting{kProxmox, "proxmox-ca", kValue, "FILE", "Trust this authority [the system's]",
            [](Options& o, const SettingValue& v) { o.proxmox.authority_file = v.text(); }},
    Setting{kProxmox, "proxmox-fingerprint", kList, "SHA256", "Trust only these certificates. Repeatable",
            [](Options& o, const SettingValue& v) { o.proxmox.fingerprints = v.fingerprints(); }},
    Setting{kProxmox, "proxmox-insecure", kToggle, "", "Do not verify the certificate",
            [](Options& o, const SettingValue& v) { o.proxmox.insecure = v.flag(); }},
    Setting{kProxmox, "proxmox-connect-timeout", kValue, "TIME", "Then try the next host [5s]",
            [](Options& o, const SettingValue& v) { o.proxmox.connect_timeout = v.seconds(); }},
    Setting{kProxmox, "proxmox-attempts", kValue, "N", "For each host [2]",
            [](Options& o, const SettingValue& v) {
              o.proxmox.attempts = std::max<std::int64_t>(1, v.count(0, 100));
            }},
    Setting{kProxmox, "proxmox-retry-wait", kValue, "TIME", "Between those attempts [1s]",
            [](Options& o, const SettingValue& v) { o.proxmox.retry_wait = v.seconds_or_zero(); }},
    Setting{kProxmox, "hot-node", kList, "FULL,SOME,PEAK",
            "A node's pressure counts only from these percentages",
            [](Options& o, const SettingValue& v) { o.proxmox.hot_node = read_heat(v); }},
    Setting{kProxmox, "hot-guest", kList, "FULL,SOME,PEAK", "And a guest's likewise",
            [](Options& o, const SettingValue& v) { o.proxmox.hot_guest = read_heat(v); }},
    Setting{kActing, "bandwidth", kValue, "SIZE",
            "Each second, for each migration, such as 200Mi [the cluster's limit]",
            [](Options& o, const SettingValue& v) { o.proxmox.bandwidth = v.bytes(); }},
    Setting{kActing, "drop-connections", kToggle, "", "Do not take a VM's firewall state along",
            [](Options& o, const SettingValue& v) { o.proxmox.drop_connections = v.flag(); }},
};

}  // namespace

std::span<const Setting> proxmox_settings() { return kProxmoxSettings; }

}  // namespace evenkeel::cli
