#include "platforms/kubernetes/act/pods.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/json/json_writer.h"
#include "io/os/machine.h"
#include "io/time.h"
#include "platforms/kubernetes/decode/pod.h"
#include "platforms/kubernetes/decode/selectors.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {
namespace {

using namespace io::http;

std::string trouble_of(io::Json status) {
  constexpr std::array<std::string_view, 6> kLasting{"CrashLoopBackOff",     "ImagePullBackOff",
                                                     "InvalidImageName",     "ErrImageNeverPull",
                                                     "CreateContainerError", "CreateContainerConfigError"};
  if (status["phase"].text() == "Failed") {
    return status["reason"].text().empty() ? "Failed" : status["reason"].string();
  }
  for (const char* containers : {"initContainerStatuses", "containerStatuses"}) {
    for (const io::Json container : status[containers].elements()) {
      const std::string_view reason = container["state"]["waiting"]["reason"].text();
      if (std::ranges::count(kLasting, reason) > 0) return std::string(reason);
    }
  }
  return {};
}

Pod pod_of(io::Json json) {
  const io::Json metadata = json["metadata"];
  const io::Json status = json["status"];
  Pod pod{.name_space = std::string(namespace_of(metadata)),
          .name = metadata["name"].string(),
          .uid = metadata["uid"].string(),
          .owner = decode_owner(metadata),
          .labels = decode_labels(metadata["labels"]),
          .node = json["spec"]["nodeName"].string(),
          .nominated = !status["nominatedNodeName"].text().empty(),
          // A pod that has done its work is as good as one that serves.
          .ready = status["phase"].text() == "Succeeded",
          .terminating = metadata["deletionTimestamp"].present(),
          .finished = status["phase"].text() == "Succeeded" || status["phase"].text() == "Failed",
          .ours_to_place = json["spec"]["schedulerName"].text() == kOurName,
          .trouble = trouble_of(status)};
  for (const io::Json gate : json["spec"]["schedulingGates"].elements()) {
    pod.gated = pod.gated || gate["name"].text() == kSteeringMark;
  }
  for (const io::Json condition : status["conditions"].elements()) {
    if (condition["type"].text() == "Ready" && condition["status"].text() == "True") pod.ready = true;
    if (condition["reason"].text() == "Unschedulable") pod.unschedulable = condition["message"].string();
  }
  return pod;
}

std::string path_of(std::string_view name_space, std::string_view name) {
  return fmt::format("/api/v1/namespaces/{}/pods/{}", io::url_encoded(name_space), io::url_encoded(name));
}

/// The UID makes the server refuse if the name now belongs to another pod.
void change(Client& client, const Pod& pod, std::string_view subresource, Patch kind,
            io::OrderedJson metadata, io::OrderedJson rest) {
  metadata["uid"] = pod.uid;
  rest["metadata"] = std::move(metadata);
  const io::Reply reply = client.patch(path_of(pod.name_space, pod.name).append(subresource), kind, rest);
  if (reply.ok()) return;
  const auto now = find_pod(client, pod.key());
  if (now && now->uid == pod.uid) client.fail("change pod " + pod.key(), reply);
}

void move_hash(Client& client, const Pod& pod, std::string_view from, std::string_view to) {
  const std::string* hash = find_label(pod.labels, from);
  if (hash == nullptr) hash = find_label(pod.labels, to);
  if (hash == nullptr) return;
  change(client, pod, "", Patch::kMerge,
         {{"labels", {{std::string(from), nullptr}, {std::string(to), *hash}}}}, {});
}

}  // namespace

std::optional<Pod> find_pod(Client& client, const std::string& key) {
  const std::size_t slash = key.find('/');
  const io::Json json = client.fetch(path_of(key.substr(0, slash), key.substr(slash + 1)));
  return json.present() ? std::optional(pod_of(json)) : std::nullopt;
}

std::vector<Pod> list_pods(Client& client, const std::string& name_space, const std::string& query) {
  std::vector<Pod> pods;
  const std::string prefix = name_space.empty() ? "" : "namespaces/" + io::url_encoded(name_space) + "/";
  client.list("Pod", fmt::format("/api/v1/{}pods{}{}", prefix, query.empty() ? "" : "?", query),
              [&](io::Json json) { pods.push_back(pod_of(json)); });
  return pods;
}

