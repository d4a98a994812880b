#pragma once

#include <optional>
#include <string_view>

#include "config/catalogue.h"
#include "platforms/kubernetes/descheduler/plugin_config.h"

/// The key `descheduling` of a configuration file, which says in evenkeel's words what a descheduler's policy
/// asks for.
namespace evenkeel::kubernetes {

inline constexpr std::string_view kDeschedulingKey = "descheduling";

/// Throws InputError or PolicyError with the place.
[[nodiscard]] Descheduling read_descheduling(const io::Yaml& map);

/// The section stores into `policy`, which must outlive it.
[[nodiscard]] config::Section descheduling_section(std::optional<Descheduling>& policy);

}  // namespace evenkeel::kubernetes
