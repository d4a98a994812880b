#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "io/http/http_server.h"
#include "platform/platform.h"
#include "platforms/kubernetes/api/client.h"

/// The steering gate as an admission webhook that the daemon serves, for clusters that cannot have a
/// MutatingAdmissionPolicy.
namespace evenkeel::kubernetes {

inline constexpr std::string_view kWebhookPath =
    "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/evenkeel-steering";

/// It keeps no state, so any copy of the daemon may answer. Each copy has a certificate of its own, and adds
/// it to those that the API server trusts.
class GateWebhook {
 public:
  /// Throws InputError if the webhook has not been declared, or `address` cannot be served.
  GateWebhook(const Access& access, const std::string& address, platform::Say complain);

 private:
  [[nodiscard]] io::Json declaration();
  void publish();
  void keep_published(const std::stop_token& stop);
  [[nodiscard]] io::ServerResponse review(const io::ServerRequest& incoming);
  [[nodiscard]] bool is_armed_for(const std::string& name_space, io::Json pod);

  platform::Say complain_;
  Client keeper_client_;
  std::mutex mutex_;
  Client review_client_;
  std::string certificate_;
  std::unique_ptr<io::HttpServer> server_;
  std::jthread keeper_;
};

}  // namespace evenkeel::kubernetes
