#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "io/http/http.h"
#include "model/readings.h"

namespace evenkeel::usage {

inline constexpr std::array<std::string_view, 4> kQueryNames{"node-cpu", "node-memory", "pod-cpu",
                                                             "pod-memory"};

struct PrometheusSettings {
  std::string url;
  std::string token_file;
  double window_seconds = 3600;
  double percentile = 90;
  /// In the order of kQueryNames, in cores and bytes. An empty one means the ready-made query.
  std::array<std::string, 4> queries;
};

/// A percentile of each node's and pod's use over a window.
class Prometheus final : public UsageSource {
 public:
  Prometheus(PrometheusSettings settings, double timeout_seconds);

  [[nodiscard]] Readings read() override;
  /// One query's present value for each node.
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
