#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "io/json/json.h"
#include "platforms/kubernetes/decode/records.h"
#include "platforms/kubernetes/marks.h"

/// Decodes a pod as the scheduler sees it: its requests, its placement rules, and what protects it from being
/// moved.
namespace evenkeel::kubernetes {

inline constexpr std::int32_t kSystemCritical = 2'000'000'000;

/// The parts of a pod, looked up once.
struct PodJson {
  io::Json metadata;
  io::Json spec;
  io::Json status;
};

/// Returns the object's namespace, or "default" if it names none.
[[nodiscard]] std::string_view namespace_of(io::Json metadata);

/// Returns the controlling owner, or else the first one. The result is empty if there is none.
[[nodiscard]] Owner decode_owner(io::Json metadata);

/// Decodes all that a pod shares with its replicas. `now`, in Unix seconds, decides whether a timed
/// do-not-disrupt annotation still holds.
[[nodiscard]] PodShape decode_pod(const PodJson& pod, std::int64_t now);

/// Returns the node on which the scheduler keeps room for a pod that is not bound yet, or an empty text.
[[nodiscard]] std::string_view nominated_node(const PodJson& pod);

/// These two give PodShape::controller and PodShape::role. The shape must have its owner and labels.
[[nodiscard]] Controller decode_controller(const PodJson& pod, const PodShape& shape);
[[nodiscard]] std::string decode_role(const PodJson& pod, const PodShape& shape);

/// Decodes what descheduler plugins ask about a pod. `shape` must outlive the result.
[[nodiscard]] PodLife decode_life(const PodJson& pod, const PodShape& shape);

/// Returns what the scheduler books for the pod, including one of the node's pod slots.
[[nodiscard]] Amounts decode_requests(const PodJson& pod);

/// Returns the protection from the pod's first do-not-move annotation that holds, if any does.
[[nodiscard]] std::optional<Protection> decode_marks(const PodJson& pod, std::int64_t now);

}  // namespace evenkeel::kubernetes
