#pragma once

#include <string>

#include "model/history.h"
#include "platforms/kubernetes/client.h"

/// Recent moves, in a ConfigMap so that they outlast the pod of a CronJob.
namespace evenkeel::kubernetes {

[[nodiscard]] History read_history(Client& client, const std::string& name_space);
/// Keeps only the latest moves, so that the ConfigMap stays small.
void write_history(Client& client, const std::string& name_space, const History& history);

}  // namespace evenkeel::kubernetes
