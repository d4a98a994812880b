#pragma once

#include <functional>
#include <string>

#include "io/byte_source.h"
#include "service/configuration.h"

/// Reads the files that `-f` names. Their content tells which platform's reader gets them, or that they are a
/// snapshot.
namespace evenkeel::service {

using Opener = std::function<io::ByteSource(const std::string& path)>;

/// A sentence with the command that saves each platform's dump.
[[nodiscard]] std::string how_to_save(const platform::Modules& modules);
/// What any platform's tools print beside a document.
[[nodiscard]] io::Chatter chatter_of(const platform::Modules& modules);

/// Merges dumps of one platform, or reads one snapshot. A folder stands for the dumps in it. With `whole`,
/// they must cover both nodes and workloads. Warnings go to `say`. Throws InputError or PolicyError.
[[nodiscard]] Cluster read_dumps(const Configuration& configuration, const platform::Request& request,
                                 bool whole, const platform::Say& say,
                                 const Opener& open = io::ByteSource::open);

}  // namespace evenkeel::service
