#include "platforms/kubernetes/act/prepull.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "io/json/json_writer.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {
namespace {

constexpr std::size_t kMostUsed = 10;
constexpr std::int64_t kDeadlineSeconds = 1800;

void add_most_used(Client& client, std::set<std::string>& images) {
  std::map<std::string, std::int64_t> users;
  client.list("Pod", "/api/v1/pods", [&](io::Json pod) {
    if (pod["metadata"]["labels"][kPrepullMark].present()) return;
    for (const io::Json container : pod["spec"]["containers"].elements())
      ++users[container["image"].string()];
  });
  std::vector<std::pair<std::string, std::int64_t>> ranked(users.begin(), users.end());
  std::ranges::stable_sort(ranked, std::greater{}, &decltype(ranked)::value_type::second);
  for (std::size_t at = 0; at < std::min(kMostUsed, ranked.size()); ++at) images.insert(ranked[at].first);
}

io::OrderedJson pod_for(const std::string& node, const std::set<std::string>& images) {
  io::OrderedJson containers = io::OrderedJson::array();
  for (const std::string& image : images) {
    // The command does not exist, so nothing of the image ever runs.
    containers.push_back({{"name", fmt::format("image-{}", containers.size())},
                          {"image", image},
                          {"imagePullPolicy", "IfNotPresent"},
                          {"command", io::OrderedJson::array({"/evenkeel-only-pulls"})},
                          {"securityContext",
                           {{"allowPrivilegeEscalation", false},
                            {"capabilities", {{"drop", io::OrderedJson::array({"ALL"})}}}}}});
  }
  const io::OrderedJson confined = {
      {"runAsNonRoot", true}, {"runAsUser", 65534}, {"seccompProfile", {{"type", "RuntimeDefault"}}}};
  return {{"metadata", {{"generateName", "prepull-"}, {"labels", {{std::string(kPrepullMark), ""}}}}},
          {"spec",
           {{"nodeName", node},
            {"restartPolicy", "Never"},
            {"activeDeadlineSeconds", kDeadlineSeconds},
            {"automountServiceAccountToken", false},
            {"tolerations", io::OrderedJson::array({{{"operator", "Exists"}}})},
            {"securityContext", confined},
            {"containers", containers}}}};
}

}  // namespace

std::string prepull(Client& client, const std::string& node, const std::vector<std::string>& images) {
  std::set<std::string> wanted(images.begin(), images.end());
  if (wanted.erase("most-used") > 0) add_most_used(client, wanted);
  if (wanted.empty()) return {};
  const std::string path = fmt::format("/api/v1/namespaces/{}/pods", kPrepullNamespace);
  // Those of earlier times have ended, as Failed.
  static_cast<void>(
      client.send({"DELETE", fmt::format("{}?fieldSelector=status.phase%3DFailed&labelSelector={}", path,
                                         kPrepullMark)}));
  const io::Reply reply = client.send({"POST", path, io::compact(pod_for(node, wanted))});
  return reply.ok() ? ""
                    : fmt::format("no images were pulled ({}{}). Apply deploy/prepull.yaml", reply.failure,
                                  message_in(reply));
}

}  // namespace evenkeel::kubernetes
