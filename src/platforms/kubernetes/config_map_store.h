#pragma once

#include <string>

#include "apply/state_store.h"
#include "platforms/kubernetes/client.h"

namespace evenkeel::kubernetes {

/// Notes in a ConfigMap, so that they outlast a pod and reach every copy. Each topic is one key, in JSON.
class ConfigMapStore final : public apply::StateStore {
 public:
  ConfigMapStore(Client& client, const std::string& name_space);

  [[nodiscard]] apply::Notes read(std::string_view topic) override { return fetch(topic).notes; }
  void post(std::string_view topic, const apply::Notes& changes) override;

 private:
  struct Fetched {
    std::string version;
    apply::Notes notes;
  };

  [[nodiscard]] Fetched fetch(std::string_view topic);

  Client* client_;
  std::string path_;
};

}  // namespace evenkeel::kubernetes
