#pragma once

#include <string>

namespace evenkeel::io {

/// Both are PEM.
struct Certificate {
  std::string certificate;
  std::string key;
};

/// For a server of this name or IP address, with a new key. Throws InputError.
[[nodiscard]] Certificate self_signed(const std::string& host);

}  // namespace evenkeel::io
