#pragma once

#include <string_view>

/// The names in KubeVirt's API that several files need. A virtual machine runs in a launcher pod, which its
/// VirtualMachineInstance owns. A migration starts a second launcher, and the first one ends when it is done.
namespace evenkeel::kubernetes::kubevirt {

inline constexpr std::string_view kGroup = "kubevirt.io";
inline constexpr std::string_view kApi = "/apis/kubevirt.io/v1";
inline constexpr std::string_view kMachineKind = "VirtualMachineInstance";
inline constexpr std::string_view kMigrationKind = "VirtualMachineInstanceMigration";
inline constexpr std::string_view kMachines = "virtualmachineinstances";
inline constexpr std::string_view kMigrations = "virtualmachineinstancemigrations";

/// The field of a migration that narrows its choice of nodes. It came with KubeVirt 1.6.
inline constexpr std::string_view kAimField = "addedNodeSelector";
/// The node label by which evenkeel names a target in that field.
inline constexpr std::string_view kAimLabel = "kubernetes.io/hostname";

/// A launcher that a migration started has the migration's UID under this label.
inline constexpr std::string_view kMigrationLabel = "kubevirt.io/migrationJobUID";

}  // namespace evenkeel::kubernetes::kubevirt
