#pragma once

#include <stdexcept>

namespace evenkeel::io {

/// Input that cannot be used, or a file that cannot be read or written. The message names the place
/// and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace evenkeel::io
