#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/yaml/yaml_tree.h"
#include "platforms/kubernetes/descheduler/plugin_config.h"

namespace evenkeel::cli {

/// From the configuration's key `descheduling`. Throws InputError or PolicyError with the place.
[[nodiscard]] std::optional<kubernetes::Descheduling> read_descheduling(const io::Yaml& map);
[[nodiscard]] std::vector<std::string> descheduling_keys();

/// Throws PolicyError if the policy relies on a filter that evenkeel does not have.
void require_known_filters(const std::optional<kubernetes::Descheduling>& policy);

}  // namespace evenkeel::cli
