#pragma once

#include <memory>
#include <string>

#include "cli/options.h"
#include "platform/platform.h"
#include "platforms/kubernetes/api/kubeconfig.h"
#include "platforms/proxmox/lower.h"

namespace evenkeel::cli {

inline constexpr std::string_view kHowToSave =
    "Save a cluster with \"kubectl get nodes,pods,pdb,pvc,pv,csinodes,namespaces -A -o json\" or \"pvesh get "
    "/cluster/resources --output-format json\".";

/// The live or simulated cluster that the options name. Null if they name a dump. Sends no request.
[[nodiscard]] std::unique_ptr<platform::Platform> find_platform(const Options& options,
                                                                const platform::Host& host);
/// For commands that a dump will not do for.
[[nodiscard]] std::unique_ptr<platform::Platform> require_platform(const Options& options,
                                                                   const platform::Host& host);

[[nodiscard]] kubernetes::Access kubernetes_access(const Options& options);
/// With the secrets from the environment.
[[nodiscard]] proxmox::Settings proxmox_access(const Options& options);
[[nodiscard]] proxmox::Interest interest_of(const Options& options);
/// The name of the node, or else of the host, on which evenkeel runs.
[[nodiscard]] std::string own_node(const Options& options);
[[nodiscard]] std::string state_folder(const Options& options);

}  // namespace evenkeel::cli
