#pragma once

#include <string>

/// Makes a certificate for a server of ours whose client is then told to trust exactly that one.
namespace evenkeel::io {

/// A certificate and its private key, both as PEM text.
struct Certificate {
  std::string certificate;
  std::string key;
};

/// Makes a new key and a certificate for this host name or IP address. Throws InputError.
[[nodiscard]] Certificate self_signed(const std::string& host);

}  // namespace evenkeel::io
