#include "daemon/web.h"

#include <fmt/core.h>

#include "daemon/page.h"
#include "formats/json_output.h"
#include "io/base64.h"
#include "io/error.h"
#include "io/files.h"
#include "io/json_text.h"
#include "io/time.h"
#include "model/words.h"

#include "planner/planner.h"

namespace evenkeel::daemon {
namespace {

using io::Served;
using namespace io::http;

constexpr int kUnavailable = 503;
constexpr const char* kJson = "application/json";

Served refusal(int status, const std::string& message) {
  return {status, kJson, io::object({{"error", message}}).text()};
}

/// Takes as long whatever the first difference is.
bool is_same_secret(std::string_view given, std::string_view wanted) {
  unsigned difference = given.size() == wanted.size() ? 0 : 1;
  for (std::size_t at = 0; at < std::min(given.size(), wanted.size()); ++at)
    difference |= static_cast<unsigned char>(given[at] ^ wanted[at]);
  return difference == 0;
}

/// A browser asks for a name and a password, so the token also serves as the password of `evenkeel`.
bool is_let_in(const io::Asked& asked, const std::string& token) {
  return is_same_secret(asked.authorization, "Bearer " + token) ||
         is_same_secret(asked.authorization, "Basic " + io::to_base64("evenkeel:" + token));
}

std::string state_json(const View& view) {
  return io::object({{"format", "evenkeel.daemon/1"},
                     {"role", word_for(view.role)},
                     {"why", view.why},
                     {"held", view.held},
                     {"error", view.error},
                     {"rounds", view.rounds},
                     {"planned_at", view.planned ? io::JsonText(io::utc_time(view.planned_at)) : nullptr}})
      .text();
}

Served answer_api(const io::Asked& asked, const View& view) {
  if (asked.path == "/api/v1/state") return {kOk, kJson, state_json(view)};
  if (asked.path == "/api/v1/history") return {kOk, kJson, formats::history_json(view.history)};
  if (asked.path == "/api/v1/energy") return {kOk, kJson, formats::energy_json(view.energy, std::nullopt)};
  if (asked.path != "/api/v1/plan" && asked.path != "/api/v1/explain")
    return refusal(kNotFound, "there is no such route");
  if (!view.planned) return refusal(kUnavailable, "there is no plan yet");
  const Planned& planned = *view.planned;
  const Scope scope(planned.cluster, planned.policy);
  if (asked.path == "/api/v1/plan") return {kOk, kJson, formats::plan_json(scope, planned.plan)};
  try {
    const auto name = asked.query.find("name");
    return {kOk, kJson,
            formats::explanation_json(
                planned.cluster,
                planner::explain(scope, planned.plan, name == asked.query.end() ? "" : name->second))};
  } catch (const PolicyError& error) {
    return refusal(kNotFound, error.what());
  }
}

Served answer(const io::Asked& asked, const Showcase& showcase, const std::string& token) {
  if (asked.path == "/healthz") return {kOk, "text/plain", "ok\n"};
  const View view = showcase.get();
  if (asked.path == "/readyz")
    return view.planned && view.error.empty() ? Served{kOk, "text/plain", "ok\n"}
                                              : Served{kUnavailable, "text/plain", "not ready\n"};
  if (asked.path == "/metrics") return {kOk, "text/plain; version=0.0.4", metrics_text(view)};
  if (!token.empty() && !is_let_in(asked, token))
    return refusal(kUnauthorized, "give the token, or log in as evenkeel with it");
  // Another site can point its own name at loopback, and would then be allowed to read this one.
  if (token.empty() && !io::is_loopback(asked.host))
    return refusal(kForbidden, "without a token, this answers only to localhost");
  if (asked.path == "/") return {kOk, "text/html; charset=utf-8", std::string(page_html())};
  if (asked.path == "/page.css") return {kOk, "text/css", std::string(page_css())};
  if (asked.path == "/page.js") return {kOk, "text/javascript", std::string(page_js())};
  return answer_api(asked, view);
}

}  // namespace

std::unique_ptr<io::HttpServer> serve(const Listening& listening, const Showcase& showcase) {
  const auto content = [](const std::string& file) { return file.empty() ? "" : io::read_file(file); };
  const std::string token = listening.token_file.empty() ? "" : io::read_token(listening.token_file);
  if (token.empty() && (!io::is_loopback(listening.address) || !listening.token_file.empty())) {
    throw io::InputError(
        fmt::format("--listen {} needs --listen-token-file, with a token in it.", listening.address));
  }
  if (listening.certificate_file.empty() != listening.key_file.empty())
    throw io::InputError("give both --tls-cert and --tls-key, or neither.");
  return std::make_unique<io::HttpServer>(
      io::HttpServer::Setup{"--listen", listening.address, content(listening.certificate_file),
                            content(listening.key_file)},
      [&showcase, token](const io::Asked& asked) { return answer(asked, showcase, token); });
}

}  // namespace evenkeel::daemon
