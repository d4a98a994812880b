#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.h"
#include "cli/values.h"

namespace evenkeel::cli {

/// A command takes the settings of some topics.
enum class Topic : std::uint8_t {
  kConfig,
  /// Only in a file, never a flag.
  kSecret,
  kDump,
  kLive,
  kProxmox,
  kHouse,
  kSize,
  kPlace,
  kRoll,
  kPower,
  kSimulate,
  kPrice,
  kDaemon,
  kDamping,
  kState,
  kUsage,
  kMoving,
  kView,
  kPermissions,
  kGoal,
  kSearch,
  kActing,
  kApproval,
  kPlainOutput,
  kReportOutput,
  kPlanFile,
  kSnapshotFile,
  kHistory,
};

enum class Shape : std::uint8_t { kToggle, kValue, kList };

/// One flag, which is also a key of the configuration file. The tables of these are the only description of
/// the command line.
struct Setting {
  Topic topic;
  /// Without dashes, and with any one-letter form after a comma.
  std::string_view names;
  Shape shape;
  /// What it takes: `FILE`, or the choices with bars between.
  std::string_view takes;
  std::string_view help;
  void (*store)(Options&, const SettingValue&);

  [[nodiscard]] std::string name() const { return std::string(names.substr(0, names.find(','))); }
  /// With dashes, any short one first.
  [[nodiscard]] std::vector<std::string> spellings() const;
};

/// Those of `a|b|c`. None for any other text.
[[nodiscard]] std::vector<std::string> choices_in(std::string_view takes);

[[nodiscard]] std::span<const Setting> source_settings();
[[nodiscard]] std::span<const Setting> planning_settings();
[[nodiscard]] std::span<const Setting> acting_settings();
[[nodiscard]] std::span<const Setting> proxmox_settings();
[[nodiscard]] std::span<const Setting> house_settings();
[[nodiscard]] std::span<const Setting> command_settings();
[[nodiscard]] std::span<const Setting> power_settings();
[[nodiscard]] std::span<const Setting> daemon_settings();
[[nodiscard]] std::span<const Setting> output_settings();
[[nodiscard]] std::vector<const Setting*> all_settings();

/// The title under which `--help` lists a topic.
[[nodiscard]] std::string_view heading_of(Topic topic);

}  // namespace evenkeel::cli
