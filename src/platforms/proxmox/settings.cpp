#include "platforms/proxmox/settings.h"

#include <algorithm>

namespace evenkeel::proxmox {
namespace {

using config::SettingValue;

Heat read_heat(const SettingValue& given) {
  const std::vector<SettingValue> levels = given.each_word();
  if (levels.size() != 3) given.fail("give three percentages: FULL,SOME,PEAK");
  return {levels[0].number(0, 100), levels[1].number(0, 100), levels[2].number(0, 100)};
}

std::vector<std::pair<std::string, std::string>> read_storage_map(const SettingValue& given) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const SettingValue& pair : given.each_word()) {
    // Proxmox VE's own tools write a colon.
    const std::vector<std::string> names = pair.words("=:");
    if (names.size() != 2 || names[0] == names[1])
      pair.fail("give two storages as FROM=TO, such as local-lvm=local-zfs");
    pairs.emplace_back(names[0], names[1]);
  }
  return pairs;
}

}  // namespace

config::Settings flags_for(Settings& settings) {
  using enum config::Topic;
  using enum config::Shape;
  return {
      {kDaemon,
       "only-on-ha-master",
       kToggle,
       "",
       "Act only while this node is Proxmox VE's HA master",
       [&](const SettingValue& v) { settings.only_on_ha_master = v.flag(); },
       {.essential = true, .listed_before = "listen"}},
      {kLive,
       "proxmox",
       kList,
       "HOSTS",
       "A live Proxmox VE cluster: addresses to try in turn, or local on a node",
       [&](const SettingValue& v) { settings.hosts = v.words(); },
       {.source = "proxmox", .absence = "the default cluster", .listed_before = "keep-closed"}},
      {kAccess, "proxmox-token-file", kValue, "FILE",
       "Holds USER@REALM!NAME=SECRET [$EVENKEEL_PROXMOX_TOKEN]",
       [&](const SettingValue& v) { settings.token_file = v.text(); }},
      {kSecret, "proxmox-token", kValue, "SECRET", "The token itself",
       [&](const SettingValue& v) { settings.token = v.text(); }},
      {kAccess, "proxmox-user", kValue, "USER@REALM", "Log in with a password instead",
       [&](const SettingValue& v) {
         settings.user = v.text();
         settings.token = settings.token_file = "";
       }},
      {kAccess, "proxmox-password-file", kValue, "FILE", "Holds the password [$EVENKEEL_PROXMOX_PASSWORD]",
       [&](const SettingValue& v) { settings.password_file = v.text(); }},
      {kSecret, "proxmox-password", kValue, "SECRET", "The password itself",
       [&](const SettingValue& v) { settings.password = v.text(); }},
      {kAccess, "proxmox-ca", kValue, "FILE", "Trust this authority [the system's]",
       [&](const SettingValue& v) { settings.authority_file = v.text(); }},
      {kAccess,
       "proxmox-fingerprint",
       kList,
       "SHA256",
       "Trust only these certificates. Repeatable",
       [&](const SettingValue& v) { settings.fingerprints = v.fingerprints(); },
       {.absence = "any certificate that an authority has signed"}},
      {kAccess, "proxmox-insecure", kToggle, "", "Do not verify the certificate",
       [&](const SettingValue& v) { settings.insecure = v.flag(); }},
      {kAccess, "proxmox-connect-timeout", kValue, "TIME", "Then try the next host [5s]",
       [&](const SettingValue& v) { settings.connect_timeout = v.seconds(); }},
      {kAccess, "proxmox-attempts", kValue, "N", "For each host [2]",
       [&](const SettingValue& v) { settings.attempts = std::max<std::int64_t>(1, v.count(0, 100)); }},
      {kAccess, "proxmox-retry-wait", kValue, "TIME", "Between those attempts [1s]",
       [&](const SettingValue& v) { settings.retry_wait = v.seconds_or_zero(); }},
      {kAccess, "proxmox-ha-manager", kList, "COMMAND",
       "For HA maintenance, as in \"ssh root@pve1 ha-manager\" [ha-manager, with --proxmox local]",
       [&](const SettingValue& v) { settings.ha_manager = v.command(); }},
      {kAccess, "proxmox-cluster-dir", kValue, "DIR",
       "On a node, what holds the shared notes and lock [/etc/pve]",
       [&](const SettingValue& v) { settings.cluster_folder = v.name(); }},
      {kAccess,
       "hot-node",
       kList,
       "FULL,SOME,PEAK",
       "A node's pressure counts only from these percentages",
       [&](const SettingValue& v) { settings.hot_node = read_heat(v); },
       {.for_dumps = true}},
      {kAccess,
       "hot-guest",
       kList,
       "FULL,SOME,PEAK",
       "And a guest's likewise",
       [&](const SettingValue& v) { settings.hot_guest = read_heat(v); },
       {.for_dumps = true}},
      {kAccess, "storage-map", kList, "FROM=TO",
       "A local disk on FROM may go to TO, on a node that lacks FROM",
       [&](const SettingValue& v) { settings.storage.map = read_storage_map(v); }},
      {kAccess, "storage-margin", kValue, "PERCENT", "No disk is copied into the last part of a storage [10]",
       [&](const SettingValue& v) { settings.storage.margin = v.share(0); }},
      {kDoctor,
       "record",
       kValue,
       "FILE",
       "Save every reply of Proxmox VE, without names or secrets",
       [&](const SettingValue& v) { settings.recording_file = v.name(); },
       {.essential = true}},
      {kActing, "bandwidth", kValue, "SIZE",
       "Each second, for each migration, such as 200Mi [the cluster's limit]",
       [&](const SettingValue& v) { settings.bandwidth = v.bytes(); }},
      {kActing, "drop-connections", kToggle, "", "Do not take a VM's firewall state along",
       [&](const SettingValue& v) { settings.drop_connections = v.flag(); }},
  };
}

}  // namespace evenkeel::proxmox
