#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/options.h"
#include "io/byte_source.h"

namespace evenkeel::cli {

using Opener = std::function<io::ByteSource(const std::string& path)>;

/// Merges dumps of one platform, or reads one snapshot. A folder stands for the dumps in it. With
/// `whole`, they must cover both nodes and workloads. Throws InputError.
[[nodiscard]] Cluster read_dumps(const std::vector<std::string>& paths, bool whole, const Options& options,
                                 const Opener& open = io::ByteSource::open);

}  // namespace evenkeel::cli
