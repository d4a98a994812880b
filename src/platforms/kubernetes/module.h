#pragma once

#include <memory>

#include "platform/module.h"

/// Kubernetes as the rest of the program sees it: the default source, found as kubectl finds it, or its
/// dumps.
namespace evenkeel::kubernetes {

[[nodiscard]] std::unique_ptr<platform::PlatformModule> make_module();

}  // namespace evenkeel::kubernetes
