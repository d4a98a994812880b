#include "io/http/http.h"

#include <curl/curl.h>
#include <fmt/core.h>
#include <fmt/ranges.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"

namespace evenkeel::io {
namespace {

using Text = std::unique_ptr<char, decltype(&curl_free)>;
using Lines = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;
using Url = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

// Far above any page of a list, so that only a runaway reply meets it.
constexpr std::size_t kLargestBody = std::size_t{1} << 30;

Lines lines_of(const std::vector<std::string>& lines) {
  curl_slist* list = nullptr;
  for (const std::string& line : lines) list = curl_slist_append(list, line.c_str());
  return {list, curl_slist_free_all};
}

std::string part_of(const Url& url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, flags);
  const Text owner(text, curl_free);
  return text == nullptr ? "" : text;
}

/// Null unless `text` is an http or https URL.
Url parse_url(const std::string& text) {
  Url url(curl_url(), curl_url_cleanup);
  const bool web = text.starts_with("https://") || text.starts_with("http://");
  if (!web || curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) url.reset();
  return url;
}

void set_pem(CURL* handle, CURLoption option, std::string pem) {
  curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
  curl_easy_setopt(handle, option, pem.empty() ? nullptr : &blob);
}

std::size_t append_to(char* data, std::size_t /*one*/, std::size_t size, void* target) noexcept {
  auto& body = *static_cast<std::string*>(target);
  if (body.size() + size > kLargestBody) return 0;
  body.append(data, size);
  return size;
}

std::size_t pass_on(char* data, std::size_t /*one*/, std::size_t size, void* request) noexcept {
  return static_cast<const Request*>(request)->consume({data, size}) ? size : 0;
}

int pass_time(void* request, curl_off_t /*due*/, curl_off_t /*got*/, curl_off_t /*to_send*/,
              curl_off_t /*sent*/) noexcept {
  const Request& own = *static_cast<const Request*>(request);
  return (own.consume && !own.consume({})) || (own.gives_up && own.gives_up()) ? 1 : 0;
}

std::size_t note_reason(char* data, std::size_t /*one*/, std::size_t size, void* target) noexcept {
  std::string_view line(data, size);
  if (!line.starts_with("HTTP/")) return size;
  line = line.substr(0, line.find_last_not_of(" \r\n") + 1);
  const std::size_t space = line.find(' ', line.find(' ') + 1);
  *static_cast<std::string*>(target) = space == std::string_view::npos ? "" : line.substr(space + 1);
  return size;
}

int check_fingerprint(X509_STORE_CTX* store, void* trusted) noexcept {
  std::array<unsigned char, 32> digest{};
  std::string digits;
  if (X509_digest(X509_STORE_CTX_get0_cert(store), EVP_sha256(), digest.data(), nullptr) == 1) {
    digits = fmt::format("{:02x}", fmt::join(digest, ""));
  }
  if (std::ranges::count(*static_cast<std::vector<std::string>*>(trusted), digits) > 0) return 1;
  X509_STORE_CTX_set_error(store, X509_V_ERR_CERT_REJECTED);
  return 0;
}

CURLcode pin_certificates(CURL* /*handle*/, void* context, void* trusted) noexcept {
  SSL_CTX_set_cert_verify_callback(static_cast<SSL_CTX*>(context), check_fingerprint, trusted);
  return CURLE_OK;
}

bool is_transient(CURLcode code) {
  return code == CURLE_COULDNT_CONNECT || code == CURLE_PARTIAL_FILE || code == CURLE_GOT_NOTHING ||
         code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR || code == CURLE_HTTP2 ||
         code == CURLE_HTTP2_STREAM;
}

}  // namespace

struct HttpClient::State {
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle{curl_easy_init(), curl_easy_cleanup};
  Lines connect_to{nullptr, curl_slist_free_all};
  std::string url;
  std::vector<std::string> fingerprints;
  std::array<char, CURL_ERROR_SIZE> error{};
};

