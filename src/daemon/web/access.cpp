#include "daemon/web/access.h"

#include <fmt/core.h>
#include <openssl/crypto.h>

#include <random>

#include "base/error.h"
#include "io/base64.h"
#include "io/json/json_writer.h"
#include "io/os/files.h"

namespace evenkeel::daemon {
namespace {

/// The time that this takes does not tell where the two differ.
bool is_same_secret(std::string_view given, std::string_view wanted) {
  return given.size() == wanted.size() && CRYPTO_memcmp(given.data(), wanted.data(), wanted.size()) == 0;
}

bool bears(const io::ServerRequest& request, const std::string& token) {
  return !token.empty() && is_same_secret(request.header("authorization"), "Bearer " + token);
}

/// Browsers say where a request comes from in one of these two headers. Other clients send neither.
bool is_from_another_site(const io::ServerRequest& request) {
  if (const std::string site = request.header("sec-fetch-site"); !site.empty())
    return site != "same-origin" && site != "none";
  const std::string origin = request.header("origin");
  return !origin.empty() && !origin.ends_with("://" + request.header("host"));
}

io::ServerResponse unauthorized(const std::string& message, std::string challenge) {
  io::ServerResponse response = refusal(io::http::kUnauthorized, message);
  response.challenge = std::move(challenge) + R"( realm="evenkeel")";
  return response;
}

io::ServerResponse foreign() { return refusal(io::http::kForbidden, "this answers no other site"); }

}  // namespace

io::ServerResponse refusal(int status, const std::string& message) {
  return {status, "application/json", io::compact({{"error", message}})};
}

Access::Access(const Listening& listening, bool is_demo)
    : reading_token_(listening.token_file.empty() ? "" : io::read_token(listening.token_file)),
      acting_token_(listening.approve_token_file.empty() ? "" : io::read_token(listening.approve_token_file)),
      is_made_up_(is_demo && listening.approve_token_file.empty()) {
  if (reading_token_.empty() && (!io::is_loopback(listening.address) || !listening.token_file.empty()))
    throw InputError(
        fmt::format("--listen {} needs --listen-token-file, with a token in it.", listening.address));
  if (!listening.approve_token_file.empty() && (acting_token_.empty() || acting_token_ == reading_token_)) {
    throw InputError(fmt::format(
        "--approve-token-file: {} {}. Put a token of its own there, as from: openssl rand -hex 16",
        listening.approve_token_file,
        acting_token_.empty() ? "is empty" : "holds the token for reading, which must never act"));
  }
  if (!is_made_up_) return;
  std::random_device random;
  acting_token_ = fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::optional<io::ServerResponse> Access::refuse_reading(const io::ServerRequest& request) const {
  // A link on another site may lead to the page, which that site cannot read.
  if (request.path != "/" && is_from_another_site(request)) return foreign();
  // Another site can point its own name at loopback, and would then be allowed to read this one.
  if (reading_token_.empty() && !io::is_loopback(request.header("host")))
    return refusal(io::http::kForbidden, "without a token, this answers only to localhost");
  // A browser asks for a name and a password, so the token also serves as the password of `evenkeel`.
  if (reading_token_.empty() || bears(request, reading_token_) || bears(request, acting_token_) ||
      is_same_secret(request.header("authorization"), "Basic " + io::to_base64("evenkeel:" + reading_token_)))
    return std::nullopt;
  // The page's own requests must not make the browser ask again every few seconds.
  return unauthorized("give the token, or log in as evenkeel with it",
                      request.header("x-requested-with").empty() ? "Basic" : "Bearer");
}

std::optional<io::ServerResponse> Access::refuse_acting(const io::ServerRequest& request) const {
  if (!lets_act())
    return unauthorized("this daemon is read-only, since it has no --approve-token-file", "Bearer");
  if (!bears(request, acting_token_))
    return unauthorized("give the token in --approve-token-file as a bearer token", "Bearer");
  return is_from_another_site(request) ? std::optional(foreign()) : std::nullopt;
}

}  // namespace evenkeel::daemon
