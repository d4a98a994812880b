#pragma once

#include <string_view>
#include <vector>

#include "config/suggestion.h"
#include "model/cluster.h"
#include "platforms/kubernetes/api/client.h"

/// What `init` says about a Kubernetes cluster in particular.
namespace evenkeel::kubernetes {

/// The labels by which clouds and installers name their node pools.
[[nodiscard]] std::vector<std::string_view> node_pool_labels();

/// `client` is null for a dump.
[[nodiscard]] std::vector<config::Suggestion> suggestions_for(const Cluster& cluster, Client* client);

}  // namespace evenkeel::kubernetes
