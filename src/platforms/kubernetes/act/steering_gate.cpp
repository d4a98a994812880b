#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "io/json/json_writer.h"
#include "platforms/kubernetes/act/steering.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {
namespace {

std::string path_in(const std::string& name_space) {
  return fmt::format("/api/v1/namespaces/{}/configmaps/{}", name_space, kSteeringName);
}

void remove_map(Client& client, const std::string& name_space) {
  const io::Reply reply = client.send({"DELETE", path_in(name_space)});
  if (reply.status != io::http::kNotFound) client.require("disarm the gate in " + name_space, reply);
}

/// The admission policy gates each new pod whose owner is named in its namespace's ConfigMap. A gated
/// pod is nominated for the target, where the scheduler looks first, and let go.
class Gate final : public Steering {
 public:
  explicit Gate(Client& client) : client_(&client) {}

  bool arm(const Pod& old, const std::string& /*target*/, double now) override {
    Armed armed = armed_[old.name_space];
    if (const auto known = armed.find(old.uid); known != armed.end()) {
      return now - known->second.since >= kCacheLagSeconds;
    }
    armed.emplace(old.uid, LeavingPod{old, now});
    store(old.name_space, std::move(armed));
    return false;
  }

  bool guide(const Pod& replacement, const std::string& target) override {
    if (!replacement.gated) return true;
    // Kubernetes asks others not to overwrite a nomination.
    if (!replacement.nominated) nominate(*client_, replacement, target);
    lift_gate(*client_, replacement);
    return true;
  }

  void disarm(const Pod& old) override {
    Armed armed = armed_[old.name_space];
    if (armed.erase(old.uid) > 0) store(old.name_space, std::move(armed));
  }

 private:
  struct LeavingPod {
    Pod pod;
    double since = 0;
  };
  using Armed = std::map<std::string, LeavingPod>;

  void store(const std::string& name_space, Armed armed) {
    if (armed.empty()) {
      remove_map(*client_, name_space);
    } else {
      client_->require("arm the gate in " + name_space,
                       client_->patch(path_in(name_space), Patch::kApply, config_map(armed)));
    }
    armed_[name_space] = std::move(armed);
  }

  static io::OrderedJson config_map(const Armed& armed) {
    std::map<std::string, std::string> owners;
    io::OrderedJson pods = io::OrderedJson::array();
    for (const auto& [uid, leaving] : armed) {
      owners.emplace(leaving.pod.owner.key, leaving.pod.owner.name);
      pods.push_back({{"apiVersion", "v1"}, {"kind", "Pod"}, {"name", leaving.pod.name}, {"uid", uid}});
    }
    // Owned by the leaving pods, the map goes with them even if we are killed. That is too soon for
    // an owner that starts the replacement only once the old pod has gone.
    const auto overlaps = [](const auto& entry) { return entry.second.pod.owner.kind == "ReplicaSet"; };
    if (!std::ranges::all_of(armed, overlaps)) pods.clear();
    return {{"apiVersion", "v1"},
            {"kind", "ConfigMap"},
            {"metadata", {{"name", kSteeringName}, {"ownerReferences", pods}}},
            {"data", owners}};
  }

  Client* client_;
  /// By namespace.
  std::map<std::string, Armed> armed_;
};

}  // namespace

std::unique_ptr<Steering> gate_steering(Client& client) { return std::make_unique<Gate>(client); }

void disarm_gates(Client& client, std::vector<std::string>& removed) {
  std::vector<std::string> spaces;
  client.list("ConfigMap", fmt::format("/api/v1/configmaps?fieldSelector=metadata.name%3D{}", kSteeringName),
              [&](io::Json map) { spaces.push_back(map["metadata"]["namespace"].string()); });
  for (const std::string& name_space : spaces) remove_map(client, name_space);
  if (!spaces.empty()) removed.push_back("disarmed the gate in " + some_of(spaces));
}

void lift_gates(Client& client, std::vector<std::string>& removed) {
  std::vector<std::string> lifted;
  for (const Pod& pod : list_pods(client, "", "fieldSelector=spec.nodeName%3D")) {
    if (!pod.gated) continue;
    lift_gate(client, pod);
    lifted.push_back(pod.key());
  }
  if (!lifted.empty()) removed.push_back("lifted the gate from " + some_of(lifted));
}

}  // namespace evenkeel::kubernetes
