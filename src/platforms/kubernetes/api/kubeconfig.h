#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/http/http.h"
#include "io/os/process.h"

/// Finds a cluster and its credentials as kubectl does: in kubeconfig files, or else in the pod's service
/// account.
namespace evenkeel::kubernetes {

/// A program that prints credentials.
struct Plugin {
  enum class Input : std::uint8_t { kNever, kIfAvailable, kAlways };

  io::Program program;
  std::string api_version;
  std::string install_hint;
  Input input = Input::kIfAvailable;
  bool wants_cluster = false;
};

struct User {
  std::string token;
  std::string token_file;
  /// The login for basic authentication, as `name:password`.
  std::string basic;
  std::string certificate;
  std::string key;
  std::optional<Plugin> plugin;
  /// The whole header lines that ask to act as another user.
  std::vector<std::string> impersonation;
};

/// One cluster's address and credentials.
struct Access {
  std::string name;
  io::Connection connection;
  User user;
};

/// Where to look, taken from flags and the environment by the caller.
struct LoadingRules {
  std::string explicit_file;
  std::string context;
  /// The value of KUBECONFIG, or else the default file.
  std::string search_path;
  /// The API server's host and port as a pod sees them. Empty outside a pod.
  std::string service_host;
  std::string service_port;
  std::string account_folder = "/var/run/secrets/kubernetes.io/serviceaccount";
};

/// Finds the cluster as kubectl does, or returns nothing if there is no configuration at all. Throws
/// InputError.
[[nodiscard]] std::optional<Access> find_access(const LoadingRules& where);

}  // namespace evenkeel::kubernetes
