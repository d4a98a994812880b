#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "io/http/http.h"
#include "model/readings.h"

/// Reads the measured use of nodes and pods from Prometheus, with ready-made queries that the user can
/// replace.
namespace evenkeel::usage {

inline constexpr std::array<std::string_view, 4> kQueryNames{"node-cpu", "node-memory", "pod-cpu",
                                                             "pod-memory"};

struct PrometheusSettings {
  std::string url;
  std::string token_file;
  double window_seconds = 3600;
  double percentile = 90;
  /// Holds the user's queries in the order of kQueryNames. They must give cores and bytes. An empty one means
  /// the ready-made query.
  std::array<std::string, 4> queries;
};

/// Gives a percentile of each node's and pod's use over a window.
class Prometheus final : public UsageSource {
 public:
  Prometheus(PrometheusSettings settings, double timeout_seconds);

  /// Leaves out nodes that no longer report, and pods younger than the window. Throws InputError naming the
  /// query that failed.
  [[nodiscard]] Readings read() override;
  /// Returns one query's present value for each node. Throws InputError if the query fails.
  [[nodiscard]] std::map<std::string, double> by_node(const std::string& expression);

 private:
  using Values = std::map<std::string, double>;

  [[nodiscard]] std::map<std::string, Reading> readings(std::size_t cpu_query, std::size_t memory_query);
  [[nodiscard]] Values over_window(std::size_t query);
  [[nodiscard]] Values ask(std::size_t query, const std::string& expression, std::int64_t time);

  PrometheusSettings settings_;
  io::HttpClient http_;
  io::Identity identity_;
};

}  // namespace evenkeel::usage
