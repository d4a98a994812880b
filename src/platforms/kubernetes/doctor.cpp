#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "base/text.h"
#include "io/json/json_writer.h"
#include "platforms/kubernetes/act/steering.h"
#include "platforms/kubernetes/api/metrics.h"
#include "platforms/kubernetes/kubevirt.h"
#include "platforms/kubernetes/marks.h"
#include "platforms/kubernetes/platform.h"

namespace evenkeel::kubernetes {
namespace {

struct Need {
  std::string_view purpose;
  std::string_view verbs;
  std::string_view group;
  /// With any subresource after a slash.
  std::string_view resource;
  std::string_view name;
  bool in_our_namespace = false;
};

constexpr std::string_view kReading = "reading";
constexpr std::string_view kAdmission = "admissionregistration.k8s.io";
constexpr std::array kNeeds{
    Need{kReading, "list", "", "nodes"},
    Need{kReading, "list", "", "pods"},
    Need{kReading, "list", "", "persistentvolumeclaims"},
    Need{kReading, "list", "", "persistentvolumes"},
    Need{kReading, "list", "", "namespaces"},
    Need{kReading, "list", "policy", "poddisruptionbudgets"},
    Need{kReading, "list", "storage.k8s.io", "csinodes"},
    Need{kReading, "list", "apps", "deployments"},
    Need{"evicting", "get", "", "pods"},
    Need{"evicting", "create", "", "pods/eviction"},
    Need{"evicting", "create", "", "events"},
    Need{"closing and tainting", "get patch", "", "nodes"},
    Need{"gating and surging", "patch", "", "pods"},
    Need{"gating and surging", "patch", "", "pods/status"},
    Need{"gating and surging", "create list patch delete", "", "configmaps", kSteeringName},
    Need{"gating and surging", "get", kAdmission, "mutatingadmissionpolicies", kSteeringName},
    Need{"gating and surging", "get", kAdmission, "mutatingadmissionpolicybindings", kSteeringName},
    Need{"gating and surging", "get", kAdmission, "mutatingwebhookconfigurations", kSteeringName},
    Need{"the daemon", "watch", "", "pods"},
    Need{"the daemon", "watch", "", "nodes"},
    Need{"the daemon", "create", "", "pods/binding"},
    Need{"the Lease", "create get update", "coordination.k8s.io", "leases", kOurName, true},
    Need{"cooldowns", "create get patch", "", "configmaps", kOurName, true},
};

constexpr std::string_view kReadingMachines = "reading KubeVirt";
constexpr std::array kNeedsOfMachines{
    Need{kReadingMachines, "list watch", kubevirt::kGroup, kubevirt::kMachines},
    Need{kReadingMachines, "list watch", kubevirt::kGroup, kubevirt::kMigrations},
    Need{"migrating", "get", kubevirt::kGroup, kubevirt::kMachines},
    Need{"migrating", "create get delete", kubevirt::kGroup, kubevirt::kMigrations},
};

bool is_allowed(Client& client, const Need& need, std::string_view verb, const std::string& name_space) {
  const std::size_t slash = std::min(need.resource.find('/'), need.resource.size());
  const io::OrderedJson attributes = {
      {"verb", verb},
      {"group", need.group},
      {"resource", need.resource.substr(0, slash)},
      {"subresource", need.resource.substr(std::min(slash + 1, need.resource.size()))},
      {"name", need.name},
      {"namespace", need.in_our_namespace ? name_space : ""}};
  const io::Reply reply = client.send({"POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
                                       io::compact({{"spec", {{"resourceAttributes", attributes}}}})});
  client.require("ask what this account may do", reply);
  io::JsonParser parser;
  return parser.parse(reply.body)["status"]["allowed"].flag();
}

void check_permissions(Client& client, std::span<const Need> needs, Health if_lacking,
                       const std::string& name_space, std::vector<Diagnosis>& found) {
  std::vector<std::pair<std::string_view, std::vector<std::string>>> lacking;
  for (const Need& need : needs) {
    if (lacking.empty() || lacking.back().first != need.purpose) lacking.push_back({need.purpose, {}});
    for (const std::string& verb : words_in(need.verbs, " ")) {
      if (is_allowed(client, need, verb, name_space)) continue;
      lacking.back().second.push_back(
          fmt::format("{} {}{}{}", verb, need.resource, need.name.empty() ? "" : " ", need.name));
    }
  }
  for (const auto& [purpose, missing] : lacking) {
    Diagnosis& line =
        found.emplace_back(Diagnosis{fmt::format("rights for {}", purpose), Health::kOk, "granted"});
    if (missing.empty()) continue;
    const bool reading = purpose == kReading || purpose == kReadingMachines;
    line.health = if_lacking;
    line.found = "may not " + join(missing, ", ");
    line.fix = fmt::format("kubectl apply -f deploy/{}.yaml, and bind its roles to this account.",
                           reading ? "read-only" : "acting");
  }
}

Diagnosis check_usage(Client& client, const Measuring& measuring, const Cluster& cluster) {
  const bool needed = static_cast<bool>(measuring.read);
  try {
    const Readings readings = needed ? measuring.read(client) : MetricsApi(client).read();
    std::vector<std::string> unread;
    for (const Node& node : cluster.nodes) {
      if (!readings.nodes.contains(node.name)) unread.push_back(node.name);
    }
    if (unread.empty() || !needed) {
      return {"usage", Health::kOk,
              fmt::format("{}{} measured", needed ? "" : "requests; for --usage actual, ",
                          count_of(std::ssize(cluster.nodes) - std::ssize(unread), "node"))};
    }
    return {"usage", unread.size() == cluster.nodes.size() ? Health::kBroken : Health::kWarning,
            fmt::format("no reading for {}, where nothing can then arrive", some_of(unread)),
            measuring.remedy};
  } catch (const InputError& error) {
    if (needed) return {"usage", Health::kBroken, error.what(), measuring.remedy};
    return {"usage", Health::kOk, "requests; --usage actual would need metrics-server or --prometheus"};
  }
}

Diagnosis check_steering(Client& client, const Cluster& cluster, Steer asked) {
  try {
    const Steer method = choose_steering(client, cluster, asked);
    if (method == Steer::kGate) return {"steering", Health::kOk, "gate"};
    const std::string obstacle = method == Steer::kTaint ? obstacle_to_taints(cluster) : "";
    return {
        "steering", method == Steer::kNone || !obstacle.empty() ? Health::kWarning : Health::kOk,
        fmt::format("{}{}{}", name_of(method), obstacle.empty() ? "" : ", although ", obstacle),
        "The gate steers many moves at once and touches no node: kubectl apply -f deploy/steering-gate.yaml"};
  } catch (const InputError& error) {
    return {"steering", Health::kBroken, "no method will do", error.what()};
  }
}

/// Returns nothing for a cluster without virtual machines.
std::optional<Diagnosis> check_machines(const Records& records) {
  if (std::ranges::count(records.shapes, MachinePart::kLauncher, &PodShape::machine_part) == 0)
    return std::nullopt;
  if (!records.kinds.contains(kubevirt::kMachineKind)) {
    return Diagnosis{"KubeVirt", Health::kWarning, "its machines cannot be read, so they stay",
                     "Apply deploy/read-only.yaml, and check that KubeVirt is installed."};
  }
  if (!records.can_aim_migrations) {
    return Diagnosis{"KubeVirt", Health::kWarning,
                     "a migration cannot name its target, so machines move only for a drain",
                     "Upgrade to KubeVirt 1.6 or later."};
  }
  const auto able = std::ranges::count_if(
      records.machines, [](const auto& machine) { return machine.second.obstacle.empty(); });
  return Diagnosis{
      "KubeVirt", Health::kOk,
      fmt::format("{} of {} can migrate", able, count_of(std::ssize(records.machines), "machine"))};
}

/// Returns the name of a pod of the descheduler, or an empty text.
std::string pod_of_descheduler(const Records& records) {
  const auto pod = std::ranges::find_if(records.pods, [](const auto& entry) {
    return entry.second.shape->controller == Controller::kDescheduler;
  });
  return pod == records.pods.end() ? "" : pod->first;
}

Diagnosis check_other_controllers(Client& client, const Cluster& cluster, std::string descheduler) {
  // Finished pods count too, since the descheduler is usually a CronJob.
  for (const Pod& pod : list_pods(client, "", "labelSelector=app.kubernetes.io%2Fname%3Ddescheduler"))
    descheduler = pod.key();
  if (!descheduler.empty()) {
    return {
        "other controllers", Health::kWarning,
        fmt::format("the descheduler also evicts pods, and may undo moves. It was recognised by its pod {}",
                    descheduler),
        "Suspend its CronJob, or scale its Deployment to zero."};
  }
  std::set<std::string> managers;
  for (const Node& node : cluster.nodes) {
    if (!node.manager.empty()) managers.insert(node.manager);
  }
  if (managers.empty()) return {"other controllers", Health::kOk, "none seen"};
  return {"other controllers", Health::kWarning,
          fmt::format("nodes are managed by {}, so they are only mended",
                      some_of({managers.begin(), managers.end()})),
          "To balance them anyway, give --goal balance, and turn the autoscaler's consolidation off."};
}

}  // namespace

std::vector<Diagnosis> Kubernetes::diagnose() {
  std::vector<Diagnosis> found;
  try {
    const std::string version = client_.fetch("/version").required("gitVersion").string();
    found.push_back({"API server", Health::kOk, fmt::format("{} runs {}", client_.name(), version)});
    check_permissions(client_, kNeeds, Health::kBroken, setup_.settings.name_space, found);
    std::string descheduler;
    std::optional<Diagnosis> machines;
    const Cluster cluster = unmeasured([&](const Records& records) {
      descheduler = pod_of_descheduler(records);
      machines = check_machines(records);
    });
    if (machines) {
      // Pods move without these rights, so their lack breaks nothing.
      check_permissions(client_, kNeedsOfMachines, Health::kWarning, setup_.settings.name_space, found);
      found.push_back(*machines);
    }
    found.push_back(check_usage(client_, setup_.measuring, cluster));
    found.push_back(check_steering(client_, cluster, setup_.settings.steer));
    found.push_back(check_other_controllers(client_, cluster, descheduler));
  } catch (const InputError& error) {
    found.push_back(
        {found.empty() ? "API server" : "the rest", Health::kBroken, "cannot be checked", error.what()});
  }
  return found;
}

}  // namespace evenkeel::kubernetes
