#include "platforms/proxmox/api.h"

#include <fmt/core.h>

#include "io/documents.h"
#include "platform/platform.h"

namespace evenkeel::proxmox {
namespace {

using namespace io::http;

std::string_view remedy_for(const io::Reply& reply) {
  if (reply.status == kUnauthorized) return "Check the token, or the user and password.";
  if (reply.status == kForbidden) return "evenkeel doctor prints the commands that grant what is needed.";
  if (reply.status != 0) return "Try again when the cluster is healthy.";
  if (reply.failure.find("ertificate") == std::string::npos)
    return "Check the address and --request-timeout.";
  return "Give --proxmox-ca with a copy of /etc/pve/pve-root-ca.pem, or --proxmox-fingerprint with what "
         "\"pvenode cert info\" prints.";
}

}  // namespace

std::string words_of(const io::Reply& reply) {
  if (reply.status == 0) return reply.failure;
  std::string words = reply.reason;
  try {
    io::JsonParser parser;
    const io::Json body = parser.parse(reply.body);
    const std::string_view message = body["message"].text().substr(0, body["message"].text().find('\n'));
    if (words.find(message) == std::string::npos) words = message;
    for (const io::Json error : body["errors"].members())
      words += fmt::format(" ({}: {})", error.key(), error.text());
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): older versions send no body.
  }
  return words;
}

bool means_no_ceph(std::string_view refusal) {
  const auto says = [&](std::string_view words) { return refusal.find(words) != std::string_view::npos; };
  return says("not installed") || says("not initialized") || says("not enabled");
}

std::string node_path(const std::string& node) { return "/nodes/" + io::url_encoded(node); }

std::string guest_path(const std::string& node, const std::string& id) { return node_path(node) + "/" + id; }

Api::Api(const Settings& settings, double timeout_seconds)
    : transport_(settings.hosts == std::vector<std::string>{"local"}
                     ? pvesh_transport(timeout_seconds)
                     : https_transport(settings, timeout_seconds)) {}

void Api::read(const std::string& path, const io::Reply& reply, const Reader& reader) const {
  io::JsonParser parser;
  io::at_place(fmt::format("the reply from {} to {}", name(), path), 1,
               "Check that it is a Proxmox VE server.", [&] {
                 const io::Json body = parser.parse(reply.body);
                 const bool wrapped = body.is_object() && !body.members().empty() &&
                                      (body["data"].present() || (*body.members().begin()).key() == "data");
                 reader(wrapped ? body["data"] : body);
               });
}

void Api::get(const std::string& path, const Parameters& parameters, const Reader& reader) {
  const io::Reply reply = transport_->call("GET", path, parameters);
  if (!reply.ok()) fail("read " + path, reply);
  read(path, reply, reader);
}

std::string Api::try_get(const std::string& path, const Parameters& parameters, const Reader& reader) {
  const io::Reply reply = transport_->call("GET", path, parameters);
  if (reply.status >= kServerError) return fmt::format("{} (HTTP {})", words_of(reply), reply.status);
  if (!reply.ok()) fail("read " + path, reply);
  read(path, reply, reader);
  return {};
}

io::Reply Api::post(const std::string& path, const Parameters& parameters) {
  return transport_->call("POST", path, parameters);
}

void Api::fail(std::string_view doing, const io::Reply& reply) const {
  const std::string status = reply.status == 0 ? "" : fmt::format("HTTP {}: ", reply.status);
  const std::string message =
      fmt::format("{}: cannot {}: {}{}. {}", name(), doing, status, words_of(reply), remedy_for(reply));
  if (reply.status == 0 || reply.status >= kServerError) throw Outage(message);
  throw InputError(message);
}

bool is_lost(const io::Reply& reply) {
  return (reply.status == 0 && reply.sent) || reply.status > io::http::kServerError;
}

}  // namespace evenkeel::proxmox
