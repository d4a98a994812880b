#pragma once

#include <cstdint>
#include <optional>

#include "platforms/kubernetes/api/kubeconfig.h"

/// Turns a kubeconfig's user into the headers and certificate of a request.
namespace evenkeel::kubernetes {

/// Keeps a user's credentials fresh: it reads a token file again, and runs a plugin when its answer expires.
class Credentials {
 public:
  explicit Credentials(Access access) : access_(std::move(access)) {}

  /// Returns credentials that are valid at `now`, in Unix seconds. Throws InputError, whose message never
  /// holds a secret.
  [[nodiscard]] const io::Identity& identity(std::int64_t now);
  /// Makes the next identity() fetch them anew, because the server has refused them.
  void discard() { fresh_until_ = std::nullopt; }

 private:
  void run_plugin(const Plugin& plugin);
  void set_token(std::string_view token);

  Access access_;
  io::Identity identity_;
  std::optional<std::int64_t> fresh_until_;
};

}  // namespace evenkeel::kubernetes
