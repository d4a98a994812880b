#pragma once

#include <vector>

#include "service/configuration.h"

/// What `doctor` checks.
namespace evenkeel::service {

/// Returns the platform's own diagnoses and, unless one is broken, a warning for each name in the
/// configuration that matches nothing.
[[nodiscard]] std::vector<Diagnosis> diagnose(const Configuration& configuration, const platform::Host& host);

[[nodiscard]] bool is_broken(const std::vector<Diagnosis>& diagnoses);

}  // namespace evenkeel::service
