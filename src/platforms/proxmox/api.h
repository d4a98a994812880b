#pragma once

#include <functional>
#include <memory>
#include <string>

#include "io/json/json.h"
#include "platforms/proxmox/transport.h"

namespace evenkeel::proxmox {

/// The API's replies as values, and its failures as errors with a remedy.
class Api {
 public:
  using Reader = std::function<void(io::Json)>;

  Api(const Settings& settings, double timeout_seconds);

  /// Hands over the reply's data, or throws as fail() does.
  void get(const std::string& path, const Parameters& parameters, const Reader& read);
  void get(const std::string& path, const Reader& read) { get(path, {}, read); }
  /// For what a node may be unable to answer: it is down, lacks the route, or has lost the guest.
  /// Gives its words, or nothing on success.
  std::string try_get(const std::string& path, const Parameters& parameters, const Reader& read);
  [[nodiscard]] io::Reply post(const std::string& path, const Parameters& parameters);
  void read(const std::string& path, const io::Reply& reply, const Reader& reader) const;

  /// Throws InputError: an Outage if it may pass.
  [[noreturn]] void fail(std::string_view doing, const io::Reply& reply) const;
  [[nodiscard]] std::string name() const { return transport_->name(); }

 private:
  std::unique_ptr<Transport> transport_;
};

/// What the server says, in its status line and its body.
[[nodiscard]] std::string words_of(const io::Reply& reply);
/// Whether a request may have gone through although no reply says so.
[[nodiscard]] bool is_lost(const io::Reply& reply);
/// Whether a refusal of a Ceph route says only that there is none.
[[nodiscard]] bool means_no_ceph(std::string_view refusal);
/// `/nodes/NODE/qemu/100` for the id `qemu/100`.
[[nodiscard]] std::string guest_path(const std::string& node, const std::string& id);
[[nodiscard]] std::string node_path(const std::string& node);

}  // namespace evenkeel::proxmox
