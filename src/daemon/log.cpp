#include "daemon/log.h"

#include "io/os/files.h"
#include "io/os/machine.h"
#include "io/time.h"
#include "report/document.h"

namespace evenkeel::daemon {

void Log::operator()(Level level, std::string_view message, const io::JsonText::Members& fields) const {
  if (level < least) return;
  message.remove_prefix(std::min(message.size(), message.find_first_not_of(' ')));
  io::JsonText::Members all{{"time", io::utc_time(io::unix_seconds())},
                            {"level", name_of(level)},
                            {"message", report::printable(message)}};
  all.insert(all.end(), fields.begin(), fields.end());
  std::string line = json ? io::object(all).text() : "";
  for (const auto& [key, value] : all) {
    if (!json) line += (line.empty() ? "" : " ") + key + "=" + value.text();
  }
  io::write_standard_error(line + "\n");
}

}  // namespace evenkeel::daemon
