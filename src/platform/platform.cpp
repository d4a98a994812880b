#include "platform/platform.h"

#include "model/load_metric.h"

namespace evenkeel::platform {
namespace {

class Call final : public Operation {
 public:
  explicit Call(std::function<Progress()> call) : call_(std::move(call)) {}

  Progress poll(double /*now*/) override {
    tried_ = true;
    return call_();
  }
  Progress abandon() override { return {tried_ ? Outcome::kInterrupted : Outcome::kCancelled}; }

 private:
  std::function<Progress()> call_;
  bool tried_ = false;
};

}  // namespace

std::string Platform::objection_to_stopping(const std::string& node) {
  const Cluster cluster = observe();
  const auto id = cluster.find_node(node);
  if (!id) return "it has gone";
  const auto& closure = cluster.nodes[*id].closure;
  if (!closure || !closure->ours) return "it is no longer closed by evenkeel";
  return nodes_in_use(cluster, positions_of(cluster))[*id] ? "work has landed on it" : "";
}

std::unique_ptr<Operation> at_once(std::function<Progress()> call) {
  return std::make_unique<Call>(std::move(call));
}

}  // namespace evenkeel::platform
