#include "usage/prometheus.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "io/json/json.h"
#include "io/os/files.h"
#include "io/os/machine.h"

namespace evenkeel::usage {
namespace {

/// The ready-made queries use node-exporter for nodes, and the kubelet's cAdvisor for pods. They take the
/// maximum for each container, because one that two jobs scrape, or that has just restarted, has two series.
constexpr std::array<std::string_view, 4> kReadyMade{
    R"(sum by (instance) (rate(node_cpu_seconds_total{mode!~"idle|iowait|steal"}[5m])))"
    " * on (instance) group_left (nodename) node_uname_info",
    "(node_memory_MemTotal_bytes - node_memory_MemAvailable_bytes) * on (instance) group_left (nodename) "
    "node_uname_info",
    "sum by (namespace, pod) (max by (namespace, pod, container)"
    R"( (rate(container_cpu_usage_seconds_total{container!~"|POD"}[5m]))))",
    "sum by (namespace, pod) (max by (namespace, pod, container)"
    R"( (container_memory_working_set_bytes{container!~"|POD"})))",
};
constexpr std::int64_t kPointsPerWindow = 60;

bool is_about_pods(std::size_t query) { return kQueryNames.at(query).starts_with("pod"); }

std::string subject_of(io::Json labels, bool pod) {
  if (pod) return fmt::format("{}/{}", labels.required("namespace").text(), labels.required("pod").text());
  for (const char* key : {"node", "nodename", "instance"}) {
    if (labels[key].present()) return labels[key].string();
  }
  labels.fail("a series has no label node, nodename or instance");
}

std::map<std::string, double> values_in(const io::Reply& reply, bool pods) {
  if (reply.status == 0) throw InputError(reply.failure);
  if (!reply.body.starts_with('{'))
    throw InputError(fmt::format("HTTP {} with a reply that is not JSON", reply.status));
  io::JsonParser parser;
  const io::Json answer = parser.parse(reply.body);
  if (!reply.ok()) throw InputError(fmt::format("HTTP {}: {}", reply.status, answer["error"].text()));
  std::map<std::string, double> values;
  for (const io::Json series : answer.required("data").required("result").elements()) {
    io::Json value;
    for (const io::Json part : series["value"].elements()) value = part;
    // A value that is not a number, is infinite or is negative counts as no reading.
    if (value.text().find_first_of("-+NI") == 0 || !value.present()) continue;
    double& kept = values[subject_of(series["metric"], pods)];
    kept = std::max(kept, value.number());
  }
  return values;
}

Amount amount_from(double value) {
  return std::llround(std::min(value, static_cast<double>(kLargestAmount)));
}

}  // namespace

Prometheus::Prometheus(PrometheusSettings settings, double timeout_seconds)
    : settings_(std::move(settings)), http_({.url = settings_.url}, timeout_seconds) {
  if (settings_.token_file.empty()) return;
  identity_.headers = {"Authorization: Bearer " + io::read_token(settings_.token_file)};
}

Readings Prometheus::read() { return {readings(0, 1), readings(2, 3)}; }

std::map<std::string, double> Prometheus::by_node(const std::string& expression) {
  try {
    return values_in(http_.send({.path = "/api/v1/query?query=" + io::url_encoded(expression)}, identity_),
                     false);
  } catch (const InputError& error) {
    throw InputError(fmt::format("Prometheus, query {}: {}. Check its address and --prometheus-token-file.",
                                 expression, error.what()));
  }
}

std::map<std::string, Reading> Prometheus::readings(std::size_t cpu_query, std::size_t memory_query) {
  const Values cores = over_window(cpu_query);
  const Values bytes = over_window(memory_query);
  std::map<std::string, Reading> both;
  for (const auto& [name, cpu] : cores) {
    const auto memory = bytes.find(name);
    if (memory != bytes.end()) both[name] = {amount_from(1000 * cpu), amount_from(memory->second)};
  }
  return both;
}

Prometheus::Values Prometheus::over_window(std::size_t query) {
  const std::string& custom = settings_.queries.at(query);
  const std::string expression = custom.empty() ? std::string(kReadyMade.at(query)) : custom;
  const std::int64_t now = io::unix_seconds();
  const std::int64_t window = std::max<std::int64_t>(1, std::llround(settings_.window_seconds));
  // A node must still be reporting. A pod must have been there from the start, or it would look idle.
  const Values known = ask(query, expression, is_about_pods(query) ? now - window : now);
  Values values = ask(query,
                      fmt::format("quantile_over_time({}, ({})[{}s:{}s])", settings_.percentile / 100,
                                  expression, window, std::max<std::int64_t>(1, window / kPointsPerWindow)),
                      now);
  std::erase_if(values, [&](const auto& entry) { return !known.contains(entry.first); });
  return values;
}

Prometheus::Values Prometheus::ask(std::size_t query, const std::string& expression, std::int64_t time) {
  try {
    const std::string path = fmt::format("/api/v1/query?time={}&query={}", time, io::url_encoded(expression));
    return values_in(http_.send({.path = path}, identity_), is_about_pods(query));
  } catch (const InputError& error) {
    throw InputError(fmt::format("Prometheus, query {}: {}. Check --prometheus, its token and --query.",
                                 kQueryNames.at(query), error.what()));
  }
}

}  // namespace evenkeel::usage
