#include "daemon/web/server.h"

#include <fmt/core.h>

#include <mutex>

#include "base/error.h"
#include "daemon/web/access.h"
#include "daemon/web/assets.h"
#include "daemon/web/page_data.h"
#include "daemon/web/questions.h"
#include "formats/json_output.h"
#include "io/json/json.h"
#include "io/json/json_writer.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "planner/planner.h"
#include "report/document.h"

namespace evenkeel::daemon {
namespace {

using io::ServerRequest;
using io::ServerResponse;
using namespace io::http;

constexpr std::string_view kApi = "/api/v1/";
constexpr std::size_t kLargestOrder = 4096;
constexpr std::size_t kLongestName = 100;

ServerResponse json_reply(std::string body) { return {kOk, "application/json", std::move(body)}; }

ServerResponse file_reply(const std::string& path) {
  const std::string name = path == "/" ? "page.html" : path.substr(1);
  const std::optional<std::string_view> content = asset(name);
  if (!content) return refusal(kNotFound, "there is no such route");
  const char* type = name.ends_with(".js") ? "text/javascript" : "text/plain; charset=utf-8";
  if (name.ends_with(".css")) type = "text/css";
  if (name.ends_with(".html")) type = "text/html; charset=utf-8";
  return {kOk, type, std::string(*content)};
}

/// Throws InputError if the body is not as the route needs it.
Order order_in(const ServerRequest& request, OrderKind kind) {
  io::JsonParser parser;
  const io::Json body = parser.parse(request.body.empty() ? "{}" : request.body);
  const bool decides = kind == OrderKind::kApprove || kind == OrderKind::kReject;
  const std::string name = report::printable(body["by"].text().substr(0, kLongestName));
  return {kind, decides ? body.required("id").string() : "",
          fmt::format("{} from {}", name.empty() ? "the token's holder" : name, request.peer)};
}

class Routes {
 public:
  Routes(const Listening& listening, const Shared& shared)
      : shared_(shared), access_(listening, shared.status.get().origin == Origin::kDemo) {}

  ServerResponse answer(const ServerRequest& request) {
    const std::string route = request.path.starts_with(kApi) ? request.path.substr(kApi.size()) : "";
    const std::optional<OrderKind> order = named<OrderKind>(route);
    if (request.is_post != order.has_value())
      return refusal(kMethodNotAllowed, order ? "this route takes only POST" : "this route takes only GET");
    if (order) return take_order(request, *order);
    if (request.path == "/healthz") return {kOk, "text/plain", "ok\n"};
    const View view = shared_.status.get();
    if (request.path == "/readyz")
      return view.planned && view.error.empty() ? ServerResponse{kOk, "text/plain", "ok\n"}
                                                : ServerResponse{kUnavailable, "text/plain", "not ready\n"};
    if (request.path == "/metrics") return {kOk, "text/plain; version=0.0.4", metrics_text(view)};
    if (auto refused = access_.refuse_reading(request)) return std::move(*refused);
    return route.empty() ? file_reply(request.path) : read(route, request, view);
  }

 private:
  ServerResponse take_order(const ServerRequest& request, OrderKind kind) {
    if (auto refused = access_.refuse_acting(request)) return std::move(*refused);
    if (shared_.status.get().origin == Origin::kDump)
      return refusal(kConflict, "this daemon shows a dump, which nothing can change");
    Order order;
    try {
      order = order_in(request, kind);
    } catch (const InputError& error) {
      return refusal(
          kBadRequest,
          fmt::format(R"(the body: {}. Send JSON such as {{"id": "the id of /api/v1/plan"}})", error.what()));
    }
    const Receipt receipt = shared_.orders.submit(order);
    if (receipt.kind == Receipt::Kind::kNotHeld)
      return refusal(kConflict, "that plan is no longer held, or someone has decided on it already");
    if (receipt.kind == Receipt::Kind::kFailed)
      return refusal(kUnavailable, "nothing was stored: " + receipt.error);
    return {kAccepted, "application/json", formats::done_json("Accepted.")};
  }

  ServerResponse read(const std::string& route, const ServerRequest& request, const View& view) {
    if (route == "state")
      return json_reply(
          state_json(view, access_.lets_act() && view.origin != Origin::kDump, access_.demo_token()));
    if (route == "history") return json_reply(formats::history_json(view.history, view.decisions));
    if (route == "energy") return json_reply(formats::energy_json(view.energy, std::nullopt));
    if (route == "series") return series(request.parameter("range"), view);
    constexpr auto kAboutThePlan = spelt("plan", "overview", "nodes", "explain", "details", "ask");
    if (std::ranges::count(kAboutThePlan, route) == 0) return refusal(kNotFound, "there is no such route");
    if (!view.planned) return refusal(kUnavailable, "there is no plan yet");
    const Planned& planned = *view.planned;
    if (route == "plan")
      return json_reply(formats::plan_json(planned.context(), planned.plan, {{"id", plan_id(view)}}));
    if (route == "overview") return json_reply(overview_json(view));
    if (route == "nodes") return json_reply(nodes_json(planned));
    try {
      return route == "ask" ? ask(request, planned)
                            : explain(request.parameter("name"), planned, route == "details");
    } catch (const PolicyError& error) {
      return refusal(route == "ask" ? kBadRequest : kNotFound, error.what());
    }
  }

  [[nodiscard]] ServerResponse series(const std::string& name, const View& view) const {
    const auto* range = std::ranges::find(kRanges, name.empty() ? "day" : name, &Range::name);
    if (range == kRanges.end()) return refusal(kBadRequest, "range: give day, week or month");
    Chart chart = shared_.trends.chart(*range, io::unix_seconds());
    const std::size_t simulated = view.origin == Origin::kDemo ? add_simulated_past(chart, *range) : 0;
    return json_reply(series_json(chart, *range, simulated));
  }

  ServerResponse explain(const std::string& name, const Planned& planned, bool for_page) {
    // Each takes as much memory as a round's search, so they take turns.
    const std::scoped_lock turn(explaining_);
    const Explanation explanation = planner::explain(planned.context(), planned.plan, name);
    return json_reply(for_page ? details_json(planned, name, explanation)
                               : formats::explanation_json(planned.cluster, explanation));
  }

  ServerResponse ask(const ServerRequest& request, const Planned& planned) {
    const std::unique_lock turn(asking_, std::try_to_lock);
    if (!turn)
      return refusal(kTooManyRequests, "another question is being answered. Ask again in a few seconds");
    return json_reply(answer_json(answer_question(request.query, planned)));
  }

  Shared shared_;
  Access access_;
  std::mutex explaining_;
  std::mutex asking_;
};

}  // namespace

std::unique_ptr<io::HttpServer> serve(const Listening& listening, const Shared& shared) {
  const auto content = [](const std::string& file) { return file.empty() ? "" : io::read_file(file); };
  const auto routes = std::make_shared<Routes>(listening, shared);
  if (listening.certificate_file.empty() != listening.key_file.empty())
    throw InputError("give both --tls-cert and --tls-key, or neither.");
  return std::make_unique<io::HttpServer>(
      io::HttpServer::Setup{"--listen", listening.address, content(listening.certificate_file),
                            content(listening.key_file), kLargestOrder},
      [routes](const ServerRequest& request) { return routes->answer(request); });
}

}  // namespace evenkeel::daemon
