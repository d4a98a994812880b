#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// What `roll`, which maintains one node after another, is told to do and has to report.
namespace evenkeel {

/// What `roll` does to each node. Times are in seconds.
struct RollOrders {
  /// In each word of these two, `{node}` stands for the node's name.
  std::vector<std::string> command;
  std::vector<std::string> check;
  /// An empty list stands for all the nodes that the policy selects.
  std::vector<std::string> nodes;
  bool reboot = false;
  /// An unfinished roll is forgotten rather than continued.
  bool restart = false;
  double healthy_for = 60;
  /// The timeout applies to any one wait, and to the command.
  double timeout = 3600;
  /// The node that hosts evenkeel.
  std::string own_node;
};

struct RollReport {
  std::string cluster;
  std::vector<std::string> done;
  /// These nodes were not up when the roll reached them.
  std::vector<std::string> skipped;
  std::int64_t moves = 0;
  /// Why the roll ended early, or nothing if every node was done.
  std::string shortfall;
};

}  // namespace evenkeel
