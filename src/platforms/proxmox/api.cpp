#include "platforms/proxmox/api.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "io/documents.h"
#include "io/os/clock.h"
#include "platform/platform.h"

namespace evenkeel::proxmox {
namespace {

using namespace io::http;

constexpr int kNotImplemented = 501;
constexpr std::size_t kFewestTries = 3;

bool says(std::string_view text, std::string_view words) {
  return text.find(words) != std::string_view::npos;
}

bool has_succeeded(const io::Reply& reply) { return reply.ok() && reply.failure.empty(); }

/// Returns whether the failure lies with the host or the way to the node, and not with what was asked. A host
/// whose cluster file system is down cannot even check a login.
bool is_host_trouble(const io::Reply& reply) {
  return reply.ok() || reply.status > kNotImplemented || reply.status == kUnauthorized ||
         says(reply.reason, "ipcc_send_rec") || says(reply.reason, "no quorum");
}

bool is_any_server_trouble(const io::Reply& reply) {
  return reply.status == kServerError || is_host_trouble(reply);
}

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
  if (reply.status == 0 || !reply.failure.empty()) return reply.failure;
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
  return says(refusal, "not installed") || says(refusal, "not initialized") || says(refusal, "not enabled");
}

bool means_no_route(std::string_view refusal) {
  // The second wording is that of pvesh.
  return refusal.ends_with("(HTTP 501)") || says(refusal, "handler defined for");
}

bool means_no_answer(std::string_view refusal) {
  return says(refusal, "(HTTP 59") || says(refusal, "ipcc_send_rec") || says(refusal, "no quorum");
}

std::string node_path(const std::string& node) { return "/nodes/" + io::url_encoded(node); }

std::string guest_path(const std::string& node, const std::string& id) { return node_path(node) + "/" + id; }

Api::Api(const Settings& settings, double timeout_seconds)
    : transport_(settings.hosts == std::vector<std::string>{"local"}
                     ? pvesh_transport(timeout_seconds)
                     : https_transport(settings, timeout_seconds)),
      retry_wait_(settings.retry_wait) {}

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

io::Reply Api::read_once(const std::string& path, const Parameters& parameters, const Reader& reader) {
  io::Reply reply = transport_->call("GET", path, parameters);
  if (recording_) recording_->push_back({path, parameters, reply});
  if (!reply.ok()) return reply;
  try {
    read(path, reply, [&](io::Json data) {
      // This would otherwise read as an empty list: no HA guest, no backup, no node.
      if (!data.present()) throw InputError("it holds no data");
      reader(data);
    });
  } catch (const InputError& error) {
    reply.failure = error.what();
  }
  return reply;
}

io::Reply Api::read_again_if(bool (*may_pass)(const io::Reply&), double pause, const std::string& path,
                             const Parameters& parameters, const Reader& reader) {
  for (std::size_t tries = 1;; ++tries) {
    io::Reply reply = read_once(path, parameters, reader);
    if (has_succeeded(reply) || !may_pass(reply) || tries >= std::max(kFewestTries, transport_->host_count()))
      return reply;
    if (change_host(reply.status == kServerError && !says(reply.reason, "no quorum"))) continue;
    if (reply.status == kUnauthorized) return reply;
    io::SystemClock().sleep(pause);
  }
}

bool Api::change_host(bool any_will_do) {
  const std::size_t first = transport_->host();
  std::optional<std::size_t> answering;
  for (std::size_t step = 1; step < transport_->host_count(); ++step) {
    transport_->use_host((first + step) % transport_->host_count());
    bool quorate = false;
    const io::Reply reply = read_once("/cluster/status", {}, [&](io::Json rows) {
      for (const io::Json row : rows.elements()) quorate = quorate || row["quorate"].flag();
    });
    if (!has_succeeded(reply) || transport_->host() == first) continue;
    if (quorate) return true;
    if (any_will_do) answering = transport_->host();
  }
  transport_->use_host(answering.value_or(first));
  return answering.has_value();
}

void Api::get(const std::string& path, const Parameters& parameters, const Reader& reader) {
  const io::Reply reply = read_again_if(is_any_server_trouble, retry_wait_, path, parameters, reader);
  if (!reply.ok()) fail("read " + path, reply);
  if (!reply.failure.empty()) throw Outage(reply.failure);
}

std::string Api::try_get(const std::string& path, const Parameters& parameters, const Reader& reader) {
  const io::Reply reply = read_again_if(is_host_trouble, 0, path, parameters, reader);
  if (reply.status == 0 || reply.status == kUnauthorized) fail("read " + path, reply);
  return reply.ok() ? reply.failure : fmt::format("{} (HTTP {})", words_of(reply), reply.status);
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
