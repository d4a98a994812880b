#include "io/time.h"
#include "platforms/kubernetes/decode/pod.h"

namespace evenkeel::kubernetes {
namespace {

ContainerLives lives_of(io::Json statuses) {
  ContainerLives lives;
  for (const io::Json container : statuses.elements()) {
    lives.restarts += container["restartCount"].int32();
    const io::Json waiting = container["state"]["waiting"];
    const io::Json terminated = container["state"]["terminated"];
    if (waiting.present()) lives.waiting.push_back(waiting["reason"].string());
    if (!terminated.present()) continue;
    lives.terminated.push_back(terminated["reason"].string());
    lives.exit_codes.push_back(terminated["exitCode"].integer());
  }
  return lives;
}

}  // namespace

PodLife decode_life(const PodJson& pod, const PodShape& shape) {
  PodLife life{.shape = &shape,
               .node = pod.spec["nodeName"].string(),
               .phase = pod.status["phase"].string(),
               .reason = pod.status["reason"].string(),
               .created = io::parse_utc_time(pod.metadata["creationTimestamp"].text()),
               .started = io::parse_utc_time(pod.status["startTime"].text()),
               .containers = lives_of(pod.status["containerStatuses"]),
               .init_containers = lives_of(pod.status["initContainerStatuses"]),
               .ephemeral_containers = lives_of(pod.status["ephemeralContainerStatuses"]),
               .priority_class = pod.spec["priorityClassName"].string(),
               .invites_eviction = pod.metadata["annotations"][kEvictMark].present(),
               .has_device_claims = !pod.spec["resourceClaims"].elements().empty()};
  for (const io::Json condition : pod.status["conditions"].elements()) {
    life.conditions.push_back({condition["type"].string(), condition["status"].string(),
                               condition["reason"].string(),
                               io::parse_utc_time(condition["lastTransitionTime"].text())});
  }
  for (const io::Json owner : pod.metadata["ownerReferences"].elements())
    life.owner_kinds.push_back(owner["kind"].string());
  for (const io::Json container : pod.spec["containers"].elements())
    life.images.insert(container["image"].string());
  for (const io::Json volume : pod.spec["volumes"].elements()) {
    life.has_local_storage =
        life.has_local_storage || volume["hostPath"].present() || volume["emptyDir"].present();
    if (const io::Json claim = volume["persistentVolumeClaim"]; claim.present())
      life.claims.push_back(claim["claimName"].string());
  }
  return life;
}

}  // namespace evenkeel::kubernetes
