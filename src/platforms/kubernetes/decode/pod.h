#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "io/json/json.h"
#include "platforms/kubernetes/decode/records.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {

inline constexpr std::int32_t kSystemCritical = 2'000'000'000;

/// The parts of a pod, looked up once.
struct PodJson {
  io::Json metadata;
  io::Json spec;
  io::Json status;
};

[[nodiscard]] std::string_view namespace_of(io::Json metadata);

[[nodiscard]] Owner decode_owner(io::Json metadata);

/// `now`, in Unix seconds, decides whether a timed do-not-disrupt mark still holds.
[[nodiscard]] PodShape decode_pod(const PodJson& pod, std::int64_t now);

[[nodiscard]] PodLife decode_life(const PodJson& pod, const PodShape& shape);

/// What the scheduler books for the pod, its slot included.
[[nodiscard]] Amounts decode_requests(const PodJson& pod);

/// The do-not-move annotation that holds on the pod, if any.
[[nodiscard]] std::optional<Protection> decode_marks(const PodJson& pod, std::int64_t now);

}  // namespace evenkeel::kubernetes
