#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {

std::string closure_purpose(io::Json node) {
  const io::Json metadata = node["metadata"];
  const io::Json purpose = metadata["annotations"][kClosedMark];
  if (!purpose.present() || !node["spec"]["unschedulable"].flag()) return {};
  // Our annotation stays when someone uncordons the node by hand. If they cordon it again, we still manage
  // the annotation but no longer `spec.unschedulable`, which shows that the cordon is theirs.
  for (const io::Json manager : metadata["managedFields"].elements()) {
    const io::Json fields = manager["fieldsV1"];
    if (fields["f:metadata"]["f:annotations"]["f:" + std::string(kClosedMark)].present() &&
        manager["manager"].text() == kOurName && !fields["f:spec"]["f:unschedulable"].present()) {
      return {};
    }
  }
  return purpose.string();
}

}  // namespace evenkeel::kubernetes
