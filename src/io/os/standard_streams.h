#pragma once

/// Prepares the standard streams of a program that a daemon may have started.
namespace evenkeel::io {

/// Opens /dev/null in place of any that is closed, as all three are when Slurm starts a program. Otherwise
/// the next file would take that number. Call it before any file is opened.
void open_closed_standard_streams();

}  // namespace evenkeel::io
