#pragma once

#include <optional>
#include <string>

#include "daemon/settings.h"
#include "io/http/http_server.h"

/// Who may read the page and its API, and who may act through them.
namespace evenkeel::daemon {

/// A reply whose body is `{"error": message}`.
[[nodiscard]] io::ServerResponse refusal(int status, const std::string& message);

class Access {
 public:
  /// Reads the tokens. Throws InputError if one is empty, if both are the same, or if the address is beyond
  /// loopback and nothing guards reading. A demo without a token for acting makes one up.
  Access(const Listening& listening, bool is_demo);

  /// Each returns the reply that turns the request away, or nothing.
  [[nodiscard]] std::optional<io::ServerResponse> refuse_reading(const io::ServerRequest& request) const;
  [[nodiscard]] std::optional<io::ServerResponse> refuse_acting(const io::ServerRequest& request) const;

  [[nodiscard]] bool lets_act() const { return !acting_token_.empty(); }
  /// The made-up token, which the demo's page is told. Otherwise the text is empty.
  [[nodiscard]] std::string demo_token() const { return is_made_up_ ? acting_token_ : ""; }

 private:
  std::string reading_token_;
  std::string acting_token_;
  bool is_made_up_ = false;
};

}  // namespace evenkeel::daemon
