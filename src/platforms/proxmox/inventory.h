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

/// Fills Records from a live Proxmox VE cluster. A guest's configuration costs one call each, so it is
/// fetched only when a plan needs it.
namespace evenkeel::proxmox {

/// Reads only the rows of `/cluster/resources`. Throws InputError if they list no node.
[[nodiscard]] Records read_resources(Api& api);
/// Reads what the nodes are doing, and their latest migrations.
[[nodiscard]] Activity read_activity(Api& api);
/// Returns why an empty node cannot be told from one that runs hidden guests, or an empty text. The guests in
/// `records` have been located, and do not count.
[[nodiscard]] std::string read_hidden_work(Api& api, const Records& records);
[[nodiscard]] int major_in(std::string_view version);

/// The parameters that ask a history for the means of the last hour.
[[nodiscard]] inline Parameters last_hour() { return {{"timeframe", "hour"}, {"cf", "AVERAGE"}}; }

/// Reads a live cluster with few calls: what concerns all guests at once, and the rest on demand.
class Inventory {
 public:
  struct Setup {
    Interest interest;
    /// `window` is how far back history counts, and `lag` how long the figures take to show a move. Both are
    /// in seconds.
    double window = 3600;
    double lag = 0;
    bool needs_pools = false;
    platform::Host host;
  };

  Inventory(Api& api, Setup setup) : api_(&api), setup_(std::move(setup)) {}

  /// Reads the cluster again, first waiting until its figures show the last migration. Throws InputError if a
  /// call fails, or if a missing privilege would hide something that a plan needs.
  void refresh();
  /// Fetches the details of these guests, and those of the nodes that they depend on. Returns whether any
  /// guest's details were new, so that a plan made without them is out of date.
  bool examine(const std::vector<std::string>& guests);
  /// Fetches all that any plan could ask about.
  void examine_all();
  /// Reads a guest's details afresh, and returns whether they differ from those that the plan rested on.
  [[nodiscard]] bool has_changed(const std::string& guest);
  /// Returns a node's major version, or zero if the node does not answer. It is kept in the records for the
  /// next plan.
  [[nodiscard]] int major_version(const std::string& node);

  [[nodiscard]] Records& records() { return records_; }
  [[nodiscard]] const Interest& interest() const { return setup_.interest; }

 private:
  void check_privileges();
  void await_figures(std::int64_t last_move);
  void keep_details(Records& fresh) const;
  void read_rules();
  void read_what_keeps_nodes_on(const Membership& membership);
  void read_node_histories();
  void read_guest_pressures(const std::string& node);
  /// A VM's preconditions cost a second call, so they are read only if it has snapshots or is about to move.
  [[nodiscard]] GuestDetails read_details(const std::string& id, const GuestRecord& guest,
                                          bool about_to_move);
  [[nodiscard]] bool is_silent(const std::string& node) const;
  void read_missing_sizes(const std::string& id, const std::string& node, GuestDetails& details);
  void read_mappings(const std::string& kind);
  void read_snippets(const std::string& storage);
  void read_past_migrations(const std::vector<std::string>& guests);
  void smooth(std::vector<std::string> guests);
  void examine_nodes(bool processors, bool bridges);

  Api* api_;
  Setup setup_;
  Records records_;
  int version_ = 0;
  std::vector<std::string> notes_;
  std::int64_t details_since_ = 0;
  /// Nodes' history counts from this time on. What came before the last migration describes another
  /// placement.
  std::int64_t history_since_ = 0;
  /// Holds the history of the guests for which it has been read.
  std::map<std::string, Trend> smoothed_;
  /// The nodes whose own lists of tasks have been asked for past migrations, and what those held.
  std::set<std::string> archives_read_;
  Activity archived_;
  /// By node, how many guests' configurations it has left unanswered in the present call of examine().
  std::map<std::string, int> unanswered_;
};

}  // namespace evenkeel::proxmox
