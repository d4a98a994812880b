#pragma once

#include <functional>
#include <string>

#include "io/http/http.h"
#include "io/json/json.h"
#include "platform/environment.h"

/// Requests to Nomad's HTTP API. Each throws InputError, which is an Outage if the cause may pass.
namespace evenkeel::nomad {

/// The address and the credentials, from the flags and Nomad's own variables.
struct Access {
  io::Connection connection;
  io::Identity identity;
  std::string region;
  double timeout = 60;
};

class Api {
 public:
  Api(Access access, platform::Host host);

  /// Paths start after `/v1/`. This returns any reply that is no outage.
  [[nodiscard]] io::Reply send(const std::string& method, const std::string& path,
                               const std::string& body = "");
  /// Throws unless the reply is a success.
  void require(const io::Reply& reply, const std::string& path) const;

  /// Passes the object to `read`, or returns false if there is none.
  bool get(const std::string& path, const std::function<void(io::Json)>& read);
  /// Passes each element of a list to `read`.
  void list(const std::string& path, const std::function<void(io::Json)>& read);
  void post(const std::string& path, const std::string& body, const std::function<void(io::Json)>& read = {});

  [[nodiscard]] const std::string& url() const { return access_.connection.url; }

 private:
  void parse(const io::Reply& reply, const std::string& path,
             const std::function<void(io::Json)>& read) const;

  Access access_;
  platform::Host host_;
  io::HttpClient http_;
};

}  // namespace evenkeel::nomad
