#include "platforms/proxmox/proxlb.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/text.h"

namespace evenkeel::proxmox {
namespace {

using config::Config;
using io::Yaml;

std::string digits(double number) { return fmt::format("{}", number); }

std::string choice_of(const Yaml& value, const std::vector<std::string>& choices) {
  std::string word = lower_case(value.text());
  if (word.empty()) return choices.front();
  if (std::ranges::count(choices, word) == 0) value.fail("give one of " + join(choices, ", "));
  return word;
}

/// Goes through a proxlb.yaml. Whatever it has not taken at the end gets a warning.
class Importer {
 public:
  explicit Importer(const Yaml& document)
      : document_(document), balancing_(document["balancing"]), solver_(document["solver"]) {}

  Config run() {
    solving_ =
        take(solver_, "enable").flag() && choice_of(take(solver_, "mode"), {"shadow", "active"}) == "active";
    import_access(document_["proxmox_api"]);
    import_cluster(document_["proxmox_cluster"]);
    import_goal();
    import_kinds();
    import_pace();
    import_limits();
    for (const Yaml& pool : take(balancing_, "pools").members()) import_pool(pool);
    import_service(document_["service"]);
    warn_of_the_rest(document_);
    return std::move(config_);
  }

 private:
  const Yaml& take(const Yaml& map, std::string_view key) {
    taken_.insert(&map[key]);
    return map[key];
  }

  void copy(const Yaml& map, std::string_view key, std::string ours) {
    if (const Yaml& value = take(map, key); !value.text().empty())
      config_.set(std::move(ours), value.text(), value);
  }

  void set_secret(std::string key, std::string text, const Yaml& from) {
    config_.set(std::move(key), std::move(text), from);
    config_.settings.back().secret = true;
  }

  void import_access(const Yaml& api) {
    // Even without hosts the file is for Proxmox VE, so that it never falls to the default cluster unnoticed.
    const Yaml& hosts = take(api, "hosts");
    if (api.present()) config_.set_list("proxmox", hosts.texts(), hosts);
    const Yaml& user = take(api, "user");
    const Yaml& password = take(api, "pass");
    const Yaml& token = take(api, "token_id");
    const Yaml& secret = take(api, "token_secret");
    if (!password.text().empty() && !(token.text() + secret.text()).empty()) {
      password.fail("a password cannot go with a token. Remove one");
    }
    if (token.text().empty() != secret.text().empty())
      api.fail("give both token_id and token_secret, or neither");
    if (!token.text().empty()) {
      const std::string id = token.text().substr(token.text().find('!') + 1);
      set_secret("proxmox-token", fmt::format("{}!{}={}", user.text(), id, secret.text()), secret);
    } else if (!user.text().empty()) {
      config_.set("proxmox-user", user.text(), user);
    }
    if (!password.text().empty()) set_secret("proxmox-password", password.text(), password);
    if (const Yaml& verify = take(api, "ssl_verification"); !verify.flag(true))
      config_.set("proxmox-insecure", "true", verify);
    copy(api, "timeout", "proxmox-connect-timeout");
    copy(api, "retries", "proxmox-attempts");
    copy(api, "wait_time", "proxmox-retry-wait");
  }

  void import_cluster(const Yaml& cluster) {
    const Yaml& ignore = take(cluster, "ignore_nodes");
    ignored_ = ignore.names();
    if (!ignored_.empty()) config_.set_list("ignore-node", ignored_, ignore);
    const Yaml& maintenance = take(cluster, "maintenance_nodes");
    std::vector<std::string> drained = maintenance.names();
    std::erase_if(drained, [&](const std::string& node) { return std::ranges::count(ignored_, node) > 0; });
    if (!drained.empty()) config_.set_list("maintenance", drained, maintenance);
    import_schedule(cluster["maintenance_nodes_schedule"]);
    if (const Yaml& allowed = take(cluster, "overprovisioning"); !allowed.flag(true)) {
      config_.set("memory-overcommit", "1", allowed);
    }
  }

