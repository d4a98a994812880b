#pragma once

#include <stdexcept>

/// The errors that end a command with a message. Their types tell a caller whether to try again, wait or give
/// up.
namespace evenkeel {

/// Input that cannot be used, or a file that cannot be read or written. The message names the place
/// and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The platform cannot be reached for the moment. The call that threw this can be made again.
class Outage : public InputError {
 public:
  using InputError::InputError;
};

/// Another run has taken over, so this one may not even clean up.
class LockLost : public InputError {
 public:
  using InputError::InputError;
};

/// Another run is acting.
class Busy : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace evenkeel
