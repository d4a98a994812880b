#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cli/options.h"
#include "service/observation.h"

namespace evenkeel::cli {

/// The cluster that the command line names, under its house rules.
class Source {
 public:
  explicit Source(const Options& options, bool whole = true);

  /// Without the house rules, which a later plan brings itself, but with the details that a plan needs.
  [[nodiscard]] static Cluster bare(const Options& options);

  /// The next two may change it, by fetching details.
  [[nodiscard]] const Cluster& cluster() const { return observer_ ? observer_->cluster() : dump_; }
  void fetch_details(const std::vector<Step>& steps);
  [[nodiscard]] Plan plan();

 private:
  const Options* options_;
  std::unique_ptr<platform::Platform> platform_;
  std::optional<service::Observer> observer_;
  Cluster dump_;
};

}  // namespace evenkeel::cli
