#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "platform/platform.h"

/// The note by which an operator, or a daemon that keeps failing, stops every daemon on a cluster from
/// acting. Times are in Unix seconds.
namespace evenkeel::service {

/// Returns why the cluster is paused, or an empty text if it is not.
[[nodiscard]] std::string pause_note(platform::Platform& platform);

/// Pauses until resume(). If the platform does not answer and its store can do without it, the pause is
/// stored all the same, and the platform's error is returned. Otherwise the result is empty.
std::string pause(platform::Platform& platform, const std::string& note);
/// Pauses on the daemon's behalf, unless the cluster is paused already. With `until`, the pause ends then.
void pause_itself(platform::Platform& platform, const std::string& note, std::optional<std::int64_t> until);
/// Ends a pause whose time has run out.
void expire_pause(platform::Platform& platform, std::int64_t now);
/// Ends any pause, and lets the daemon try the workloads that it had set aside.
void resume(platform::Platform& platform, std::int64_t now);

}  // namespace evenkeel::service
