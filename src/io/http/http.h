#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// An HTTP client on libcurl. A failed request is a value and not an exception, since only the caller knows
/// whether to try again.
namespace evenkeel::io {

/// How to reach one server. Certificates and keys are PEM text.
struct Connection {
  /// Scheme, host, port and any path prefix. A closing slash is ignored.
  std::string url;
  /// If empty, the system's authorities are trusted.
  std::string authority;
  /// Replaces the URL's host for SNI and for verification.
  std::string server_name;
  bool insecure = false;
  /// If empty, the environment's proxy applies, except to loopback.
  std::string proxy;
  /// SHA-256 in lower-case hex. If there are any, the certificate must have one, and nothing else is checked.
  std::vector<std::string> fingerprints;
  /// The limit on connecting. Zero leaves it to the request's timeout.
  double connect_seconds = 0;
};

/// Who is asking. It comes with each request, because credentials expire while a connection lives.
struct Identity {
  /// Whole lines, such as "Authorization: Bearer x".
  std::vector<std::string> headers;
  std::string certificate;
  std::string key;
};

struct Request {
  std::string method = "GET";
  std::string path;
  std::string body;
  std::string content_type = "application/json";
  /// If set, this receives the reply's body as it arrives, and an empty text about once a second. It returns
  /// false to hang up.
  std::function<bool(std::string_view)> consume;
  /// If set, it is asked at least once a second while the request lasts. True ends the request as failed.
  std::function<bool()> gives_up;
};

namespace http {
inline constexpr int kOk = 200;
inline constexpr int kAccepted = 202;
inline constexpr int kBadRequest = 400;
inline constexpr int kUnauthorized = 401;
inline constexpr int kForbidden = 403;
inline constexpr int kNotFound = 404;
inline constexpr int kMethodNotAllowed = 405;
inline constexpr int kConflict = 409;
inline constexpr int kGone = 410;
inline constexpr int kTooManyRequests = 429;
inline constexpr int kServerError = 500;
inline constexpr int kUnavailable = 503;
}  // namespace http

struct Reply {
  /// Zero if no whole reply arrived. Then `failure` says why.
  int status = 0;
  std::string body;
  /// The text in the status line.
  std::string reason;
  std::string failure;
  /// The request may have arrived, even if no reply did.
  bool sent = false;
  /// The failure may pass by itself, unlike a certificate that does not verify.
  bool transient = false;
  std::optional<std::int64_t> retry_after_seconds;

  [[nodiscard]] bool ok() const { return status / 100 == 2; }
};

/// Keeps its connection open between requests. Redirects are not followed.
class HttpClient {
 public:
  /// Throws InputError if the URL is not http or https.
  HttpClient(Connection connection, double timeout_seconds);
  ~HttpClient();
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;

  /// Makes one attempt and waits for its reply. Only one thread may call it at a time.
  [[nodiscard]] Reply send(const Request& request, const Identity& identity);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct UrlParts {
  /// The scheme, any login, the host and the port, as a Connection takes them.
  std::string origin;
  /// An IPv6 address keeps its brackets.
  std::string host;
  /// The path with its query, as a Request takes it.
  std::string path;
};

/// Returns nothing unless `text` is an http or https URL.
[[nodiscard]] std::optional<UrlParts> split_url(const std::string& text);

/// These add and remove percent-encoding, for one segment of a path or one value of a query.
[[nodiscard]] std::string url_encoded(std::string_view text);
[[nodiscard]] std::string url_decoded(std::string_view text);

}  // namespace evenkeel::io
