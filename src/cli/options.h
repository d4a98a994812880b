#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/policy.h"
#include "usage/prometheus.h"

namespace evenkeel::cli {

enum class Output : std::uint8_t { kText, kJson, kMarkdown, kHtml };

/// A command line, parsed.
struct Options {
  std::vector<std::string> files;
  bool demo = false;
  std::string kubeconfig;
  std::string context;
  double request_timeout = 60;
  std::int64_t samples = 3;
  double sample_interval = 15;
  usage::PrometheusSettings prometheus;
  Policy policy;

  /// Zero means the cores available.
  std::size_t threads = 0;
  std::optional<double> time_limit;

  Output output = Output::kText;
  std::string out;
  /// The command's own argument: a name, or a plan file.
  std::string subject;
  bool detailed_exit_code = false;
  bool anonymize = false;
};

/// Each returns the process's exit code, or throws an error that is meant for the user.
int run_demo(const Options& options);
int run_status(const Options& options);
int run_plan(const Options& options);
int run_explain(const Options& options);
int run_check(const Options& options);
int run_snapshot(const Options& options);

/// The whole program.
int run(int argc, const char* const* argv);

}  // namespace evenkeel::cli
