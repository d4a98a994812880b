#include "daemon/log.h"

#include <algorithm>
#include <string>

#include "io/json/json_writer.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "io/time.h"
#include "report/document.h"

namespace evenkeel::daemon {

void Log::operator()(Level level, std::string_view message, const Fields& fields) const {
  if (level < least) return;
  message.remove_prefix(std::min(message.size(), message.find_first_not_of(' ')));
  io::OrderedJson all{{"time", io::utc_time(io::unix_seconds())},
                      {"level", name_of(level)},
                      {"message", report::printable(message)}};
  for (const auto& [key, value] : fields)
    all[std::string(key)] = std::visit([](auto own) { return io::OrderedJson(own); }, value);
  std::string line = json ? io::compact(all) : "";
  for (const auto& [key, value] : all.items()) {
    if (!json) line += (line.empty() ? "" : " ") + key + "=" + io::compact(value);
  }
  io::write_standard_error(line + "\n");
}

}  // namespace evenkeel::daemon
