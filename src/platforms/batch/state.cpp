#include "platforms/batch/state.h"

#include <fmt/core.h>

namespace evenkeel::batch {
namespace {

constexpr std::string_view kOurTag = "evenkeel";

}  // namespace

std::string reason_for(std::string_view purpose) { return fmt::format("{}: {}", kOurTag, purpose); }

std::string workload_name(const PendingJob& job) { return "job/" + job.id; }

std::string_view BatchNode::purpose() const {
  if (!drain || drain->is_automatic) return {};
  const std::string_view tag = std::string_view(drain->reason).substr(0, drain->reason.find(':'));
  if (tag.substr(0, tag.find_last_not_of(' ') + 1) != kOurTag) return {};
  return drain->reason.find(kForMaintenance) == std::string::npos ? kForSpare : kForMaintenance;
}

}  // namespace evenkeel::batch
