#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "io/json/json.h"
#include "io/os/clock.h"
#include "io/os/files.h"
#include "platforms/proxmox/privileges.h"
#include "platforms/proxmox/transport.h"

namespace evenkeel::proxmox {
namespace {

/// A login ticket is renewed after half of its life.
constexpr double kRenewAfterSeconds = 3600;

std::string encoded(const Parameters& parameters) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : parameters) pairs.push_back(name + "=" + io::url_encoded(value));
  return join(pairs, "&");
}

std::string secret(const std::string& given, const std::string& file) {
  const std::vector<std::string> lines = words_in(file.empty() ? given : io::read_file(file), "\r\n");
  if (lines.size() > 1) throw InputError("the Proxmox VE token or password must be one line of text.");
  return lines.empty() ? "" : lines.front();
}

class Https final : public Transport {
 public:
  Https(Settings settings, double timeout_seconds) : settings_(std::move(settings)) {
    settings_.token = secret(settings_.token, settings_.token_file);
    settings_.password = secret(settings_.password, settings_.password_file);
    if (settings_.token.starts_with("PVEAPIToken=")) settings_.token.erase(0, settings_.token.find('=') + 1);
    const std::string& token = settings_.token;
    if (token.empty() ? settings_.user.empty() || settings_.password.empty()
                      : token.find('=', token.find('!')) == std::string::npos) {
      throw InputError(
          "--proxmox needs a token, written USER@REALM!NAME=SECRET, in EVENKEEL_PROXMOX_TOKEN or "
          "--proxmox-token-file; or --proxmox-user, with EVENKEEL_PROXMOX_PASSWORD or "
          "--proxmox-password-file. To make a token, on a node:\n" +
          token_commands(8));
    }
    if (!token.empty()) identity_.headers = {"Authorization: PVEAPIToken=" + token};
    for (std::string& host : settings_.hosts) {
      host = url_of_host(host);
      clients_.push_back(std::make_unique<io::HttpClient>(
          io::Connection{
              .url = host + "/api2/json",
              .authority = settings_.authority_file.empty() ? "" : io::read_file(settings_.authority_file),
              .insecure = settings_.insecure,
              .fingerprints = settings_.fingerprints,
              .connect_seconds = settings_.connect_timeout},
          timeout_seconds));
    }
  }

  io::Reply call(const std::string& method, const std::string& path, const Parameters& parameters) override {
    const bool uses_ticket = settings_.token.empty();
    for (const bool last_try : {false, true}) {
      if (uses_ticket && (last_try || clock_.now() - logged_in_at_ > kRenewAfterSeconds)) {
        if (io::Reply refusal = log_in(); !refusal.ok()) return refusal;
      }
      io::Reply reply = send(method, path, parameters, method == "GET");
      if (reply.status != io::http::kUnauthorized || !uses_ticket || last_try) return reply;
    }
    return {};
  }

  [[nodiscard]] std::string name() const override { return settings_.hosts[current_]; }
  [[nodiscard]] std::size_t host_count() const override { return clients_.size(); }
  [[nodiscard]] std::size_t host() const override { return current_; }
  void use_host(std::size_t number) override { current_ = number; }

 private:
  io::Reply log_in() {
    identity_ = {};
    logged_in_at_ = 0;
    io::Reply reply = send("POST", "/access/ticket",
                           {{"username", settings_.user}, {"password", settings_.password}}, true);
    reply.sent = false;
    if (!reply.ok()) return reply;
    io::JsonParser parser;
    const io::Json data = parser.parse(reply.body)["data"];
    if (data["NeedTFA"].flag())
      throw InputError(settings_.user + " needs a second factor. Use an API token instead.");
    identity_.headers = {"Cookie: PVEAuthCookie=" + io::url_encoded(data.required("ticket").text()),
                         "CSRFPreventionToken: " + data.required("CSRFPreventionToken").string()};
    logged_in_at_ = clock_.now();
    return reply;
  }

  io::Reply send(const std::string& method, const std::string& path, const Parameters& parameters,
                 bool repeatable) {
    io::Request request{method, path, "", "application/x-www-form-urlencoded"};
    if (method != "GET") {
      request.body = encoded(parameters);
    } else if (!parameters.empty()) {
      request.path += "?" + encoded(parameters);
    }
    const auto hosts = std::ssize(clients_);
    for (std::int64_t tries = 1;; ++tries) {
      io::Reply reply = clients_[current_]->send(request, identity_);
      if (reply.status != 0 || tries >= hosts * settings_.attempts) return reply;
      current_ = (current_ + 1) % clients_.size();
      if (reply.sent && !repeatable) return reply;
      if (tries % hosts == 0) clock_.sleep(settings_.retry_wait);
    }
  }

  Settings settings_;
  std::vector<std::unique_ptr<io::HttpClient>> clients_;
  std::size_t current_ = 0;
  io::Identity identity_;
  io::SystemClock clock_;
  double logged_in_at_ = 0;
};

}  // namespace

std::string url_of_host(std::string host) {
  if (host.find('@') != std::string::npos)
    throw InputError("--proxmox: an address may not hold a login. Give --proxmox-user.");
  if (host.starts_with("http://")) throw InputError(fmt::format("--proxmox {}: the API needs https.", host));
  if (host.starts_with("https://")) host.erase(0, host.find('/') + 2);
  host = host.substr(0, host.find_first_of("/#"));
  if (!host.starts_with('[') && std::ranges::count(host, ':') > 1) host = "[" + host + "]";
  const bool has_port = !host.ends_with(']') && host.find(':') != std::string::npos;
  return "https://" + host + (has_port ? "" : ":8006");
}

std::unique_ptr<Transport> https_transport(const Settings& settings, double timeout_seconds) {
  return std::make_unique<Https>(settings, timeout_seconds);
}

}  // namespace evenkeel::proxmox
