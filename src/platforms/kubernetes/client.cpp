#include "platforms/kubernetes/client.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "io/error.h"
#include "io/json.h"
#include "io/machine.h"

namespace evenkeel::kubernetes {
namespace {

using namespace std::chrono_literals;

constexpr int kUnauthorized = 401;
constexpr int kForbidden = 403;
constexpr int kNotFound = 404;
constexpr int kTooManyRequests = 429;
constexpr int kServerError = 500;
/// A server that says when to come back gets more tries than one that just fails.
constexpr int kMostInvitedRetries = 10;
constexpr int kMostBlindRetries = 4;
constexpr std::int64_t kLongestWaitSeconds = 30;

std::string message_in(const io::Reply& reply) {
  try {
    io::JsonParser parser;
    const std::string message = parser.parse(reply.body)["message"].string();
    return message.empty() ? "" : ": " + message;
  } catch (const io::InputError&) {
    // A proxy's error page says nothing that the status does not.
    return {};
  }
}

}  // namespace

io::Reply Client::get(const std::string& path) {
  bool renewed = false;
  for (int retries = 0;; ++retries) {
    io::Reply reply = http_.get(path, credentials_.identity(io::unix_seconds()));
    if (reply.status == kUnauthorized && !std::exchange(renewed, true)) {
      credentials_.discard();
      continue;
    }
    const bool passing = reply.transient || reply.status == kTooManyRequests || reply.status >= kServerError;
    if (!passing || retries >= (reply.retry_after_seconds ? kMostInvitedRetries : kMostBlindRetries))
      return reply;
    std::this_thread::sleep_for(reply.retry_after_seconds
                                    ? 1000ms * std::min(*reply.retry_after_seconds, kLongestWaitSeconds)
                                    : 100ms * (1 << retries));
  }
}

void Client::fail(std::string_view doing, const io::Reply& reply) const {
  std::string_view remedy = "Try again when the API server is healthy.";
  if (reply.status == 0)
    remedy = "Check the address, the certificates and --request-timeout, or give a dump with -f.";
  if (reply.status == kNotFound)
    remedy = "Check the server's address. Metrics need metrics-server, or --prometheus.";
  if (reply.status == kUnauthorized) remedy = "Log in again, or renew the token or certificate.";
  if (reply.status == kForbidden) remedy = "Grant the role in deploy/read-only.yaml.";
  throw io::InputError(fmt::format(
      "{} ({}): cannot {}: {}. {}", name_, url_, doing,
      reply.status == 0 ? reply.failure : fmt::format("HTTP {}{}", reply.status, message_in(reply)), remedy));
}

}  // namespace evenkeel::kubernetes