  void import_schedule(const Yaml& schedule) {
    const double early = take(schedule, "pre-migration").number();
    const double hours = take(schedule, "duration").number();
    std::vector<std::string> windows;
    for (const Yaml& node : take(schedule, "schedules").members()) {
      if (std::ranges::count(ignored_, node.key) > 0) continue;
      for (const std::string& start : node.texts()) {
        windows.push_back(
            fmt::format("{}={} for {}h early {}m", node.key, join(words_in(start, ", "), " "), hours, early));
      }
    }
    if (!windows.empty()) config_.set_list("maintenance-window", windows, schedule);
  }

  void import_goal() {
    const std::string method = choice_of(take(balancing_, "method"), {"memory", "cpu", "disk"});
    const std::string mode = choice_of(take(balancing_, "mode"), {"used", "assigned", "psi"});
    const std::string pressure = (method == "disk" ? "io" : method) + "-pressure";
    config_.set_list("resources", {mode == "psi" ? pressure : method}, balancing_);
    config_.set("usage", mode == "assigned" ? "requests" : "actual", balancing_);

    const Yaml& balanciness = take(balancing_, "balanciness");
    double threshold = std::min(100.0, balanciness.number(10));
    if (solving_) threshold = 30 - 5 * std::clamp(threshold, 1.0, 5.0);
    if (mode == "psi") threshold = std::min(threshold, import_pressure(balancing_["psi"], method));
    config_.set("threshold", digits(threshold), balanciness);
    if (mode != "psi") copy(balancing_, method + "_threshold", "min-load");
    // ProxLB has no limit.
    config_.set("max-moves", "1000", balancing_);

    std::vector<std::string> mend;
    // ProxLB repairs groups even without this key, so only an explicit no turns that off.
    if (take(balancing_, "enforce_affinity").flag(true)) mend = {"apart", "together"};
    if (take(balancing_, "enforce_pinning").flag()) mend.emplace_back("placement");
    config_.set_list("mend", mend.empty() ? std::vector<std::string>{"none"} : mend, balancing_);
    if (const Yaml& enable = take(balancing_, "enable"); !enable.flag())
      config_.set("dry-run", "true", enable);
    if (solving_) config_.set("time-limit", digits(take(solver_, "timeout_seconds").number(30)), solver_);
  }

  /// Gives the pressure from which a node is hot.
  double import_pressure(const Yaml& psi, const std::string& method) {
    double level = 100;
    for (const auto& [theirs, ours] : {std::pair{"nodes", "hot-node"}, std::pair{"guests", "hot-guest"}}) {
      const Yaml& limits = psi[theirs][method];
      if (!limits.present()) continue;
      const double some = take(limits, "pressure_some").number();
      config_.set_list(ours,
                       {digits(take(limits, "pressure_full").number()), digits(some),
                        digits(take(limits, "pressure_spikes").number(100))},
                       limits);
      if (&limits == &psi["nodes"][method]) level = some;
    }
    return level;
  }

  void import_kinds() {
    const Yaml& listed = take(balancing_, "balance_types");
    std::set<std::string> kinds;
    for (const std::string& kind : words_in(lower_case(join(listed.texts(), ",")), ", ")) {
      if (kind != "vm" && kind != "ct") listed.fail("list vm, ct or both");
      kinds.insert(kind);
    }
    for (const std::string kind : {"vm", "ct"}) {
      if (kinds.contains(kind)) continue;
      config_.rules.push_back({HouseRuleKind::kIgnore,
                               fmt::format("balance_types does not list {}", kind),
                               {.labels = "type=" + kind}});
    }
    if (!take(balancing_, "live").flag(true)) {
      config_.rules.push_back(
          {HouseRuleKind::kIgnore, "live migration is off", {.labels = "type=vm,status=running"}});
    }
    std::vector<std::string> allowed;
    if (kinds.contains("ct")) allowed.emplace_back("downtime");
    if (take(balancing_, "with_local_disks").flag(true)) allowed.emplace_back("local-storage");
    if (!allowed.empty()) config_.set_list("allow", allowed, balancing_);
  }

