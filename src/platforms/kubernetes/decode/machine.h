#pragma once

#include <string_view>

#include "io/json/json.h"
#include "platforms/kubernetes/decode/records.h"

/// Decodes KubeVirt's objects, and tells its pods from others.
namespace evenkeel::kubernetes {

[[nodiscard]] MachinePart machine_part_of(const Owner& owner, const Labels& labels);
[[nodiscard]] MachineRecord decode_machine(io::Json machine);
/// Whether a migration in this phase has ended, well or badly.
[[nodiscard]] bool is_final_phase(std::string_view phase);

}  // namespace evenkeel::kubernetes
