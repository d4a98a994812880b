#include "platforms/kubernetes/decode/machine.h"

#include <fmt/core.h>

#include "platforms/kubernetes/kubevirt.h"

namespace evenkeel::kubernetes {
namespace {

std::string obstacle_to_migration(io::Json machine) {
  const io::Json status = machine["status"];
  if (status["phase"].text() != "Running" || machine["metadata"]["deletionTimestamp"].present())
    return "virtual machine that is starting or stopping";
  const io::Json last = status["migrationState"];
  if (last["startTimestamp"].present() && !last["endTimestamp"].present())
    return "virtual machine that is migrating";
  if (!status["evacuationNodeName"].text().empty()) return "virtual machine that KubeVirt is evacuating";
  for (const io::Json condition : status["conditions"].elements()) {
    if (condition["type"].text() != "LiveMigratable") continue;
    if (condition["status"].text() == "True") return {};
    // The condition's message is left out, since it names claims and devices.
    if (const std::string_view reason = condition["reason"].text(); !reason.empty())
      return fmt::format("virtual machine that cannot migrate ({})", reason);
  }
  return "virtual machine that is not known to be migratable";
}

}  // namespace

MachinePart machine_part_of(const Owner& owner, const Labels& labels) {
  if (owner.kind == kubevirt::kMachineKind) return MachinePart::kLauncher;
  const std::string* part = owner.kind == "Pod" ? find_label(labels, kubevirt::kGroup) : nullptr;
  return part != nullptr && *part == "hotplug-disk" ? MachinePart::kAttachment : MachinePart::kNone;
}

MachineRecord decode_machine(io::Json machine) {
  const io::Json spec = machine["spec"];
  return {.uid = machine["metadata"]["uid"].string(),
          .node = machine["status"]["nodeName"].string(),
          .processor = spec["domain"]["cpu"]["model"].string(),
          .obstacle = obstacle_to_migration(machine),
          .is_pinned = spec["nodeSelector"][kubevirt::kAimLabel].present()};
}

bool is_final_phase(std::string_view phase) { return phase == "Succeeded" || phase == "Failed"; }

}  // namespace evenkeel::kubernetes
