#pragma once

#include <string>

#include "platform/platform.h"

/// The note by which an operator, or a daemon that keeps failing, stops every daemon on a cluster from
/// acting.
namespace evenkeel::service {

/// Returns why the cluster is paused, or an empty text if it is not.
[[nodiscard]] inline std::string pause_note(platform::Platform& platform) {
  return platform.state_store().read_one("pause", "pause");
}

/// An empty note ends the pause.
inline void set_pause(platform::Platform& platform, const std::string& note) {
  platform.state_store().post("pause", {{"pause", note}});
}

}  // namespace evenkeel::service
