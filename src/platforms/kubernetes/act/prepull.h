#pragma once

#include <string>
#include <vector>

#include "platforms/kubernetes/api/client.h"

/// Warms a node that has just started, so that its first pods need not wait for their images.
namespace evenkeel::kubernetes {

/// Has the node pull the images, by a pod that runs nothing. `most-used` stands for the ten that
/// most pods use. Returns what went wrong, if anything, since a node without the images still works.
[[nodiscard]] std::string prepull(Client& client, const std::string& node,
                                  const std::vector<std::string>& images);

}  // namespace evenkeel::kubernetes
