#include "io/chatter.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "io/decoding.h"
#include "io/documents.h"

namespace evenkeel::io {
namespace {

/// Enough of a line to tell what it is, and to quote it.
constexpr std::size_t kGlimpse = 200;
constexpr std::string_view kBlank = " \t\r";

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

/// As in `W0105 08:00:00.000000`.
bool is_log_line(std::string_view text) {
  return text.size() > 8 && starts_with_any(text, {"I", "W", "E"}) &&
         text.find_first_not_of("0123456789", 1) == 5 && text[5] == ' ' && text[8] == ':';
}

bool is_warning(std::string_view text) {
  return is_log_line(text) ||
         starts_with_any(text, {"Warning:", "WARNING:", "warning:", "To learn more, ", "Flag --",
                                "No resources found", "Unable to use a TTY", "Cluster info dumped to",
                                "perl: warning:", "\tLANG", "\tLC_", "    are supported and installed"});
}

bool is_failure(std::string_view text) {
  return starts_with_any(
      text, {"Error from server", "error: ", "Unable to connect", "The connection to the server"});
}

bool is_table(std::string_view text) {
  return starts_with_any(text, {"NAME ", "NAME\t", "NAMESPACE ", "NAMESPACE\t", "Name:  ", "┌"});
}

void skip_line(ByteSource& source) {
  while (source.window().find('\n') == std::string_view::npos) {
    source.consume(source.window().size());
    if (!source.extend()) return;
  }
  source.consume(source.window().find('\n') + 1);
}

}  // namespace

std::optional<char> skip_chatter(ByteSource& source, std::size_t& line) {
  for (bool in_logs = false;;) {
    if (source.peek(kByteOrderMark.size()) == kByteOrderMark) source.consume(kByteOrderMark.size());
    const std::string_view glimpse = source.peek(kGlimpse);
    if (glimpse.empty()) {
      if (!in_logs) return std::nullopt;
      throw NotData(fmt::format("{}:{}: it is cut off inside a container's log.", source.name(), line));
    }
    const std::string_view text = glimpse.substr(0, glimpse.find('\n'));
    const std::size_t first = text.find_first_not_of(kBlank);
    if (first == std::string_view::npos && text.size() == kGlimpse) {
      source.consume(kGlimpse);
      continue;
    }
    if (in_logs || text.starts_with("==== START logs for ")) {
      // A log that does not end its last line has the mark behind it.
      std::size_t length = text.size();
      while (length == source.window().size() || source.window()[length] != '\n') {
        length = std::min(source.window().find('\n'), source.window().size());
        if (length == source.window().size() && !source.extend()) break;
      }
      in_logs = source.window().substr(0, length).find("==== END logs for ") == std::string_view::npos;
    } else if (is_failure(text)) {
      throw NotData(fmt::format("{}:{}: the command that saved it failed, with \"{}\".", source.name(), line,
                                text.substr(0, text.find('\r'))));
    } else if (is_table(text)) {
      throw NotData(fmt::format("{}:{}: this is a table for people, not JSON or YAML.", source.name(), line));
    } else if (first != std::string_view::npos && !is_warning(text)) {
      return text[first];
    }
    skip_line(source);
    ++line;
  }
}

}  // namespace evenkeel::io
