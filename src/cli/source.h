#pragma once

#include <vector>

#include "cli/options.h"
#include "io/byte_source.h"
#include "model/cluster.h"

namespace evenkeel::cli {

/// Merges dumps of one platform, or reads one snapshot. With `whole`, a dump must cover both nodes
/// and workloads. Throws InputError.
[[nodiscard]] Cluster read_cluster(std::vector<io::ByteSource> sources, bool whole,
                                   const Options& options = {});

/// The cluster that the command line names.
[[nodiscard]] Cluster observe(const Options& options, bool whole = true);

}  // namespace evenkeel::cli
