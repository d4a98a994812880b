#pragma once

#include "platforms/batch/state.h"
#include "platforms/slurm/records.h"

/// Says what Slurm's states, reasons, partitions, features and reservations mean in the terms that all batch
/// systems share.
namespace evenkeel::slurm {

inline constexpr batch::Naming kNaming{"Slurm", "slurm"};

[[nodiscard]] batch::BatchState state_of(Records records);

}  // namespace evenkeel::slurm
