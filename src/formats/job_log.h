#pragma once

#include <vector>

#include "io/byte_source.h"
#include "model/replay.h"

/// Logs of batch jobs, which `simulate` replays against a power pool.
namespace evenkeel::formats {

/// Reads the Standard Workload Format, the output of sacct, or Grid Engine's accounting file. Jobs that never
/// ran are left out. Throws InputError.
[[nodiscard]] JobLog read_job_log(io::ByteSource& source);

}  // namespace evenkeel::formats
