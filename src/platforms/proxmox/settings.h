#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/setting.h"

/// The flags and keys that are for Proxmox VE alone.
namespace evenkeel::proxmox {

/// Pressure counts only where the means reach `full` and `some`, or a recent peak reaches `peak`.
struct Heat {
  double full = 0;
  double some = 0;
  double peak = 100;
};

/// Where the disks of a guest on local storage may be copied to.
struct StorageRules {
  /// Each pair names a storage, and one that takes its disks on a node that lacks it.
  std::vector<std::pair<std::string, std::string>> map;
  /// So much of a storage stays free.
  Share margin = 10 * kPoint;
};

/// How a live cluster is reached and acted on. Times are in seconds.
struct Settings {
  /// Addresses to try in turn, or `local` alone.
  std::vector<std::string> hosts;
  /// `USER@REALM!NAME=SECRET`.
  std::string token;
  std::string token_file;
  std::string user;
  std::string password;
  std::string password_file;
  std::string authority_file;
  std::vector<std::string> fingerprints;
  bool insecure = false;
  double connect_timeout = 5;
  std::int64_t attempts = 2;
  double retry_wait = 1;

  /// Bytes a second for each migration. Zero leaves it to the cluster.
  std::int64_t bandwidth = 0;
  bool drop_connections = false;
  StorageRules storage;
  /// If set, `doctor` saves every reply here.
  std::string recording_file;
  std::optional<Heat> hot_node;
  std::optional<Heat> hot_guest;
  /// The daemon acts only while its own node is the HA master, so that a copy can run on every node.
  bool only_on_ha_master = false;
  /// The command that runs ha-manager on a node, to which its arguments are added.
  std::vector<std::string> ha_manager;
  /// Where the cluster file system is mounted, if this is a node.
  std::string cluster_folder = "/etc/pve";

  [[nodiscard]] bool is_local() const { return hosts == std::vector<std::string>{"local"}; }
};

/// The table stores into `settings`, which must outlive it.
[[nodiscard]] config::Settings flags_for(Settings& settings);

}  // namespace evenkeel::proxmox
