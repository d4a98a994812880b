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
  std::string path;
  std::map<std::string, std::string> query;
  std::string host;
  std::string authorization;
  std::string body;
};

struct ServerResponse {
  int status = http::kOk;
  std::string content_type;
  std::string body;
};

/// Answers on threads of its own. It limits headers, bodies and idle connections.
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
    /// If this is zero the server answers only GET and HEAD, and otherwise only POST.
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
