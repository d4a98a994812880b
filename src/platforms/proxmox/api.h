#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/json/json.h"
#include "platforms/proxmox/transport.h"

/// The client of the Proxmox VE API. It hides whether calls go over HTTPS or through pvesh.
namespace evenkeel::proxmox {

/// One read and what came back.
struct Exchange {
  std::string path;
  Parameters parameters;
  io::Reply reply;
};

/// Turns the API's replies into JSON values, and its failures into errors with a remedy.
class Api {
 public:
  using Reader = std::function<void(io::Json)>;

  Api(const Settings& settings, double timeout_seconds);

  /// Passes the reply's data to `read`. After a server error or a reply that `read` rejects, it tries again,
  /// through another host if there is one, so `read` must bear being called again. Then it throws as fail()
  /// does.
  void get(const std::string& path, const Parameters& parameters, const Reader& read);
  void get(const std::string& path, const Reader& read) { get(path, {}, read); }
  /// Works like get(), for calls that concern one node or guest, which may be down, gone, hidden or odd.
  /// Returns why the call failed, or an empty text on success. It throws only if no host answers or the login
  /// is refused.
  std::string try_get(const std::string& path, const Parameters& parameters, const Reader& read);
  /// Goes on to another host that has quorum. Returns false, and stays, if there is none.
  bool seek_quorum() { return change_host(false); }
  /// Sends a POST and returns the reply, whatever its status. is_lost() tells whether it may have taken
  /// effect unseen.
  [[nodiscard]] io::Reply post(const std::string& path, const Parameters& parameters);
  /// Passes the data of a successful reply to `reader`. An InputError from that gets the server and `path`
  /// added.
  void read(const std::string& path, const io::Reply& reply, const Reader& reader) const;

  /// Throws Outage if there was no reply or a server error, which may pass, and InputError otherwise.
  [[noreturn]] void fail(std::string_view doing, const io::Reply& reply) const;
  [[nodiscard]] std::string name() const { return transport_->name(); }

  /// Keeps every read from now on, until end_recording() returns them. Logins are not among them.
  void start_recording() { recording_.emplace(); }
  [[nodiscard]] std::vector<Exchange> end_recording() {
    return std::exchange(recording_, std::nullopt).value_or(std::vector<Exchange>{});
  }

 private:
  /// A reply that `reader` rejects keeps its status, and has the reason in `failure`.
  [[nodiscard]] io::Reply read_once(const std::string& path, const Parameters& parameters,
                                    const Reader& reader);
  [[nodiscard]] io::Reply read_again_if(bool (*may_pass)(const io::Reply&), double pause,
                                        const std::string& path, const Parameters& parameters,
                                        const Reader& reader);
  /// With `any_will_do`, a host that answers without quorum is taken if no other has it.
  bool change_host(bool any_will_do);

  std::unique_ptr<Transport> transport_;
  double retry_wait_;
  std::optional<std::vector<Exchange>> recording_;
};

/// Returns the message in a reply's status line and body, or why no reply came.
[[nodiscard]] std::string words_of(const io::Reply& reply);
/// Returns whether a request may have gone through although no reply says so.
[[nodiscard]] bool is_lost(const io::Reply& reply);
/// Returns whether the error from a Ceph route says only that Ceph is not set up.
[[nodiscard]] bool means_no_ceph(std::string_view refusal);
/// Returns whether an error from try_get() says that this version has no such route.
[[nodiscard]] bool means_no_route(std::string_view refusal);
/// Returns whether an error from try_get() says only that the call did not get through to its node.
[[nodiscard]] bool means_no_answer(std::string_view refusal);
/// Returns `/nodes/NODE/qemu/100` for the id `qemu/100`.
[[nodiscard]] std::string guest_path(const std::string& node, const std::string& id);
[[nodiscard]] std::string node_path(const std::string& node);

}  // namespace evenkeel::proxmox
