#include <algorithm>

#include "model/names.h"
#include "platforms/kubernetes/decode/pod.h"

namespace evenkeel::kubernetes {
namespace {

/// `registry.example/team/name:1@sha256:…` gives `name`.
std::string_view program_in(std::string_view image) {
  image = image.substr(0, image.find('@'));
  image.remove_prefix(image.rfind('/') + 1);
  return image.substr(0, image.find(':'));
}

/// Charts put a release's or a cloud's name in front. Whatever follows the name, such as `-operator`, makes
/// it another program.
bool is_called(std::string_view name, std::string_view program) {
  return name.ends_with(program) &&
         (name.size() == program.size() || name[name.size() - program.size() - 1] == '-');
}

}  // namespace

Controller decode_controller(const PodJson& pod, const PodShape& shape) {
  std::string_view workload = shape.owner.name;
  if (shape.owner.kind == "ReplicaSet" && find_label(shape.labels, kTemplateHash) != nullptr)
    workload = workload.substr(0, workload.rfind('-'));
  const auto runs = [&](std::string_view program) {
    // An image may be known only by its digest, so the names of the container and the workload count too.
    for (const io::Json container : pod.spec["containers"].elements()) {
      if (is_called(program_in(container["image"].text()), program) ||
          is_called(container["name"].text(), program))
        return true;
    }
    return is_called(workload, program);
  };
  if (runs("cluster-autoscaler")) return Controller::kClusterAutoscaler;
  return runs("descheduler") ? Controller::kDescheduler : Controller::kNone;
}

std::string decode_role(const PodJson& pod, const PodShape& shape) {
  constexpr auto kOneTemplate =
      spelt("", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Node", "Job", "CloneSet");
  if (std::ranges::count(kOneTemplate, shape.owner.kind) > 0) return {};
  const std::string* component = find_label(shape.labels, "app.kubernetes.io/component");
  std::string role = component == nullptr ? "" : *component;
  // Only the first container counts, since a mesh or an agent may add others to some of the pods.
  for (const io::Json container : pod.spec["containers"].elements())
    return role.append("/").append(container["name"].text());
  return role;
}

}  // namespace evenkeel::kubernetes