  void import_pace() {
    const Yaml& conntrack = take(balancing_, "with_conntrack_state");
    if (!conntrack.flag(true)) config_.set("drop-connections", "true", conntrack);
    const double jobs = take(balancing_, "parallel_jobs").number(5);
    config_.set("parallel", digits(take(balancing_, "parallel").flag() ? jobs : 1),
                balancing_["parallel_jobs"]);
    copy(balancing_, "max_job_validation", "move-timeout");
    if (const Yaml& inflow = take(balancing_, "max_node_inflow"); inflow.present() || solving_) {
      config_.set("parallel-per-node", digits(inflow.number(1)), inflow);
    }
  }

  void import_limits() {
    if (const Yaml& ratio = take(balancing_, "cpu_overcommit"); ratio.present() || solving_) {
      config_.set("cpu-overcommit", digits(ratio.number(2)), ratio);
    }
    if (solving_ && !take(solver_, "use_reservations").flag(true)) return;
    std::vector<std::string> reserves;
    for (const Yaml& node : balancing_["node_resource_reserve"].members()) {
      if (const Yaml& memory = take(node, "memory"); memory.present()) {
        reserves.push_back(
            fmt::format("{}memory={}Gi", node.key == "defaults" ? "" : node.key + ":", memory.number()));
      }
    }
    if (!reserves.empty()) config_.set_list("reserve", reserves, balancing_["node_resource_reserve"]);
  }

  void import_pool(const Yaml& pool) {
    const std::string name = "pool " + pool.key;
    const WorkloadSelector members{.pools = {pool.key}};
    if (const Yaml& type = take(pool, "type"); !type.text().empty()) {
      const bool together = choice_of(type, {"affinity", "anti-affinity", "anti_affinity"}) == "affinity";
      config_.rules.push_back({together ? HouseRuleKind::kTogether : HouseRuleKind::kApart, name, members});
    }
    const bool strict = take(pool, "strict").flag(true);
    if (const auto nodes = take(pool, "pin").names(); !nodes.empty()) {
      config_.rules.push_back({HouseRuleKind::kPin, name, members, nodes, strict});
    }
    warn_of_the_rest(pool);
  }

  void import_service(const Yaml& service) {
    const auto duration = [&](const Yaml& map, std::string_view key, double usual) {
      const std::string unit = choice_of(take(map, "format"), {"hours", "minutes"});
      return digits(take(map, key).number(usual)) + unit.front();
    };
    if (const Yaml& daemon = take(service, "daemon"); !daemon.flag(true)) config_.set("once", "true", daemon);
    config_.set("interval", duration(service["schedule"], "interval", 12), service["schedule"]);
    const std::string delay = duration(service["delay"], "time", 1);
    if (take(service["delay"], "enable").flag()) config_.set("start-delay", delay, service["delay"]);
    if (const Yaml& level = take(service, "log_level"); level.present()) {
      const std::string word = choice_of(level, {"info", "debug", "warning", "error", "critical"});
      config_.set("log-level", word == "critical" ? "error" : word, level);
    }
    if (const Yaml& master = take(service, "enable_ha"); master.flag())
      config_.set("only-on-ha-master", "true", master);
    if (balancing_["enable"].flag()) config_.set("mode", "auto", balancing_["enable"]);
  }

  void warn_of_the_rest(const Yaml& map) {
    for (const Yaml& member : map.members()) {
      if (taken_.contains(&member) || !member.present()) continue;
      if (member.shape == Yaml::Shape::kMap) {
        warn_of_the_rest(member);
      } else {
        config_.warn(member, "this key has no effect here");
      }
    }
  }

  const Yaml& document_;
  const Yaml& balancing_;
  const Yaml& solver_;
  Config config_{"a proxlb.yaml"};
  std::set<const Yaml*> taken_;
  std::vector<std::string> ignored_;
  bool solving_ = false;
};

}  // namespace

std::optional<Config> import_proxlb(const std::vector<Yaml>& documents) {
  if (documents.size() != 1 || documents.front().shape != Yaml::Shape::kMap) return std::nullopt;
  const Yaml& document = documents.front();
  const bool has_its_keys = document["proxmox_api"].present() || document["proxmox_cluster"].present() ||
                            document["balancing"].present();
  if (!has_its_keys || document["format"].present()) return std::nullopt;
  return Importer(document).run();
}

}  // namespace evenkeel::proxmox
