#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Host lists in the range notation that Slurm, pdsh and ClusterShell share.
namespace evenkeel {

/// Expands `n[1-3,05],m1` into its names. Throws InputError for a malformed or overlong list.
[[nodiscard]] std::vector<std::string> expand_hosts(std::string_view list);

}  // namespace evenkeel
