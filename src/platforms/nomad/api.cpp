#include "platforms/nomad/api.h"

#include <fmt/core.h>

#include <utility>

#include "base/error.h"
#include "io/documents.h"

namespace evenkeel::nomad {
namespace {

constexpr std::string_view kReplyRemedy = "Check that --nomad names a Nomad server.";

std::string cause_in(const io::Reply& reply) {
  constexpr std::size_t kLongestCause = 200;
  return reply.status == 0
             ? reply.failure
             : fmt::format("{} {}", reply.status,
                           reply.body.substr(0, std::min(kLongestCause, reply.body.find('\n'))));
}

}  // namespace

Api::Api(Access access, platform::Host host)
    : access_(std::move(access)), host_(std::move(host)), http_(access_.connection, access_.timeout) {}

io::Reply Api::send(const std::string& method, const std::string& path, const std::string& body) {
  io::Request request{method, "/v1/" + path, body};
  if (!access_.region.empty())
    request.path +=
        (path.find('?') == std::string::npos ? "?region=" : "&region=") + io::url_encoded(access_.region);
  // A run that is winding up must still be heard when it opens the nodes that it has closed.
  request.gives_up = [this, patience = 10]() mutable { return host_.interrupted() && --patience < 0; };
  io::Reply reply = http_.send(request, access_.identity);
  const bool lacks_leader =
      reply.status == io::http::kServerError &&
      (reply.body.find("leader") != std::string::npos || reply.body.find("rpc error") != std::string::npos) &&
      reply.body.find("not found") == std::string::npos;
  if (reply.transient || lacks_leader || reply.status > io::http::kServerError + 1 ||
      reply.status == io::http::kTooManyRequests)
    throw Outage(
        fmt::format("Nomad at {} does not answer: {}. Check --nomad, and that the servers have a leader.",
                    url(), cause_in(reply)));
  return reply;
}

void Api::require(const io::Reply& reply, const std::string& path) const {
  if (reply.ok()) return;
  std::string_view remedy = reply.status == 0 ? "Check --nomad, and NOMAD_CACERT for TLS." : kReplyRemedy;
  if (reply.status == io::http::kForbidden)
    remedy = "Give a token in NOMAD_TOKEN or --nomad-token-file, with the policy in docs/nomad.md.";
  throw InputError(fmt::format("{}/v1/{}: {}. {}", url(), path, cause_in(reply), remedy));
}

void Api::parse(const io::Reply& reply, const std::string& path,
                const std::function<void(io::Json)>& read) const {
  require(reply, path);
  io::JsonParser parser;
  if (read) io::at_place(url() + "/v1/" + path, 1, kReplyRemedy, [&] { read(parser.parse(reply.body)); });
}

bool Api::get(const std::string& path, const std::function<void(io::Json)>& read) {
  const io::Reply reply = send("GET", path);
  if (reply.status == io::http::kNotFound) return false;
  parse(reply, path, read);
  return true;
}

void Api::list(const std::string& path, const std::function<void(io::Json)>& read) {
  parse(send("GET", path), path, [&](io::Json elements) {
    for (const io::Json element : elements.elements()) read(element);
  });
}

void Api::post(const std::string& path, const std::string& body, const std::function<void(io::Json)>& read) {
  parse(send("POST", path, body), path, read);
}

}  // namespace evenkeel::nomad
