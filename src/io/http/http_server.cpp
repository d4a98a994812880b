#include "io/http/http_server.h"

#include <fmt/core.h>
#include <microhttpd.h>
#include <netdb.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace evenkeel::io {
namespace {

constexpr int kTooLarge = 413;

std::string header(MHD_Connection* connection, const char* name) {
  const char* value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
  return value == nullptr ? "" : value;
}

std::string peer_of(MHD_Connection* connection) {
  const sockaddr* address =
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
  std::array<char, NI_MAXHOST> host{};
  getnameinfo(address, address->sa_family == AF_INET6 ? sizeof(sockaddr_in6) : sizeof(sockaddr_in),
              host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return host.data();
}

ServerResponse answer(const HttpServer::Handler& handler, MHD_Connection* connection,
                      ServerRequest incoming) {
  const auto note = [](void* values, MHD_ValueKind kind, const char* key, const char* value) {
    (*static_cast<decltype(incoming.query)*>(values))[kind == MHD_HEADER_KIND ? lower_case(key) : key] =
        value == nullptr ? "" : value;
    return MHD_YES;
  };
  MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, note, &incoming.query);
  MHD_get_connection_values(connection, MHD_HEADER_KIND, note, &incoming.headers);
  incoming.peer = peer_of(connection);
  try {
    return handler(incoming);
  } catch (const std::exception& error) {
    return {http::kServerError, "text/plain", error.what()};
  }
}

/// Returns false if the text has been left as it was.
bool deflate_in_place(std::string& text) {
  uLongf size = compressBound(text.size());
  std::vector<Bytef> packed(size);
  const std::vector<Bytef> plain(text.begin(), text.end());
  if (compress(packed.data(), &size, plain.data(), plain.size()) != Z_OK) return false;
  text.assign(packed.begin(), packed.begin() + static_cast<std::ptrdiff_t>(size));
  return true;
}

MHD_Result respond(MHD_Connection* connection, ServerResponse outgoing) {
  constexpr std::size_t kShortestDeflated = 2000;
  const std::vector<std::string> codings = words_in(header(connection, "Accept-Encoding"), ", ");
  const bool is_deflated = outgoing.body.size() >= kShortestDeflated &&
                           std::ranges::count(codings, "deflate") > 0 && deflate_in_place(outgoing.body);
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response(
      MHD_create_response_from_buffer(outgoing.body.size(), outgoing.body.data(), MHD_RESPMEM_MUST_COPY),
      MHD_destroy_response);
  if (!response) return MHD_NO;
  MHD_add_response_header(response.get(), "Content-Type", outgoing.content_type.c_str());
  MHD_add_response_header(response.get(), "Content-Security-Policy",
                          "default-src 'self'; frame-ancestors 'none'");
  MHD_add_response_header(response.get(), "X-Content-Type-Options", "nosniff");
  MHD_add_response_header(response.get(), "Cache-Control", "no-store");
  MHD_add_response_header(response.get(), "Cross-Origin-Resource-Policy", "same-origin");
  if (is_deflated) MHD_add_response_header(response.get(), "Content-Encoding", "deflate");
  if (!outgoing.challenge.empty())
    MHD_add_response_header(response.get(), "WWW-Authenticate", outgoing.challenge.c_str());
  return MHD_queue_response(connection, static_cast<unsigned>(outgoing.status), response.get());
}

}  // namespace

