#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "io/json/json.h"
#include "platforms/proxmox/records.h"

/// Each takes the `data` of one reply, and throws InputError naming the field.
namespace evenkeel::proxmox {

inline constexpr std::string_view kRemedy =
    "Correct it, or save the cluster again with: pvesh get /cluster/resources --output-format json";

[[nodiscard]] bool is_resource_row(io::Json value);
/// Adds one row of `/cluster/resources`, skipping pools and the like.
void decode(io::Json row, Records& records);

[[nodiscard]] GuestDetails decode_config(io::Json config, bool container);

/// The parts of `a,b=c`. A leading part without a key is under the empty key.
[[nodiscard]] std::map<std::string, std::string> properties(std::string_view text);

void decode_ha_status(io::Json rows, HaRecords& ha);
/// Resources first, then the groups that they name or the rules that name them.
[[nodiscard]] std::map<std::int64_t, std::string> decode_ha_resources(io::Json rows, HaRecords& ha);
void decode_ha_groups(io::Json rows, const std::map<std::int64_t, std::string>& groups, HaRecords& ha);
void decode_ha_rules(io::Json rows, HaRecords& ha);
void decode_options(io::Json options, HaRecords& ha);

/// The means of an RRD history from `since` on. `cpu` is a fraction.
struct Trend {
  std::optional<double> cpu;
  std::optional<Amount> memory;
  std::optional<Pressures> pressures;
};
[[nodiscard]] Trend decode_history(io::Json rows, std::int64_t since);

}  // namespace evenkeel::proxmox
