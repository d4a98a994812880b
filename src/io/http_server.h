#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "io/http.h"

struct MHD_Daemon;

namespace evenkeel::io {

struct Asked {
  std::string path;
  std::map<std::string, std::string> query;
  std::string host;
  std::string authorization;
};

struct Served {
  int status = http::kOk;
  std::string content_type;
  std::string body;
};

/// Answers GET and HEAD, on threads of its own. It takes no bodies, and limits headers and idle connections.
class HttpServer {
 public:
  using Handler = std::function<Served(const Asked&)>;

  /// `address` is `HOST:PORT`, where port 0 is any free one. The next two are PEM, or both empty. Throws
  /// InputError.
  HttpServer(const std::string& address, std::string certificate, std::string key, Handler handler);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  std::string certificate_;
  std::string key_;
  Handler handler_;
  std::string url_;
  MHD_Daemon* daemon_ = nullptr;
};

/// For `HOST` or `HOST:PORT`.
[[nodiscard]] bool is_loopback(std::string_view address);

}  // namespace evenkeel::io
