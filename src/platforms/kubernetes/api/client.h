#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "io/http/http.h"
#include "io/json/json.h"
#include "io/json/json_writer_fwd.h"
#include "platform/environment.h"
#include "platforms/kubernetes/api/credentials.h"

/// The one way to the Kubernetes API server. It turns refusals into errors that name a remedy, and tells an
/// outage from a lasting fault.
namespace evenkeel::kubernetes {

enum class Patch : std::uint8_t { kMerge, kStrategic, kApply };

/// Renews refused credentials and waits out throttling. Each thread needs a Client of its own.
class Client {
 public:
  /// Long waits are shown through `host`, which must be safe to call from the thread that uses the client.
  Client(const Access& access, double timeout_seconds, platform::Host host = {})
      : host_(std::move(host)),
        name_(access.name),
        url_(access.connection.url),
        http_(access.connection, timeout_seconds),
        credentials_(access) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Repeats the request while its failure may pass, up to a limit, and returns the last reply. Once the
  /// program is asked to end, it no longer waits for a server that is slow or throttles.
  [[nodiscard]] io::Reply get(const std::string& path);
  /// Makes one attempt, since only the caller knows whether a change may be repeated.
  [[nodiscard]] io::Reply send(const io::Request& request);
  /// Makes one attempt, with evenkeel as the field manager.
  [[nodiscard]] io::Reply patch(const std::string& path, Patch kind, const io::OrderedJson& body);

  /// Reads one object, which is valid until the next call, and absent if there is none. Throws as fail()
  /// does.
  [[nodiscard]] io::Json fetch(const std::string& path);
  /// Hands over each item of a list, page by page, and gives the list's version. `path` may end in a query.
  /// A listing that expires before its end throws, or with `may_expire` returns nothing.
  std::optional<std::string> list(std::string_view kind, std::string_view path,
                                  const std::function<void(io::Json)>& take, bool may_expire = false);

  /// Throws InputError that says what `reply` means and what to do about it: an Outage if it may pass.
  [[noreturn]] void fail(std::string_view doing, const io::Reply& reply) const;
  /// Calls fail() unless the reply is a success.
  void require(std::string_view doing, const io::Reply& reply) const {
    if (!reply.ok()) fail(doing, reply);
  }

 private:
  [[nodiscard]] bool is_interrupted() const;
  /// Returns false if the program is asked to end meanwhile.
  [[nodiscard]] bool wait_out_throttling(std::int64_t seconds) const;

  platform::Host host_;
  std::string name_;
  std::string url_;
  io::HttpClient http_;
  Credentials credentials_;
  io::JsonParser parser_;
  std::int64_t last_unreachable_ = 0;
};

/// What the server says in a refusal, or empty.
[[nodiscard]] std::string message_in(const io::Reply& reply);

}  // namespace evenkeel::kubernetes
