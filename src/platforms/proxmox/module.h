#pragma once

#include <memory>

#include "platform/module.h"

/// Proxmox VE as the rest of the program sees it: a cluster that `--proxmox` names, or a dump from pvesh.
namespace evenkeel::proxmox {

[[nodiscard]] std::unique_ptr<platform::PlatformModule> make_module();

}  // namespace evenkeel::proxmox
