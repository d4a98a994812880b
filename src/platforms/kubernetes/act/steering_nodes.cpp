#include <algorithm>
#include <optional>
#include <set>

#include "base/text.h"
#include "platforms/kubernetes/act/nodes.h"
#include "platforms/kubernetes/act/steering.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {
namespace {

void unmark(NodeMarks& node) {
  node.drop_taint(kSteeringMark);
  if (node.closed_for == kForSteering || node.closed_for.empty()) node.open();
}

/// Marks every node but the target, so it serves one target at a time.
class MarkOthers final : public Steering {
 public:
  MarkOthers(Client& client, Steer method) : client_(&client), method_(method) {}

  bool arm(const Pod& old, const std::string& target, double now) override {
    if (!users_.empty() && target != target_) return false;
    idle_ticks_ = 0;
    if (target != target_) aim(target);
    users_.insert(old.uid);
    // Marking takes a while, so the lag is counted from the poll after it.
    if (std::exchange(just_aimed_, false)) {
      aimed_at_.reset();
      aimed_in_ = now;
    } else if (!aimed_at_ && now > aimed_in_) {
      aimed_at_ = now;
    }
    return aimed_at_ && now - *aimed_at_ >= kCacheLagSeconds;
  }

  bool guide(const Pod& replacement, const std::string& /*target*/) override {
    return !replacement.node.empty() || !replacement.unschedulable.empty();
  }

  void disarm(const Pod& old) override { users_.erase(old.uid); }

  void tick() override {
    // The next move gets a round in which to take the marks over, which spares most of the requests.
    if (users_.empty() && ++idle_ticks_ >= 2) rest();
  }

  void rest() override {
    if (!marked_) return;
    target_.clear();
    std::vector<std::string> unreported;
    unmark_nodes(*client_, unreported);
    marked_ = false;
  }

 private:
  void aim(const std::string& target) {
    target_.clear();
    marked_ = true;
    std::vector<NodeMarks> nodes = list_nodes(*client_);
    // The target comes first, so that some node is always open.
    std::ranges::stable_partition(nodes, [&](const NodeMarks& node) { return node.name == target; });
    for (const NodeMarks& listed : nodes) {
      change_node(*client_, listed,
                  [&](NodeMarks& node) { node.name == target ? unmark(node) : mark(node); });
    }
    target_ = target;
    just_aimed_ = true;
  }

  void mark(NodeMarks& node) const {
    if (method_ == Steer::kCordon) {
      node.close(kForSteering);
    } else if (!node.has_taint(kSteeringMark)) {
      node.taints.push_back({{std::string(kSteeringMark), "", "PreferNoSchedule"}});
    }
  }

  Client* client_;
  Steer method_;
  std::string target_;
  /// The UIDs of the pods that are leaving for the target.
  std::set<std::string> users_;
  bool marked_ = false;
  bool just_aimed_ = false;
  double aimed_in_ = 0;
  std::optional<double> aimed_at_;
  int idle_ticks_ = 0;
};

}  // namespace

std::unique_ptr<Steering> node_steering(Client& client, Steer method) {
  return std::make_unique<MarkOthers>(client, method);
}

void unmark_nodes(Client& client, std::vector<std::string>& removed) {
  std::vector<std::string> changed;
  for (const NodeMarks& node : list_nodes(client)) {
    if (change_node(client, node, unmark)) changed.push_back(node.name);
  }
  if (!changed.empty()) removed.push_back("removed our passing marks from " + some_of(changed));
}

}  // namespace evenkeel::kubernetes