Eviction evict(Client& client, const Pod& pod, bool dry_run, std::optional<std::int64_t> grace_period) {
  using Answer = Eviction::Answer;
  io::OrderedJson options{{"preconditions", {{"uid", pod.uid}}}};
  if (grace_period) options["gracePeriodSeconds"] = *grace_period;
  const io::OrderedJson body = {{"apiVersion", "policy/v1"},
                                {"kind", "Eviction"},
                                {"metadata", {{"name", pod.name}, {"namespace", pod.name_space}}},
                                {"deleteOptions", options}};
  const io::Reply reply =
      client.send({"POST", path_of(pod.name_space, pod.name) + "/eviction" + (dry_run ? "?dryRun=All" : ""),
                   io::compact(body)});
  if (reply.ok()) return {};
  const std::string message = message_in(reply);
  if (reply.status == kNotFound || (reply.status == kConflict && message.find("UID") != std::string::npos)) {
    return {Answer::kGone, "it has gone"};
  }
  // Besides budgets, admission webhooks answer so for a pod that they are making ready to leave.
  if (reply.status == kTooManyRequests) {
    const bool budget = reply.body.find("DisruptionBudget") != std::string::npos;
    return {Answer::kNotNow, budget ? "held by its disruption budget" : "held by the API server: " + message};
  }
  // The API server is well, so this is no outage, and steering must not stay armed for it.
  if (message.find("failed calling webhook") != std::string::npos)
    return {Answer::kNotNow, "held by a webhook that does not answer"};
  const bool ours_to_blame =
      reply.status == kUnauthorized || message.find("cannot create resource") != std::string::npos;
  const bool lasting =
      reply.status / 100 == 4 || message.find("more than one PodDisruptionBudget") != std::string::npos;
  if (!lasting || ours_to_blame || reply.status == kConflict) client.fail("evict pod " + pod.key(), reply);
  return {Answer::kRefused, message};
}

void nominate(Client& client, const Pod& pod, const std::string& node) {
  change(client, pod, "/status", Patch::kMerge, {}, {{"status", {{"nominatedNodeName", node}}}});
}

void lift_gate(Client& client, const Pod& pod) {
  const io::OrderedJson gates = io::OrderedJson::array({{{"name", kSteeringMark}, {"$patch", "delete"}}});
  change(client, pod, "", Patch::kStrategic, {}, {{"spec", {{"schedulingGates", gates}}}});
}

void detach(Client& client, const Pod& pod) { move_hash(client, pod, kTemplateHash, kSurgeMark); }

void reattach(Client& client, const Pod& pod) { move_hash(client, pod, kSurgeMark, kTemplateHash); }

bool bind_pod(Client& client, const Pod& pod, const std::string& node) {
  const io::OrderedJson binding = {{"metadata", {{"name", pod.name}, {"uid", pod.uid}}},
                                   {"target", {{"kind", "Node"}, {"name", node}}}};
  const io::Reply reply =
      client.send({"POST", path_of(pod.name_space, pod.name) + "/binding", io::compact(binding)});
  if (reply.status == kNotFound || reply.status == kConflict) return false;
  client.require("place pod " + pod.key(), reply);
  return true;
}

void mark_unschedulable(Client& client, const Pod& pod, const std::string& message) {
  const io::OrderedJson condition = {{"type", "PodScheduled"},
                                     {"status", "False"},
                                     {"reason", "Unschedulable"},
                                     {"message", message},
                                     {"lastTransitionTime", io::utc_time(io::unix_seconds())}};
  change(client, pod, "/status", Patch::kStrategic, {},
         {{"status", {{"conditions", io::OrderedJson::array({condition})}}}});
}

void leave_event(Client& client, const Pod& pod, const std::string& reason, const std::string& message) {
  const std::string now = io::utc_time(io::unix_seconds());
  const io::OrderedJson event = {{"metadata", {{"generateName", pod.name + "."}}},
                                 {"involvedObject",
                                  {{"apiVersion", "v1"},
                                   {"kind", "Pod"},
                                   {"namespace", pod.name_space},
                                   {"name", pod.name},
                                   {"uid", pod.uid}}},
                                 {"type", reason.starts_with("Failed") ? "Warning" : "Normal"},
                                 {"reason", reason},
                                 {"message", message},
                                 {"source", {{"component", kOurName}}},
                                 {"firstTimestamp", now},
                                 {"lastTimestamp", now},
                                 {"count", 1}};
  static_cast<void>(
      client.send({"POST", fmt::format("/api/v1/namespaces/{}/events", pod.name_space), io::compact(event)}));
}

}  // namespace evenkeel::kubernetes
