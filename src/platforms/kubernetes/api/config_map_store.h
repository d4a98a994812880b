#pragma once

#include <string>

#include "platforms/kubernetes/api/client.h"
#include "state/state_store.h"

namespace evenkeel::kubernetes {

/// Notes in a ConfigMap, so that they outlast a pod and reach every copy. Each topic is one key, in JSON.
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
