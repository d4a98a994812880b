#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "io/http/http.h"

struct MHD_Daemon;

/// A small HTTP server on libmicrohttpd, for the daemon's page and for admission webhooks.
namespace evenkeel::io {

struct ServerRequest {
  bool is_post = false;
  std::string path;
  std::map<std::string, std::string> query;
  /// The names are in lower case.
  std::map<std::string, std::string> headers;
  /// The client's address, without its port.
  std::string peer;
  std::string body;

  /// Each returns an empty text for one that is absent.
  [[nodiscard]] std::string header(const std::string& name) const;
  [[nodiscard]] std::string parameter(const std::string& name) const;
};

struct ServerResponse {
  int status = http::kOk;
  std::string content_type;
  std::string body;
  /// If set, the header WWW-Authenticate.
  std::string challenge;
};

/// Answers GET, HEAD and POST, on a thread for each connection. It limits headers, bodies and idle
/// connections, and compresses long replies for clients that accept that.
class HttpServer {
 public:
  /// Several threads may run it at once. An exception becomes a reply with status 500.
  using Handler = std::function<ServerResponse(const ServerRequest&)>;

  struct Setup {
    /// The flag that gave the address, for messages.
    std::string flag;
    /// `HOST:PORT`, where port 0 is any free one.
    std::string address;
    /// Both are PEM text, or both are empty for plain HTTP.
    std::string certificate;
    std::string key;
    /// Only a POST may have a body.
    std::size_t largest_body = 0;
  };

  /// Starts to serve. Throws InputError if it cannot listen at the address.
  HttpServer(Setup setup, Handler handler);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  /// Where it listens, with the port that it was given.
  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  struct Callbacks;

  Setup setup_;
  Handler handler_;
  std::string url_;
  MHD_Daemon* daemon_ = nullptr;
};

/// Both take an address of the form `HOST` or `HOST:PORT`.
[[nodiscard]] std::string_view host_in(std::string_view address);
[[nodiscard]] bool is_loopback(std::string_view address);

}  // namespace evenkeel::io
