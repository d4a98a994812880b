#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "platform/platform.h"
#include "platforms/proxmox/api.h"
#include "platforms/proxmox/decode.h"
#include "platforms/proxmox/lower.h"
#include "platforms/proxmox/quorum.h"

namespace evenkeel::proxmox {

/// The rows of `/cluster/resources` alone.
[[nodiscard]] Records read_resources(Api& api);
[[nodiscard]] int major_in(std::string_view version);

/// Reads a live cluster with few calls: what concerns all guests at once, and the rest on demand.
class Inventory {
 public:
  struct Setup {
    Interest interest;
    /// How far back history counts, and how long figures take to show a move, in seconds.
    double window = 3600;
    double lag = 0;
    bool needs_pools = false;
    platform::Host host;
  };

  Inventory(Api& api, Setup setup) : api_(&api), setup_(std::move(setup)) {}

  /// Throws InputError, also if a missing privilege would hide something.
  void refresh();
  /// Fetches the details of these guests, and of the nodes as far as the guests need. Whether any was new.
  bool examine(const std::vector<std::string>& guests);
  /// Also has the next plan know it.
  [[nodiscard]] int major_version(const std::string& node);

  [[nodiscard]] Records& records() { return records_; }
  [[nodiscard]] const Interest& interest() const { return setup_.interest; }

 private:
  void check_privileges();
  void await_figures();
  void read_rules();
  void read_what_keeps_nodes_on(const Membership& membership);
  void read_node_histories();
  void read_guest_pressures(const std::string& node);
  void smooth(std::vector<std::string> guests);
  void examine_nodes(bool processors, bool bridges);

  Api* api_;
  Setup setup_;
  Records records_;
  int version_ = 0;
  std::vector<std::string> notes_;
  std::int64_t details_since_ = 0;
  /// History from before the last migration describes another placement.
  std::int64_t history_since_ = 0;
  /// The guests whose history has been read.
  std::map<std::string, Trend> smoothed_;
};

}  // namespace evenkeel::proxmox
