#pragma once

#include <string>
#include <vector>

#include "platforms/kubernetes/api/client.h"

namespace evenkeel::kubernetes {

/// Has the node pull the images, by a pod that runs nothing. `most-used` stands for the ten that
/// most pods use. Says what went wrong, if anything: a node without them still works.
[[nodiscard]] std::string prepull(Client& client, const std::string& node,
                                  const std::vector<std::string>& images);

}  // namespace evenkeel::kubernetes
