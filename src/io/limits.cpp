#include "io/limits.h"

#include <fmt/core.h>

#include "base/error.h"

namespace evenkeel::io {

void require_at_most(std::size_t count, std::size_t limit, std::string_view what) {
  if (count > limit)
    throw InputError(fmt::format("there are more {} than evenkeel's limit of {}", what, limit));
}

void refuse_long_value(const std::string& file, std::size_t line) {
  throw InputError(
      fmt::format("{}:{}: one value is longer than the limit of {} MiB. Check that this is the right file.",
                  file, line, kLargestValue / kMebibyte));
}

}  // namespace evenkeel::io
