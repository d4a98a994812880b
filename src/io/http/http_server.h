#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "io/http/http.h"

struct MHD_Daemon;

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
  using Handler = std::function<ServerResponse(const ServerRequest&)>;

  struct Setup {
    /// The one that gave the address, for messages.
    std::string flag;
    /// `HOST:PORT`, where port 0 is any free one.
    std::string address;
    /// PEM, or both empty.
    std::string certificate;
    std::string key;
    /// With zero it answers GET and HEAD, and otherwise POST.
    std::size_t largest_body = 0;
  };

  /// Throws InputError.
  HttpServer(Setup setup, Handler handler);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  struct Callbacks;

  Setup setup_;
  Handler handler_;
  std::string url_;
  MHD_Daemon* daemon_ = nullptr;
};

/// Both are for `HOST` or `HOST:PORT`.
[[nodiscard]] std::string_view host_in(std::string_view address);
[[nodiscard]] bool is_loopback(std::string_view address);

}  // namespace evenkeel::io
