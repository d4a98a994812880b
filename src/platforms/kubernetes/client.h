#pragma once

#include <string>

#include "io/http.h"
#include "platforms/kubernetes/credentials.h"

namespace evenkeel::kubernetes {

/// Reads from an API server, patiently: it renews refused credentials and waits out throttling.
class Client {
 public:
  Client(const Access& access, double timeout_seconds)
      : name_(access.name),
        url_(access.connection.url),
        http_(access.connection, timeout_seconds),
        credentials_(access) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The last reply, once trying again would not help.
  [[nodiscard]] io::Reply get(const std::string& path);
  /// Throws InputError that says what `reply` means and what to do about it.
  [[noreturn]] void fail(std::string_view doing, const io::Reply& reply) const;

 private:
  std::string name_;
  std::string url_;
  io::HttpClient http_;
  Credentials credentials_;
};

}  // namespace evenkeel::kubernetes
