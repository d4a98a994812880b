#include "platform/platform.h"

namespace evenkeel::platform {

History history_of(Platform& platform) {
  Mover* mover = platform.mover();
  return mover == nullptr ? History{} : mover->history();
}

std::string prepare_moves(Platform& platform, const Cluster& cluster, const Plan& plan) {
  Mover* mover = platform.mover();
  return mover == nullptr ? "" : mover->prepare(cluster, plan);
}

std::optional<Cluster> with_details(Platform& platform, const std::vector<Step>& steps) {
  LazyDetails* details = platform.details();
  return details == nullptr ? std::nullopt : details->fetch_details(steps);
}

}  // namespace evenkeel::platform
