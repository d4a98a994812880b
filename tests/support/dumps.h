#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/policy.h"
#include "platforms/kubernetes/settings.h"

/// Clusters that tests write as the text of a dump, so that they pass through the real readers.
namespace evenkeel::testing {

/// Reads text as the command line would read a file called `dump`.
[[nodiscard]] Cluster read_text(const std::string& text,
                                const std::optional<kubernetes::Descheduling>& descheduling = {});
/// The error that reading gives, or nothing.
[[nodiscard]] std::string error_from(const std::string& text);

/// A Kubernetes dump, written in YAML's flow style so that a test needs no quotes.
class Dump {
 public:
  /// 16 CPUs and 64 GiB. Each argument is the inside of a mapping.
  Dump& node(const std::string& name, const std::string& labels = "", const std::string& spec = "",
             const std::string& metadata = "");
  /// `name` is `app-N`, which gives the label `app` and the owner. Without containers in `spec` it asks for 1
  /// CPU.
  Dump& pod(const std::string& name, const std::string& node, const std::string& spec = "",
            const std::string& metadata = "", const std::string& status = "");
  Dump& object(const std::string& text);

  [[nodiscard]] Cluster read() const;

  std::vector<std::string> items;
};

/// A seeded cluster with every kind of rule, as the documents of a dump, and flags to plan it with.
struct RandomCase {
  std::vector<std::string> items;
  Policy policy;

  [[nodiscard]] Cluster read(const std::optional<kubernetes::Descheduling>& descheduling = {}) const;
};

[[nodiscard]] RandomCase random_case(std::uint64_t seed);

}  // namespace evenkeel::testing