struct HttpServer::Callbacks {
  /// Answering at the first call, before any body is read, makes the library drop that body.
  static MHD_Result on_request(void* self, MHD_Connection* connection, const char* path, const char* method,
                               const char* /*version*/, const char* bytes, std::size_t* size,
                               void** state) noexcept {
    const HttpServer& server = *static_cast<HttpServer*>(self);
    const std::size_t largest = server.setup_.largest_body;
    const std::string_view verb = method;
    const std::size_t length = parse_number<std::size_t>(header(connection, "Content-Length")).value_or(0);
    if (verb == "GET" || verb == "HEAD") {
      const bool has_body = length > 0 || !header(connection, "Transfer-Encoding").empty();
      return respond(connection,
                     has_body ? ServerResponse{kTooLarge, "text/plain", "Only a POST may have a body.\n"}
                              : answer(server.handler_, connection, {.path = path}));
    }
    if (verb != "POST")
      return respond(connection,
                     {http::kMethodNotAllowed, "text/plain", "This server takes only GET and POST.\n"});
    if (length > largest) return respond(connection, {kTooLarge, "text/plain", "The body is too large.\n"});
    if (*state == nullptr) {
      *state = new (std::nothrow) std::string;
      return *state == nullptr ? MHD_NO : MHD_YES;
    }
    std::string& body = *static_cast<std::string*>(*state);
    if (*size == 0)
      return respond(connection, answer(server.handler_, connection,
                                        {.is_post = true, .path = path, .body = std::move(body)}));
    if (body.size() + *size > largest) return MHD_NO;
    body.append(bytes, std::exchange(*size, 0));
    return MHD_YES;
  }

  static void on_end(void* /*self*/, MHD_Connection* /*connection*/, void** state,
                     MHD_RequestTerminationCode /*why*/) noexcept {
    delete static_cast<std::string*>(std::exchange(*state, nullptr));
  }
};

std::string ServerRequest::header(const std::string& name) const {
  return headers.contains(name) ? headers.at(name) : "";
}

std::string ServerRequest::parameter(const std::string& name) const {
  return query.contains(name) ? query.at(name) : "";
}

std::string_view host_in(std::string_view address) {
  return address.starts_with('[') ? address.substr(1, address.find(']') - 1)
                                  : address.substr(0, address.rfind(':'));
}

bool is_loopback(std::string_view address) {
  const std::string_view host = host_in(address);
  return host == "localhost" || host == "::1" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string_view::npos);
}

HttpServer::HttpServer(Setup setup, Handler handler)
    : setup_(std::move(setup)), handler_(std::move(handler)) {
  const std::string& address = setup_.address;
  const std::string host(host_in(address).empty() ? "0.0.0.0" : host_in(address));
  const std::string port = address.substr(address.rfind(':') + 1);
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const bool is_port = port.size() <= 5 && parse_number<std::uint16_t>(port).has_value();
  if (!is_port || port == address ||
      getaddrinfo(host == "localhost" ? "127.0.0.1" : host.c_str(), port.c_str(), &hints, &found) != 0) {
    throw InputError(fmt::format("{}: \"{}\" is no address of this machine. Write it like 127.0.0.1:8080.",
                                 setup_.flag, address));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  const bool secure = !setup_.key.empty();
  std::array<MHD_OptionItem, 7> options{
      {{MHD_OPTION_SOCK_ADDR, 0, found->ai_addr},
       {MHD_OPTION_CONNECTION_LIMIT, 256, nullptr},
       {MHD_OPTION_CONNECTION_TIMEOUT, 10, nullptr},
       {MHD_OPTION_CONNECTION_MEMORY_LIMIT, 32'768, nullptr},
       {secure ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, setup_.key.data()},
       {MHD_OPTION_HTTPS_MEM_CERT, 0, setup_.certificate.data()},
       {MHD_OPTION_END, 0, nullptr}}};
  const unsigned flags = MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION |
                         (secure ? MHD_USE_TLS : 0) | (found->ai_family == AF_INET6 ? MHD_USE_IPv6 : 0);
  errno = 0;
  daemon_ =
      MHD_start_daemon(flags, 0, nullptr, nullptr, Callbacks::on_request, this, MHD_OPTION_NOTIFY_COMPLETED,
                       Callbacks::on_end, nullptr, MHD_OPTION_ARRAY, options.data(), MHD_OPTION_END);
  if (daemon_ == nullptr) {
    throw InputError(fmt::format(
        "{} {}: cannot serve there ({}). Choose another address, or check the certificate and key.",
        setup_.flag, address, std::generic_category().message(errno)));
  }
  url_ = fmt::format("http{}://{}:{}", secure ? "s" : "", address.substr(0, address.rfind(':')),
                     MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_BIND_PORT)->port);
}

HttpServer::~HttpServer() { MHD_stop_daemon(daemon_); }

}  // namespace evenkeel::io
