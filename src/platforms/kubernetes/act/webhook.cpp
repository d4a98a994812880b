#include "platforms/kubernetes/act/webhook.h"

#include <fmt/core.h>

#include "io/base64.h"
#include "io/http/certificate.h"
#include "io/json/json_writer.h"
#include "io/os/nap.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {
namespace {

using namespace std::chrono_literals;

/// Within the two seconds for which the API server waits for us.
constexpr double kReviewTimeout = 1.5;
constexpr double kKeeperTimeout = 5;
/// The API server's own limit for an object is 3 MiB.
constexpr std::size_t kLargestReview = std::size_t{4} << 20;
/// Those of copies that have ended are pushed out. A living copy puts its own back.
constexpr int kMostCertificates = 8;
constexpr int kMostPublishConflicts = 5;
constexpr auto kCheckEvery = 15s;

io::Json hook_in(io::Json declaration) {
  for (const io::Json hook : declaration["webhooks"].elements()) return hook;
  throw InputError(
      "--gate-webhook: the cluster does not declare it. Run: kubectl apply -f deploy/steering-webhook.yaml");
}

std::string host_of(io::Json config) {
  if (const io::Json service = config["service"]; service.present())
    return fmt::format("{}.{}.svc", service["name"].text(), service["namespace"].text());
  return std::string(io::host_in(io::split_url(config["url"].string()).value_or(io::UrlParts{}).host));
}

}  // namespace

GateWebhook::GateWebhook(const Access& access, const std::string& address, platform::Say complain)
    : complain_(std::move(complain)),
      keeper_client_(access, kKeeperTimeout),
      review_client_(access, kReviewTimeout) {
  io::Certificate own = io::self_signed(host_of(hook_in(declaration())["clientConfig"]));
  certificate_ = own.certificate;
  server_ = std::make_unique<io::HttpServer>(
      io::HttpServer::Setup{"--gate-webhook", address, std::move(own.certificate), std::move(own.key),
                            kLargestReview},
      [this](const io::ServerRequest& incoming) { return review(incoming); });
  publish();
  keeper_ = std::jthread([this](const std::stop_token& stop) { keep_published(stop); });
}

io::Json GateWebhook::declaration() { return keeper_client_.fetch(std::string(kWebhookPath)); }

void GateWebhook::publish() {
  for (int conflicts = 0;; ++conflicts) {
    const io::Json declared = declaration();
    const io::Json hook = hook_in(declared);
    std::string bundle = io::from_base64(hook["clientConfig"]["caBundle"].text()).value_or("");
    if (bundle.find(certificate_) != std::string::npos) return;
    bundle.insert(0, certificate_);
    std::size_t end = 0;
    for (int kept = 0; kept < kMostCertificates && end != std::string::npos; ++kept)
      end = bundle.find("-----BEGIN", end + 1);
    const io::OrderedJson change = {{"name", hook["name"].text()},
                                    {"clientConfig", {{"caBundle", io::to_base64(bundle.substr(0, end))}}}};
    const io::Reply reply = keeper_client_.patch(
        std::string(kWebhookPath), Patch::kStrategic,
        {{"metadata", {{"resourceVersion", declared["metadata"]["resourceVersion"].text()}}},
         {"webhooks", io::OrderedJson::array({change})}});
    if (reply.status != io::http::kConflict || conflicts == kMostPublishConflicts) {
      keeper_client_.require("publish the webhook's certificate", reply);
      return;
    }
  }
}

void GateWebhook::keep_published(const std::stop_token& stop) {
  while (io::nap(stop, kCheckEvery)) {
    try {
      publish();
    } catch (const InputError& error) {
      complain_(error.what());
    }
  }
}

bool GateWebhook::is_armed_for(const std::string& name_space, io::Json pod) {
  const io::Json::Range owners = pod["metadata"]["ownerReferences"].elements();
  if (owners.empty() || !pod["spec"]["nodeName"].text().empty()) return false;
  for (const io::Json gate : pod["spec"]["schedulingGates"].elements()) {
    if (gate["name"].text() == kSteeringMark) return false;
  }
  const std::scoped_lock lock(mutex_);
  const io::Reply reply = review_client_.send(
      {.path = fmt::format("/api/v1/namespaces/{}/configmaps?fieldSelector=metadata.name%3D{}",
                           io::url_encoded(name_space), kSteeringName)});
  if (!reply.ok()) return false;
  io::JsonParser parser;
  for (const io::Json map : parser.parse(reply.body)["items"].elements()) {
    for (const io::Json owner : owners) {
      if (map["data"][owner["uid"].text()].present()) return true;
    }
  }
  return false;
}

io::ServerResponse GateWebhook::review(const io::ServerRequest& incoming) {
  if (!incoming.is_post) return {io::http::kMethodNotAllowed, "text/plain", "This server takes only POST.\n"};
  io::JsonParser parser;
  const io::Json request = parser.parse(incoming.body).required("request");
  io::OrderedJson response{{"uid", request["uid"].text()}, {"allowed", true}};
  if (const io::Json pod = request["object"]; is_armed_for(request["namespace"].string(), pod)) {
    const io::OrderedJson gate = {{"name", kSteeringMark}};
    const bool first = pod["spec"]["schedulingGates"].elements().empty();
    const io::OrderedJson change = {{"op", "add"},
                                    {"path", first ? "/spec/schedulingGates" : "/spec/schedulingGates/-"},
                                    {"value", first ? io::OrderedJson::array({gate}) : gate}};
    response["patchType"] = "JSONPatch";
    response["patch"] = io::to_base64(io::compact(io::OrderedJson::array({change})));
  }
  return {io::http::kOk, "application/json",
          io::compact(
              {{"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}, {"response", response}})};
}

}  // namespace evenkeel::kubernetes
