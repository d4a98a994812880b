#include "daemon/web.h"

#include <fmt/core.h>
#include <openssl/crypto.h>

#include "base/error.h"
#include "base/text.h"
#include "daemon/page.h"
#include "formats/json_output.h"
#include "io/base64.h"
#include "io/json/json_writer.h"
#include "io/os/files.h"
#include "io/time.h"
#include "planner/planner.h"

namespace evenkeel::daemon {
namespace {

using io::ServerResponse;
using namespace io::http;

constexpr int kUnavailable = 503;
constexpr const char* kJson = "application/json";

ServerResponse refusal(int status, const std::string& message) {
  return {status, kJson, io::compact({{"error", message}})};
}

/// The time that this takes does not tell where the two differ.
bool is_same_secret(std::string_view given, std::string_view wanted) {
  return given.size() == wanted.size() && CRYPTO_memcmp(given.data(), wanted.data(), wanted.size()) == 0;
}

/// A browser asks for a name and a password, so the token also serves as the password of `evenkeel`.
bool is_let_in(const io::ServerRequest& request, const std::string& token) {
  return is_same_secret(request.authorization, "Bearer " + token) ||
         is_same_secret(request.authorization, "Basic " + io::to_base64("evenkeel:" + token));
}

std::string state_json(const View& view) {
  return io::compact(
      {{"format", "evenkeel.daemon/1"},
       {"role", word_for(view.role)},
       {"why", view.why},
       {"held", view.held},
       {"error", view.error},
       {"rounds", view.rounds},
       {"planned_at", view.planned ? io::OrderedJson(io::utc_time(view.planned_at)) : io::OrderedJson()}});
}

ServerResponse answer_api(const io::ServerRequest& request, const View& view) {
  if (request.path == "/api/v1/state") return {kOk, kJson, state_json(view)};
  if (request.path == "/api/v1/history") return {kOk, kJson, formats::history_json(view.history)};
  if (request.path == "/api/v1/energy") return {kOk, kJson, formats::energy_json(view.energy, std::nullopt)};
  if (request.path != "/api/v1/plan" && request.path != "/api/v1/explain")
    return refusal(kNotFound, "there is no such route");
  if (!view.planned) return refusal(kUnavailable, "there is no plan yet");
  const Planned& planned = *view.planned;
  const PlanningContext context(planned.cluster, planned.policy);
  if (request.path == "/api/v1/plan") return {kOk, kJson, formats::plan_json(context, planned.plan)};
  try {
    const auto name = request.query.find("name");
    return {kOk, kJson,
            formats::explanation_json(
                planned.cluster,
                planner::explain(context, planned.plan, name == request.query.end() ? "" : name->second))};
  } catch (const PolicyError& error) {
    return refusal(kNotFound, error.what());
  }
}

ServerResponse answer(const io::ServerRequest& request, const SharedStatus& shared_status,
                      const std::string& token) {
  if (request.path == "/healthz") return {kOk, "text/plain", "ok\n"};
  const View view = shared_status.get();
  if (request.path == "/readyz")
    return view.planned && view.error.empty() ? ServerResponse{kOk, "text/plain", "ok\n"}
                                              : ServerResponse{kUnavailable, "text/plain", "not ready\n"};
  if (request.path == "/metrics") return {kOk, "text/plain; version=0.0.4", metrics_text(view)};
  if (!token.empty() && !is_let_in(request, token))
    return refusal(kUnauthorized, "give the token, or log in as evenkeel with it");
  // Another site can point its own name at loopback, and would then be allowed to read this one.
  if (token.empty() && !io::is_loopback(request.host))
    return refusal(kForbidden, "without a token, this answers only to localhost");
  if (request.path == "/") return {kOk, "text/html; charset=utf-8", std::string(page_html())};
  if (request.path == "/page.css") return {kOk, "text/css", std::string(page_css())};
  if (request.path == "/page.js") return {kOk, "text/javascript", std::string(page_js())};
  return answer_api(request, view);
}

}  // namespace

std::unique_ptr<io::HttpServer> serve(const Listening& listening, const SharedStatus& shared_status) {
  const auto content = [](const std::string& file) { return file.empty() ? "" : io::read_file(file); };
  const std::string token = listening.token_file.empty() ? "" : io::read_token(listening.token_file);
  if (token.empty() && (!io::is_loopback(listening.address) || !listening.token_file.empty())) {
    throw InputError(
        fmt::format("--listen {} needs --listen-token-file, with a token in it.", listening.address));
  }
  if (listening.certificate_file.empty() != listening.key_file.empty())
    throw InputError("give both --tls-cert and --tls-key, or neither.");
  return std::make_unique<io::HttpServer>(
      io::HttpServer::Setup{"--listen", listening.address, content(listening.certificate_file),
                            content(listening.key_file)},
      [&shared_status, token](const io::ServerRequest& request) {
        return answer(request, shared_status, token);
      });
}

}  // namespace evenkeel::daemon
