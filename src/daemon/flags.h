#pragma once

#include "config/setting.h"
#include "daemon/settings.h"

/// The flags and keys of `evenkeel run`.
namespace evenkeel::daemon {

/// The table stores into `settings`, which must outlive it.
[[nodiscard]] config::Settings flags_for(Settings& settings);

}  // namespace evenkeel::daemon
