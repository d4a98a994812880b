#pragma once

#include "formats/json_writing.h"
#include "io/json/json.h"
#include "model/cluster.h"

/// A batch job's request as a snapshot holds it.
namespace evenkeel::formats {

[[nodiscard]] OrderedJson job_request_json(const JobRequest& job);
/// It may refer only to resources and filters that the cluster has. Throws InputError.
[[nodiscard]] JobRequest read_job_request(io::Json json, const Cluster& cluster);

}  // namespace evenkeel::formats
