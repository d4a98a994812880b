#pragma once

#include <string>
#include <string_view>

#include "io/json/json.h"

/// The names of the taints, labels, annotations and objects by which evenkeel recognises its own changes to a
/// cluster, and of the few of Kubernetes' own that several files need.
namespace evenkeel::kubernetes {

/// The key of our taint, and the name of our scheduling gate.
inline constexpr std::string_view kSteeringMark = "evenkeel.io/steering";
/// The name of the admission policy, its binding, and the ConfigMaps that switch it on.
inline constexpr std::string_view kSteeringName = "evenkeel-steering";
/// The name of the Lease, of the state's ConfigMap, of our scheduler, and of the manager of the fields that
/// we set.
inline constexpr std::string_view kOurName = "evenkeel";

/// An annotation that goes with each cordon of ours, and gives its purpose.
inline constexpr std::string_view kClosedMark = "evenkeel.io/closed";
inline constexpr std::string_view kForSteering = "steering";

/// A label that holds a surging pod's template hash while the pod is taken out of its ReplicaSet.
inline constexpr std::string_view kSurgeMark = "evenkeel.io/surge";

/// The label and the namespace of the pods that only pull images.
inline constexpr std::string_view kPrepullMark = "evenkeel.io/prepull";
inline constexpr std::string_view kPrepullNamespace = "evenkeel-prepull";

/// A pod's annotation that names the resource which matters most to it.
inline constexpr std::string_view kResourceMark = "evenkeel.io/resource";

inline constexpr std::string_view kEvictMark = "descheduler.alpha.kubernetes.io/evict";
inline constexpr std::string_view kTemplateHash = "pod-template-hash";
inline constexpr std::string_view kCordonTaint = "node.kubernetes.io/unschedulable";

/// Returns why evenkeel cordoned the node. The text is empty if the node is not cordoned, or if the cordon is
/// someone else's.
[[nodiscard]] std::string closure_purpose(io::Json node);

}  // namespace evenkeel::kubernetes
