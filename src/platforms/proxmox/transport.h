#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "io/http/http.h"
#include "platforms/proxmox/settings.h"

namespace evenkeel::proxmox {

using Parameters = std::vector<std::pair<std::string, std::string>>;

/// One way to reach the API. A reply's body holds its `data`, wrapped or bare.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  /// `method` is GET or POST. A POST that may have arrived is never sent again.
  [[nodiscard]] virtual io::Reply call(const std::string& method, const std::string& path,
                                       const Parameters& parameters) = 0;
  /// Who and where, for messages.
  [[nodiscard]] virtual std::string name() const = 0;
};

/// Throws InputError if the settings give no way to log in.
[[nodiscard]] std::unique_ptr<Transport> https_transport(const Settings& settings, double timeout_seconds);
[[nodiscard]] std::unique_ptr<Transport> pvesh_transport(double timeout_seconds);

/// `https://host:8006` for `host`, and likewise for a port, a URL or an IPv6 address.
[[nodiscard]] std::string url_of_host(std::string host);

}  // namespace evenkeel::proxmox
