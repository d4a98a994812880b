#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/json.h"
#include "model/cluster.h"

/// The rows of `/cluster/resources`, cut down to what decides placement.
namespace evenkeel::proxmox {

struct Use {
  double cores = 0;
  Amount memory = 0;

  bool operator==(const Use&) const = default;
};

struct NodeRecord {
  std::string status;
  std::string ha_state;
  Amount millicores = 0;
  Amount memory = 0;
  std::optional<Use> use;

  bool operator==(const NodeRecord&) const = default;
};

struct GuestRecord {
  std::string name;
  std::string node;
  std::string status;
  std::string ha_state;
  std::string lock;
  /// In lower case, sorted.
  std::vector<std::string> tags;
  Amount millicores = 0;
  Amount memory = 0;
  Amount disk = 0;
  std::optional<Use> use;
  bool container = false;
  bool is_template = false;

  bool operator==(const GuestRecord&) const = default;
};

struct Records {
  std::map<std::string, NodeRecord> nodes;
  /// By the API's id, since names are not unique.
  std::map<std::string, GuestRecord> guests;
};

inline constexpr std::string_view kRemedy =
    "Correct it, or save the cluster again with: pvesh get /cluster/resources --output-format json";

[[nodiscard]] bool is_resource_row(io::Json value);
/// Adds one row, skipping storage, pools and the like. Throws InputError naming the row and the field.
void decode(io::Json row, Records& records);

/// The model of a cluster. A pure function of the records.
[[nodiscard]] Cluster lower(const Records& records);

}  // namespace evenkeel::proxmox
