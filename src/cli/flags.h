#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "config/setting.h"
#include "model/new_workload.h"
#include "model/roll.h"
#include "service/drain.h"
#include "service/questions.h"

/// The options that single commands have, and their tables. Each table stores into its arguments, which must
/// outlive it.
namespace evenkeel::cli {

enum class Format : std::uint8_t { kText, kJson, kMarkdown, kHtml };

struct OutputOptions {
  Format format = Format::kText;
  /// What `--out` names.
  std::string file;
  bool detailed_exit_code = false;
  bool anonymize = false;
};

struct PowerOptions {
  bool all = false;
  /// The rest is for a reservation.
  std::int64_t nodes = 0;
  double seconds = 0;
  bool wait = false;
};

struct HistoryOptions {
  std::int64_t last = 50;
  bool energy = false;
  std::optional<double> price;
};

[[nodiscard]] config::Settings node_flags(NewWorkload& size, RollOrders& roll, service::DrainOrders& drain);
[[nodiscard]] config::Settings question_flags(service::FitSubject& fit, FleetWishes& fleet);
[[nodiscard]] config::Settings power_flags(PowerOptions& power, HistoryOptions& history);
[[nodiscard]] config::Settings output_flags(OutputOptions& output, HistoryOptions& history);

}  // namespace evenkeel::cli
