#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/value.h"

/// A Setting is one flag, which is also a key of the configuration file. Tables of them are the only
/// description of the command line: help, the schema, the manual and the completions are made from them. Each
/// part of the program supplies the table for its own options.
namespace evenkeel::config {

/// A command takes the settings of some topics.
enum class Topic : std::uint8_t {
  kConfig,
  /// A secret is only a key, never a flag, since other users can read a command line.
  kSecret,
  kDump,
  kLive,
  /// How one platform is reached. These settings are listed under that platform's name.
  kAccess,
  kHouse,
  kSize,
  kPlace,
  kDrain,
  kScenario,
  kFit,
  kFleet,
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
  kFailure,
  kSearch,
  kActing,
  kApproval,
  kPlainOutput,
  kReportOutput,
  kPlanFile,
  kSnapshotFile,
  kHistory,
  kDoctor,
};

enum class Shape : std::uint8_t { kToggle, kValue, kList };

/// Something that not every platform can do.
enum class Feature : std::uint8_t {
  /// Running work can go to another node.
  kMoves,
  /// A replacement can start before the workload that it replaces stops.
  kSurge,
  kMeasuredUsage,
  /// Usage can be taken from a window of the past.
  kUsageHistory,
  /// The platform's rules can be applied to a workload that does not exist yet.
  kPlacing,
  kReboot,
  /// Workloads can be read from the files that would create them.
  kManifests,
};

/// Which clusters a setting is for, and how it is treated beyond storing its value.
struct Traits {
  /// If set, the setting is only for the platforms that have this feature.
  std::optional<Feature> needs;
  /// If set, only this value needs the feature.
  std::string_view needing_value;
  /// On a cluster that it is not for, the setting is an error. Other settings get a warning.
  bool essential = false;
  /// A platform's own setting also applies to dumps of that platform.
  bool for_dumps = false;
  /// If set, the setting names a cluster. Settings that name one together share this word.
  std::string_view source;
  /// If set, what the setting's absence means, which an empty value must not be taken for: "every node".
  std::string_view absence;
  /// If set, the setting is listed before the one of this name. The following rows of a platform's table go
  /// with it.
  std::string_view listed_before;
};

struct Setting {
  Topic topic{};
  /// The name without dashes, and any one-letter form after a comma.
  std::string_view names;
  Shape shape{};
  /// What it takes: a word such as `FILE`, or the choices with bars between.
  std::string_view takes;
  std::string_view help;
  /// Parses the value into the options that the table was made for. Throws PolicyError for a bad value.
  std::function<void(const SettingValue&)> store;
  Traits traits;
  /// The platform whose module supplied it. Empty for a setting that all platforms share.
  std::string_view platform;

  [[nodiscard]] std::string name() const { return std::string(names.substr(0, names.find(','))); }
  /// The flags with their dashes, the short one first.
  [[nodiscard]] std::vector<std::string> spellings() const;
  /// The title under which `--help` and the manual list it.
  [[nodiscard]] std::string_view heading() const;
  [[nodiscard]] bool takes_a_path() const { return takes == "FILE" || takes == "DIR"; }
};

using Settings = std::vector<Setting>;

/// The choices in `a|b|c`. Any other text has none, and a word in capitals is none either.
[[nodiscard]] std::vector<std::string> choices_in(std::string_view takes);

/// The tables joined in order, except that rows with Traits::listed_before go where that says.
[[nodiscard]] Settings joined(const std::vector<Settings>& tables);

}  // namespace evenkeel::config
