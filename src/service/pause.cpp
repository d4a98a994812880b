#include "service/pause.h"

#include "base/text.h"
#include "state/move_log.h"

namespace evenkeel::service {
namespace {

constexpr const char* kPause = state::kPauseTopic;
/// Holds "TIME NOTE". It ends only the pause with that very note, and so never one that an operator gave
/// later.
constexpr const char* kPauseEnd = "until";

}  // namespace

std::string pause_note(platform::Platform& platform) {
  return platform.state_store().read_one(kPause, kPause);
}

std::string pause(platform::Platform& platform, const std::string& note) {
  try {
    platform.state_store().post(kPause, {{kPause, note}});
    return {};
  } catch (const InputError& error) {
    if (!platform.state_store().post_offline(kPause, {{kPause, note}})) throw;
    return error.what();
  }
}

void pause_itself(platform::Platform& platform, const std::string& note, std::optional<std::int64_t> until) {
  if (!pause_note(platform).empty()) return;
  platform.state_store().post(
      kPause, {{kPause, note}, {kPauseEnd, until ? std::to_string(*until) + " " + note : ""}});
}

void expire_pause(platform::Platform& platform, std::int64_t now) {
  state::Notes notes = platform.state_store().read(kPause);
  const std::string_view end = notes[kPauseEnd];
  const std::size_t blank = end.find(' ');
  if (blank == std::string_view::npos || end.substr(blank + 1) != notes[kPause]) return;
  if (parse_number<std::int64_t>(end.substr(0, blank)).value_or(now) <= now)
    platform.state_store().post(kPause, {{kPause, ""}, {kPauseEnd, ""}});
}

void resume(platform::Platform& platform, std::int64_t now) {
  state::MoveLog log(platform.state_store(), now);
  log.forget_all();
  log.save();
  platform.state_store().post(kPause, {{kPause, ""}, {kPauseEnd, ""}});
}

}  // namespace evenkeel::service
