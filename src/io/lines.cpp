#include "io/lines.h"

#include <fmt/core.h>

#include "base/error.h"

namespace evenkeel::io {

void read_lines(ByteSource& source, const std::function<void(std::string_view, std::size_t)>& take) {
  constexpr std::size_t kLongestLine = 1 << 20;
  for (std::size_t number = 1;; ++number) {
    std::size_t end = source.window().find('\n');
    while (end == std::string_view::npos && source.window().size() <= kLongestLine && source.extend())
      end = source.window().find('\n');
    if (source.window().empty()) return;
    std::string_view line = source.window().substr(0, end);
    if (line.size() > kLongestLine)
      throw InputError(
          fmt::format("{}:{}: this line is longer than a mebibyte. Check that it is a text file.",
                      source.name(), number));
    const std::size_t length = std::min(source.window().size(), line.size() + 1);
    if (line.ends_with('\r')) line.remove_suffix(1);
    take(line, number);
    source.consume(length);
  }
}

}  // namespace evenkeel::io
