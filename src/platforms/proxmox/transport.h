#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "io/http/http.h"
#include "platforms/proxmox/settings.h"

/// The two ways to reach the Proxmox VE API: HTTPS from anywhere, and pvesh on a node itself.
namespace evenkeel::proxmox {

using Parameters = std::vector<std::pair<std::string, std::string>>;

/// Carries calls to the API. A reply's body holds its `data`, either wrapped in an object or bare.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  /// Makes one call. `method` is GET or POST. A call that gets no answer returns a reply with status zero,
  /// and a POST that may have arrived is never sent again. Throws InputError if the transport cannot work at
  /// all.
  [[nodiscard]] virtual io::Reply call(const std::string& method, const std::string& path,
                                       const Parameters& parameters) = 0;
  /// Names the host or the tool that takes the calls, for messages.
  [[nodiscard]] virtual std::string name() const = 0;
  /// The hosts are numbered from zero. call() goes on to the next by itself only when one gives no answer.
  [[nodiscard]] virtual std::size_t host_count() const { return 1; }
  [[nodiscard]] virtual std::size_t host() const { return 0; }
  virtual void use_host(std::size_t /*number*/) {}
};

/// Throws InputError if the settings give no way to log in.
[[nodiscard]] std::unique_ptr<Transport> https_transport(const Settings& settings, double timeout_seconds);
[[nodiscard]] std::unique_ptr<Transport> pvesh_transport(double timeout_seconds);

/// Returns `https://host:8006` for `host`, which may also have a port, or be a URL or an IPv6 address. Throws
/// InputError for plain HTTP, or for an address that holds a login.
[[nodiscard]] std::string url_of_host(std::string host);

}  // namespace evenkeel::proxmox
