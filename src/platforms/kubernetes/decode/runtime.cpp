#include "platforms/kubernetes/decode/runtime.h"

#include <array>
#include <utility>

namespace evenkeel::kubernetes {
namespace {

bool has_recursive_mount(io::Json containers) {
  for (const io::Json container : containers.elements()) {
    for (const io::Json mount : container["volumeMounts"].elements()) {
      if (mount["recursiveReadOnly"].text() == "Enabled") return true;
    }
  }
  return false;
}

}  // namespace

void decode_runtime_needs(io::Json pod_spec, PodShape& shape) {
  shape.runtime_class = pod_spec["runtimeClassName"].string();
  if (const io::Json host_users = pod_spec["hostUsers"]; host_users.present() && !host_users.flag())
    shape.runtime_features.push_back(RuntimeFeature::kUserNamespaces);
  if (has_recursive_mount(pod_spec["containers"]) || has_recursive_mount(pod_spec["initContainers"]))
    shape.runtime_features.push_back(RuntimeFeature::kRecursiveReadOnly);
  if (pod_spec["securityContext"]["supplementalGroupsPolicy"].text() == "Strict")
    shape.runtime_features.push_back(RuntimeFeature::kStrictGroups);
}

void decode_runtime(io::Json node_status, NodeRecord& node) {
  for (const io::Json handler : node_status["runtimeHandlers"].elements()) {
    node.runtime_handlers.insert(handler["name"].string());
    if (handler["features"]["userNamespaces"].flag())
      node.runtime_features.insert(RuntimeFeature::kUserNamespaces);
    if (handler["features"]["recursiveReadOnlyMounts"].flag())
      node.runtime_features.insert(RuntimeFeature::kRecursiveReadOnly);
  }
  if (node_status["features"]["supplementalGroupsPolicy"].flag())
    node.runtime_features.insert(RuntimeFeature::kStrictGroups);
  // Each name is this prefix, the driver, a caret and the volume's handle.
  constexpr std::string_view kPrefix = "kubernetes.io/csi/";
  for (const io::Json volume : node_status["volumesAttached"].elements()) {
    const std::string_view name = volume["name"].text();
    if (name.starts_with(kPrefix))
      ++node.attached_volumes[std::string(name.substr(0, name.find('^')).substr(kPrefix.size()))];
  }
}

std::string_view driver_replacing(std::string_view kind) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kReplaced{
      {{"awsElasticBlockStore", "ebs.csi.aws.com"},
       {"gcePersistentDisk", "pd.csi.storage.gke.io"},
       {"azureDisk", "disk.csi.azure.com"},
       {"azureFile", "file.csi.azure.com"},
       {"cinder", "cinder.csi.openstack.org"},
       {"portworxVolume", "pxd.portworx.com"},
       {"vsphereVolume", "csi.vsphere.vmware.com"}}};
  for (const auto& [old, driver] : kReplaced) {
    if (old == kind) return driver;
  }
  return {};
}

}  // namespace evenkeel::kubernetes
