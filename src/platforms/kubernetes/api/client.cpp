#include "platforms/kubernetes/api/client.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>
#include <utility>

#include "io/documents.h"
#include "io/json/json_writer.h"
#include "io/os/machine.h"
#include "io/os/signals.h"
#include "platform/platform.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {
namespace {

using namespace std::chrono_literals;
using namespace io::http;

/// A server that says when to come back gets more tries than one that just fails.
constexpr int kMostInvitedRetries = 10;
constexpr int kMostBlindRetries = 4;
constexpr std::int64_t kLongestWaitSeconds = 30;
constexpr std::int64_t kShownWaitSeconds = 5;
constexpr auto kLastGrace = 5s;
/// A server that has just started refuses everyone until it has read its roles.
constexpr std::int64_t kStartingSeconds = 30;
constexpr std::string_view kNotKubernetes = "Check that the kubeconfig's server is a Kubernetes API server.";

/// Gives the token for the next page, which is empty after the last.
std::string read_page(std::string_view kind, std::string_view path, std::string body,
                      const std::function<void(io::Json)>& take, std::string& version) {
  const std::string name = fmt::format("the reply from {}", path);
  io::ByteSource source = io::ByteSource::of_text(name, std::move(body));
  io::JsonParser parser;
  std::optional<std::string> next;
  io::split_json(source, {}, 1, [&](const io::Piece& piece) {
    io::at_place(name, piece.line, kNotKubernetes, [&] {
      const io::Json value = parser.parse_padded(piece.text);
      if (piece.role == io::Piece::Role::kItem) {
        take(value);
      } else if (value["kind"].text() == fmt::format("{}List", kind)) {
        next = value["metadata"]["continue"].string();
        version = value["metadata"]["resourceVersion"].string();
      }
    });
  });
  if (!next) throw InputError(fmt::format("{} is not a {}List. {}", name, kind, kNotKubernetes));
  return *next;
}

std::string_view remedy_for(int status) {
  if (status == 0)
    return "Check the address, the certificates and --request-timeout, or give a dump with -f.";
  if (status == kNotFound) return "Check the server's address. Metrics need metrics-server, or --prometheus.";
  if (status == kUnauthorized) return "Log in again, or renew the token or certificate.";
  if (status == kForbidden)
    return "Grant the role in deploy/read-only.yaml, and to act also deploy/acting.yaml.";
  return "Try again when the API server is healthy.";
}

}  // namespace

std::string message_in(const io::Reply& reply) {
  try {
    io::JsonParser parser;
    return parser.parse(reply.body)["message"].string();
  } catch (const InputError&) {
    // A proxy's error page says nothing that the status does not.
    return {};
  }
}

io::Reply Client::send(const io::Request& request) {
  io::Reply reply = http_.send(request, credentials_.identity(io::unix_seconds()));
  if (reply.status == kUnauthorized) {
    credentials_.discard();
    reply = http_.send(request, credentials_.identity(io::unix_seconds()));
  }
  if (reply.status == 0) last_unreachable_ = io::unix_seconds();
  return reply;
}

bool Client::is_interrupted() const { return host_.interrupted() || io::Interruption::happened(); }

bool Client::wait_out_throttling(std::int64_t seconds) const {
  if (seconds >= kShownWaitSeconds)
    host_.say(fmt::format("The API server is busy, and asks to wait {} s.", seconds));
  const auto due = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
  while (!is_interrupted() && std::chrono::steady_clock::now() < due) std::this_thread::sleep_for(100ms);
  return !is_interrupted();
}

io::Reply Client::get(const std::string& path) {
  const auto start = std::chrono::steady_clock::now();
  // Cleaning up after an interruption needs answers too, so a request still gets a moment.
  const auto gives_up = [&] {
    return is_interrupted() && std::chrono::steady_clock::now() - start > kLastGrace;
  };
  std::int64_t throttled = 0;
  for (int retries = 0;; ++retries) {
    io::Reply reply = send({.path = path, .gives_up = gives_up});
    const bool passing = reply.transient || reply.status == kTooManyRequests || reply.status >= kServerError;
    bool repeats = passing && retries < (reply.retry_after_seconds ? kMostInvitedRetries : kMostBlindRetries);
    if (repeats && reply.retry_after_seconds) {
      const std::int64_t seconds = std::min(*reply.retry_after_seconds, kLongestWaitSeconds);
      throttled += seconds;
      if (throttled >= kShownWaitSeconds) host_.stalled(name_ + " is throttling evenkeel's requests.");
      repeats = wait_out_throttling(seconds);
    } else if (repeats) {
      std::this_thread::sleep_for(100ms * (1 << retries));
    }
    if (repeats) continue;
    if (throttled >= kShownWaitSeconds) host_.stalled("");
    return reply;
  }
}

io::Reply Client::patch(const std::string& path, Patch kind, const io::OrderedJson& body) {
  constexpr std::array kTypes{"application/merge-patch+json", "application/strategic-merge-patch+json",
                              "application/apply-patch+yaml"};
  return send(
      {"PATCH",
       fmt::format("{}?fieldManager={}{}", path, kOurName, kind == Patch::kApply ? "&force=true" : ""),
       io::compact(body), kTypes.at(index(kind))});
}

io::Json Client::fetch(const std::string& path) {
  const io::Reply reply = get(path);
  if (reply.status == kNotFound) return {};
  require(fmt::format("read {}", path), reply);
  io::Json object;
  io::at_place("the reply from " + path, 1, kNotKubernetes, [&] { object = parser_.parse(reply.body); });
  return object;
}

std::optional<std::string> Client::list(std::string_view kind, std::string_view path,
                                        const std::function<void(io::Json)>& take, bool may_expire) {
  const std::string_view bare = path.substr(0, path.find('?'));
  for (std::string token;;) {
    io::Reply reply =
        get(fmt::format("{}{}limit=500&continue={}", path, bare == path ? '?' : '&', io::url_encoded(token)));
    if (reply.status == kGone && may_expire) return std::nullopt;
    require(fmt::format("list {}", bare), reply);
    std::string version;
    std::string next = read_page(kind, bare, std::move(reply.body), take, version);
    if (next.empty()) return version;
    if (next == token) throw InputError(fmt::format("{} repeats one page. Check for a caching proxy.", bare));
    token = std::move(next);
  }
}

void Client::fail(std::string_view doing, const io::Reply& reply) const {
  const std::string said = message_in(reply);
  const std::string cause = reply.status == 0
                                ? reply.failure
                                : fmt::format("HTTP {}{}{}", reply.status, said.empty() ? "" : ": ", said);
  const std::string message =
      fmt::format("{} ({}): cannot {}: {}. {}", name_, url_, doing, cause, remedy_for(reply.status));
  const bool starting = io::unix_seconds() - last_unreachable_ < kStartingSeconds;
  if (reply.status == 0 || reply.status == kTooManyRequests || reply.status == kConflict ||
      reply.status == kGone || reply.status >= kServerError || starting) {
    throw Outage(message);
  }
  throw InputError(message);
}

}  // namespace evenkeel::kubernetes
