#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace evenkeel {

/// What `roll` does to each node. Times are in seconds.
struct RollOrders {
  /// In each word of these two, `{node}` stands for the node's name.
  std::vector<std::string> command;
  std::vector<std::string> check;
  /// Empty for all that the policy selects.
  std::vector<std::string> nodes;
  bool reboot = false;
  /// Forgets an unfinished roll.
  bool restart = false;
  double healthy_for = 60;
  /// For any one wait, and for the command.
  double timeout = 3600;
  /// The node that hosts evenkeel.
  std::string own_node;
};

struct RollReport {
  std::string cluster;
  std::vector<std::string> done;
  /// They were not up when their turn came.
  std::vector<std::string> skipped;
  std::int64_t moves = 0;
  /// Empty if every node was done.
  std::string shortfall;
};

}  // namespace evenkeel