HttpClient::HttpClient(Connection connection, double timeout_seconds) : state_(std::make_unique<State>()) {
  const Url url = parse_url(connection.url);
  if (!url) {
    throw InputError(
        fmt::format("\"{}\" is not a server address. Write it like https://host:6443.", connection.url));
  }
  CURL* handle = state_->handle.get();
  const std::string host = part_of(url, CURLUPART_HOST);
  if (!connection.server_name.empty()) {
    state_->connect_to =
        lines_of({fmt::format("::{}:{}", host, part_of(url, CURLUPART_PORT, CURLU_DEFAULT_PORT))});
    curl_easy_setopt(handle, CURLOPT_CONNECT_TO, state_->connect_to.get());
    curl_url_set(url.get(), CURLUPART_HOST, connection.server_name.c_str(), 0);
  }
  state_->url = part_of(url, CURLUPART_URL);
  if (state_->url.ends_with('/')) state_->url.pop_back();

  if (!connection.proxy.empty() || host == "localhost" || host.starts_with("127.") || host == "[::1]") {
    curl_easy_setopt(handle, CURLOPT_PROXY, connection.proxy.c_str());
    curl_easy_setopt(handle, CURLOPT_NOPROXY, "");
  }
  if (!connection.authority.empty()) {
    set_pem(handle, CURLOPT_CAINFO_BLOB, std::move(connection.authority));
    curl_easy_setopt(handle, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(handle, CURLOPT_CAPATH, nullptr);
  }
  curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, connection.insecure ? 0L : 1L);
  curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, connection.insecure ? 0L : 2L);
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, std::max(1L, std::lround(1000 * timeout_seconds)));
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, std::lround(1000 * connection.connect_seconds));
  if (!connection.fingerprints.empty()) {
    state_->fingerprints = std::move(connection.fingerprints);
    curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, 1L);
    curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, 0L);
    curl_easy_setopt(handle, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_DATA, &state_->fingerprints);
    if (curl_easy_setopt(handle, CURLOPT_SSL_CTX_FUNCTION, pin_certificates) != CURLE_OK) {
      throw InputError("this libcurl cannot pin a certificate. Give the authority's file instead.");
    }
  }
  curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, note_reason);
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "evenkeel");
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, state_->error.data());
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, pass_time);
}

HttpClient::~HttpClient() = default;

Reply HttpClient::send(const Request& request, const Identity& identity) {
  CURL* handle = state_->handle.get();
  Reply reply;
  std::vector<std::string> lines = identity.headers;
  curl_easy_setopt(handle, CURLOPT_HTTPGET, 1L);
  if (request.method != "GET") {
    lines.insert(lines.end(), {"Content-Type: " + request.content_type, "Expect:"});
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.body.c_str());
  }
  // When a kept connection dies, libcurl sends the request again, and a POST may not be safe to repeat.
  curl_easy_setopt(handle, CURLOPT_FRESH_CONNECT, request.method == "POST" ? 1L : 0L);
  const Lines headers = lines_of(lines);
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(handle, CURLOPT_URL, (state_->url + request.path).c_str());
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, request.consume ? pass_on : append_to);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA,
                   request.consume ? static_cast<const void*>(&request) : &reply.body);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, &request);
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, request.consume || request.gives_up ? 0L : 1L);
  curl_easy_setopt(handle, CURLOPT_HEADERDATA, &reply.reason);
  // libcurl reuses a connection only if it was made with the same certificate.
  set_pem(handle, CURLOPT_SSLCERT_BLOB, identity.certificate);
  set_pem(handle, CURLOPT_SSLKEY_BLOB, identity.key);
  state_->error.front() = '\0';

  const CURLcode code = curl_easy_perform(handle);
  long sent_bytes = 0;
  curl_easy_getinfo(handle, CURLINFO_REQUEST_SIZE, &sent_bytes);
  reply.sent = sent_bytes > 0;
  if (code != CURLE_OK) {
    return {.failure = state_->error.front() != '\0' ? state_->error.data() : curl_easy_strerror(code),
            .sent = reply.sent,
            .transient = is_transient(code)};
  }
  long status = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  reply.status = static_cast<int>(status);
  curl_off_t retry_after = 0;
  curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &retry_after);
  if (retry_after > 0) reply.retry_after_seconds = retry_after;
  return reply;
}

std::optional<UrlParts> split_url(const std::string& text) {
  const Url url = parse_url(text);
  if (!url) return std::nullopt;
  UrlParts parts{.host = part_of(url, CURLUPART_HOST), .path = part_of(url, CURLUPART_PATH)};
  if (const std::string query = part_of(url, CURLUPART_QUERY); !query.empty()) parts.path += "?" + query;
  for (const CURLUPart part : {CURLUPART_PATH, CURLUPART_QUERY, CURLUPART_FRAGMENT})
    curl_url_set(url.get(), part, nullptr, 0);
  parts.origin = part_of(url, CURLUPART_URL);
  return parts;
}

std::string url_encoded(std::string_view text) {
  if (text.empty()) return {};
  const Text encoded(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  return encoded.get();
}

std::string url_decoded(std::string_view text) {
  if (text.empty()) return {};
  const Text decoded(curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), nullptr),
                     curl_free);
  return decoded.get();
}

}  // namespace evenkeel::io
