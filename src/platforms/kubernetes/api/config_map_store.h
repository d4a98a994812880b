#pragma once

#include <string>

#include "platforms/kubernetes/api/client.h"
#include "state/state_store.h"

/// The state store on Kubernetes. Its notes are in a ConfigMap, so they outlast a pod and reach every copy of
/// the daemon.
namespace evenkeel::kubernetes {

/// Each topic is one key, which holds JSON. A write that meets another's starts again from the new version.
class ConfigMapStore final : public state::StateStore {
 public:
  ConfigMapStore(Client& client, const std::string& name_space);

  [[nodiscard]] state::Notes read(std::string_view topic) override { return fetch(topic).notes; }
  void post(std::string_view topic, const state::Notes& changes) override;

 private:
  struct Fetched {
    std::string version;
    state::Notes notes;
  };

  [[nodiscard]] Fetched fetch(std::string_view topic);

  Client* client_;
  std::string path_;
};

}  // namespace evenkeel::kubernetes
