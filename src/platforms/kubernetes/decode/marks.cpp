#include "io/time.h"
#include "platforms/kubernetes/decode/pod.h"

namespace evenkeel::kubernetes {
namespace {

bool karpenter_mark_holds(std::string_view value, io::Json status, std::int64_t now) {
  if (value == "true") return true;
  const auto duration = io::parse_duration(value);
  if (!duration || *duration <= 0) return false;
  const auto started = io::parse_utc_time(status["startTime"].text());
  return !started || static_cast<double>(now - *started) < *duration;
}

bool says_stay(io::Json annotation, const PodJson& pod, std::int64_t now) {
  const std::string_view key = annotation.key();
  // This annotation's only value is `never`, so any other is taken for a misspelling of that.
  if (key == "evenkeel.io/move") return true;
  if (key == "karpenter.sh/do-not-disrupt") return karpenter_mark_holds(annotation.text(), pod.status, now);
  if (key == "karpenter.sh/do-not-evict") return annotation.text() == "true";
  if (key == "cluster-autoscaler.kubernetes.io/safe-to-evict")
    return annotation.text() == "false" || annotation.text() == "on-completion";
  if (key == "scheduling.koordinator.sh/eviction-cost") return annotation.text() == "2147483647";
  if (key != "descheduler.alpha.kubernetes.io/prefer-no-eviction") return false;
  // As in the descheduler, its `evict` annotation wins over this one.
  return !pod.metadata["annotations"][kEvictMark].present();
}

}  // namespace

std::optional<Protection> decode_marks(const PodJson& pod, std::int64_t now) {
  for (const io::Json annotation : pod.metadata["annotations"].members()) {
    if (says_stay(annotation, pod, now)) {
      return Protection{ProtectionKind::kNever, "annotated " + std::string(annotation.key())};
    }
  }
  return std::nullopt;
}

}  // namespace evenkeel::kubernetes
