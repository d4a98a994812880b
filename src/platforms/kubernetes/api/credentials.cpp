#include "platforms/kubernetes/api/credentials.h"

#include <fmt/core.h>

#include <limits>

#include "base/error.h"
#include "io/base64.h"
#include "io/json/json.h"
#include "io/json/json_writer.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "io/time.h"

namespace evenkeel::kubernetes {
namespace {

constexpr std::int64_t kForever = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t kTokenFileSeconds = 60;

std::string request_for(const Plugin& plugin, const io::Connection& connection, bool interactive) {
  io::OrderedJson spec{{"interactive", interactive}};
  if (plugin.wants_cluster) {
    spec["cluster"] = {{"server", connection.url},
                       {"tls-server-name", connection.server_name},
                       {"insecure-skip-tls-verify", connection.insecure},
                       {"certificate-authority-data", io::to_base64(connection.authority)},
                       {"proxy-url", connection.proxy}};
  }
  return io::compact({{"apiVersion", plugin.api_version}, {"kind", "ExecCredential"}, {"spec", spec}});
}

}  // namespace

const io::Identity& Credentials::identity(std::int64_t now) {
  if (fresh_until_ && now < *fresh_until_) return identity_;
  const User& user = access_.user;
  identity_ = {user.impersonation, user.certificate, user.key};
  fresh_until_ = kForever;
  if (!user.token_file.empty()) {
    set_token(io::read_file(user.token_file));
    fresh_until_ = now + kTokenFileSeconds;
  } else if (!user.token.empty()) {
    set_token(user.token);
  } else if (!user.basic.empty()) {
    identity_.headers.push_back("Authorization: Basic " + io::to_base64(user.basic));
  } else if (user.plugin && user.certificate.empty()) {
    try {
      run_plugin(*user.plugin);
    } catch (const InputError& error) {
      discard();
      const std::string& hint = user.plugin->install_hint;
      throw InputError(fmt::format("the credential plugin of {}: {}. {}", access_.name, error.what(),
                                   hint.empty() ? "Check that kubectl get nodes works." : hint));
    }
  }
  return identity_;
}

void Credentials::set_token(std::string_view token) {
  constexpr std::string_view kBlank = " \t\r\n";
  token.remove_prefix(std::min(token.size(), token.find_first_not_of(kBlank)));
  token = token.substr(0, token.find_last_not_of(kBlank) + 1);
  if (token.empty() || token.find_first_of("\r\n") != std::string_view::npos) {
    throw InputError(fmt::format("the token of {} must be one line of text. Issue it again.", access_.name));
  }
  identity_.headers.push_back(fmt::format("Authorization: Bearer {}", token));
}

void Credentials::run_plugin(const Plugin& plugin) {
  io::Program program = plugin.program;
  program.reads_our_input = plugin.input != Plugin::Input::kNever && io::input_is_terminal();
  if (plugin.input == Plugin::Input::kAlways && !program.reads_our_input)
    throw InputError("it needs a terminal");
  program.environment["KUBERNETES_EXEC_INFO"] =
      request_for(plugin, access_.connection, program.reads_our_input);

  io::JsonParser parser;
  const io::Json answer = parser.parse(io::output_of(program));
  if (answer["apiVersion"].text() != plugin.api_version) {
    throw InputError("its answer is not of the configured apiVersion, " + plugin.api_version);
  }
  const io::Json status = answer.required("status");
  identity_.certificate = status["clientCertificateData"].text();
  identity_.key = status["clientKeyData"].text();
  if (!status["token"].text().empty()) {
    set_token(status["token"].text());
  } else if (identity_.certificate.empty() || identity_.key.empty()) {
    throw InputError("its answer holds neither a token nor a certificate with its key");
  }
  // An expiry in another time zone is left to the server's refusal.
  fresh_until_ = io::parse_utc_time(status["expirationTimestamp"].text()).value_or(kForever);
}

}  // namespace evenkeel::kubernetes
