#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "platforms/slurm/features.h"
#include "platforms/slurm/records.h"

namespace evenkeel::slurm {
namespace {

/// More pending pieces than this, for each node, cannot need any more nodes.
constexpr std::int64_t kMostPiecesForEachCpu = 2;

bool has_any(const NodeRecord& node, std::initializer_list<const char*> states) {
  return std::ranges::any_of(states, [&](const char* state) { return node.states.contains(state); });
}

bool is_understood(const std::string& state) {
  return std::ranges::count(
             std::array{"idle", "mixed", "allocated", "completing", "down", "drain", "not_responding",
                        "planned", "reserved", "cloud", "dynamic_norm", "power_down", "power_up",
                        "powering_down", "powering_up", "powered_down"},
             state) > 0;
}

Node lower_node(const std::string& name, const NodeRecord& record, const Records& records) {
  Node node{.name = name, .labels = {{"node", name}}};
  for (const std::string& feature : record.features) node.labels.emplace_back("feature/" + feature, "");
  for (const std::string& partition : record.partitions)
    node.labels.emplace_back("partition/" + partition, "");
  if (!record.partitions.empty()) node.labels.emplace_back("partition", record.partitions.front());
  std::ranges::sort(node.labels);
  node.labels.erase(std::ranges::unique(node.labels).begin(), node.labels.end());

  if (record.states.contains("reserved")) node.vital = "it is reserved";
  const bool saved =
      std::ranges::find_first_of(record.partitions, records.saving_partitions) != record.partitions.end();
  if (records.saves_power || saved ||
      has_any(record, {"power_down", "power_up", "powering_down", "powering_up", "powered_down"})) {
    node.manager = "Slurm's power saving";
  }
  if (record.states.contains("not_responding")) node.power = Power::kUnknown;
  if (has_any(record, {"powered_down", "powering_down"})) node.power = Power::kOff;
  if (record.states.contains("powering_up")) node.power = Power::kBooting;
  if (std::ranges::any_of(records.controllers,
                          [&](const std::string& host) { return is_host(name, host); })) {
    node.vital = "it hosts Slurm's controller";
  }
  if (const auto strange = std::ranges::find_if_not(record.states, is_understood);
      strange != record.states.end()) {
    node.closure = Closure{fmt::format("in the state {}, which evenkeel leaves alone", *strange)};
  } else if (!record.purpose().empty()) {
    node.closure = our_closure(record.purpose());
    node.closure->reason += fmt::format(" ({})", record.reason);
  } else if (has_any(record, {"drain", "down"})) {
    node.closure =
        Closure{fmt::format("{} ({})", record.states.contains("drain") ? "drained" : "down", record.reason)};
  }
  return node;
}

/// Slurm has tried the nodes that are up, and found no room.
bool lacks_nodes(const std::string& reason) {
  return reason == "Resources" || reason.starts_with("ReqNodeNotAvail") ||
         reason.starts_with("Nodes required for job are");
}

class Lowering {
 public:
  Lowering(const Records& records, std::int64_t now) : records_(records), now_(now) {}

  Cluster run() {
    add_resource("cpu", Unit::kMillicores);
    add_resource("memory", Unit::kBytes);
    for (const auto& [name, record] : records_.nodes) add_node(name, record);
    cluster_.topologies.add(host_topology(cluster_.nodes.size()));
    add_running();
    add_pending();
    std::ranges::sort(workloads_, {}, &Workload::name);
    for (Workload& workload : workloads_) cluster_.workloads.add(std::move(workload));
    if (std::ranges::any_of(cluster_.nodes, [](const Node& node) { return !node.manager.empty(); })) {
      cluster_.notes.emplace_back(
          "Slurm's own power saving is at work, and evenkeel leaves its nodes to it.");
    }
    return std::move(cluster_);
  }

 private:
  ResourceId add_resource(const std::string& name, Unit unit = Unit::kCount) {
    if (const auto known = cluster_.find_resource(name)) return *known;
    for (Node& node : cluster_.nodes) node.capacity.add(0);
    return cluster_.resources.add({name, unit});
  }

  void add_node(const std::string& name, const NodeRecord& record) {
    const NodeId id = cluster_.nodes.add(lower_node(name, record, records_));
    Node& node = cluster_.nodes[id];
    node.capacity = Table<ResourceId, Amount>(cluster_.resources.size());
    node.capacity[kCpu] = 1000 * record.cpus;
    node.capacity[kMemory] = std::max<Amount>(0, record.memory);
    for (const auto& [gres, count] : record.gres) {
      const ResourceId resource = add_resource("gres/" + gres);
      node.capacity[resource] = count;
    }
    if (record.last_busy > 0 && !is_busy(record))
      node.power_info.idle = std::max<std::int64_t>(0, now_ - record.last_busy);
    if (record.last_busy == 0 && record.states.contains("idle") && node.power == Power::kOn)
      cluster_.knows_idle_times = false;
  }

  static bool is_busy(const NodeRecord& node) {
    return node.cpus_in_use > 0 || has_any(node, {"completing", "mixed", "allocated"});
  }

  /// Slurm gives a node's use as a whole, and may hide other people's jobs, so the node's figure is shared
  /// out.
  void add_running() {
    std::map<std::string, std::vector<const JobRecord*>> jobs;
    for (const JobRecord& job : records_.jobs) {
      if (job.state == "PENDING") continue;
      for (const std::string& node : job.running_on) jobs[node].push_back(&job);
    }
    const JobRecord unseen{.id = "unlisted"};
    for (const NodeId id : cluster_.nodes.ids()) {
      const std::string& name = cluster_.nodes[id].name;
      const NodeRecord& node = records_.nodes.at(name);
      std::vector<const JobRecord*>& own = jobs[name];
      if (own.empty() && is_busy(node)) own.push_back(&unseen);
      for (const JobRecord* job : own) {
        Profile profile{.requests = {{kCpu, 1000 * node.cpus_in_use / std::ssize(own)},
                                     {kMemory, node.memory_in_use / std::ssize(own)}},
                        .protections = {{ProtectionKind::kNever, "jobs never move"}}};
        add_gres(*job, profile);
        if (!job->partitions.empty()) profile.labels = {{"partition", job->partitions.front()}};
        workloads_.push_back({.name = fmt::format("job/{}@{}", job->id, name),
                              .profile = cluster_.profiles.add(std::move(profile)),
                              .node = id});
      }
    }
  }

  void add_gres(const JobRecord& job, Profile& profile) {
    for (const auto& [gres, count] : job.gres)
      profile.requests.push_back({add_resource("gres/" + gres), count});
  }

  void add_pending() {
    std::vector<const JobRecord*> queue;
    for (const JobRecord& job : records_.jobs) {
      if (job.state == "PENDING") queue.push_back(&job);
    }
    std::ranges::stable_sort(queue, {}, [](const JobRecord* job) {
      return std::pair{-job->priority, std::stoll(job->id.substr(0, 18))};
    });
    std::int64_t room = 0;
    for (const auto& entry : records_.nodes) room += kMostPiecesForEachCpu * entry.second.cpus;
    std::int32_t rank = 0;
    for (const JobRecord* queued : queue) {
      const JobRecord job = spread_over_nodes(*queued);
      Profile profile = profile_of(job);
      profile.priority = --rank;
      const bool held = !profile.protections.empty();
      for (std::int64_t task = 0; task < (held ? 1 : job.tasks) && (task == 0 || room > 0); ++task) {
        add_pieces(job, task, profile, held ? 1 : job.nodes);
        room -= held ? 0 : job.cpus;
      }
    }
  }

  /// Shares out the GRES that it asks for as a whole, over as few nodes as can have them.
  [[nodiscard]] JobRecord spread_over_nodes(JobRecord job) const {
    for (const auto& [gres, count] : job.gres_in_all) {
      Amount most = 0;
      for (const auto& [name, node] : records_.nodes)
        most = std::max(most, node.gres.contains(gres) ? node.gres.at(gres) : 0);
      if (most > 0) job.nodes = std::max(job.nodes, (count + most - 1) / most);
    }
    for (const auto& [gres, count] : job.gres_in_all)
      job.gres[gres] = std::max(job.gres[gres], (count + job.nodes - 1) / job.nodes);
    return job;
  }

  void add_pieces(const JobRecord& job, std::int64_t task, Profile profile, std::int64_t pieces) {
    if (pieces > 1) {
      profile.gang = true;
      profile.memberships.push_back({cluster_.rules.add({.words = "need for nodes of its own"}), true, true});
    }
    std::int64_t made = 0;
    const auto add = [&](std::int64_t count, std::optional<FilterId> also) {
      if (made == pieces) return;
      Profile own = profile;
      if (also) own.filters.push_back(*also);
      const ProfileId shared = cluster_.profiles.add(std::move(own));
      for (const std::int64_t end = made + std::min(count, pieces - made); made < end; ++made) {
        workloads_.push_back(
            {.name = fmt::format(
                 "job/{}{}{}", job.id, job.tasks > 1 ? fmt::format("#{}", task + 1) : "",
                 pieces > 1 ? fmt::format(".{:0{}}", made + 1, std::to_string(pieces).size()) : ""),
             .profile = shared});
      }
    };
    // The choosiest pieces come first, so that the others do not take their nodes.
    if (!job.required_nodes.empty())
      add(std::ssize(job.required_nodes), among("need for ", job.required_nodes, true));
    for (const auto& counted : counted_features(job.features)) {
      add(counted.second,
          filter("feature " + counted.first, [&](const std::string& /*name*/, const NodeRecord& node) {
            return std::ranges::count(node.features, counted.first) > 0;
          }));
    }
    add(pieces, std::nullopt);
  }

  FilterId filter(const std::string& words,
                  const std::function<bool(const std::string&, const NodeRecord&)>& passes) {
    const auto [at, fresh] = filters_.try_emplace(words);
    if (fresh) {
      Filter made{FilterKind::kPlacement, words};
      for (const auto& [name, node] : records_.nodes) made.allowed.add(passes(name, node));
      at->second = cluster_.filters.add(std::move(made));
    }
    return at->second;
  }

  FilterId among(const std::string& words, const std::vector<std::string>& listed, bool inside) {
    return filter(words + join(listed, ","), [&](const std::string& name, const NodeRecord& /*node*/) {
      return (std::ranges::count(listed, name) > 0) == inside;
    });
  }

  Profile profile_of(const JobRecord& job) {
    const Amount cpus = (job.cpus + job.nodes - 1) / job.nodes;
    const Amount memory =
        job.memory_per_cpu && job.memory < kLargestAmount / cpus ? job.memory * cpus : job.memory;
    Profile profile{.requests = {{kCpu, 1000 * cpus}, {kMemory, memory}}, .needs_empty_node = job.exclusive};
    add_gres(job, profile);
    const bool would_start = lacks_nodes(job.reason) || job.reason == "Priority" || job.reason == "None";
    if (!would_start || job.nodes > std::ssize(records_.nodes))
      profile.protections.push_back({ProtectionKind::kUnjudged, "Slurm holds it for " + job.reason});
    const auto confine = [&](const std::string& words, const auto& passes) {
      profile.filters.push_back(filter(words, passes));
    };
    confine("partition " + join(job.partitions, " or "),
            [&](const std::string& /*name*/, const NodeRecord& node) {
              return std::ranges::find_first_of(node.partitions, job.partitions) != node.partitions.end();
            });
    if (!job.features.empty()) {
      confine("features " + job.features, [&](const std::string& /*name*/, const NodeRecord& node) {
        return has_features(node.features, job.features);
      });
    }
    if (!job.excluded_nodes.empty())
      profile.filters.push_back(among("exclusion of ", job.excluded_nodes, false));
    if (const auto own = records_.reservations.find(job.reservation); own != records_.reservations.end()) {
      profile.filters.push_back(among("reservation of ", own->second, true));
    } else {
      confine("lack of a reservation", [](const std::string& /*name*/, const NodeRecord& node) {
        return !node.states.contains("reserved");
      });
    }
    // Our sums may say that it fits beside running work, but Slurm knows more and says that it does not.
    if (lacks_nodes(job.reason) && job.nodes == 1) {
      confine("wait for a node that is not in use", [&](const std::string& /*name*/, const NodeRecord& node) {
        return !is_busy(node) || !node.purpose().empty();
      });
    }
    return profile;
  }

  const Records& records_;
  std::int64_t now_;
  Cluster cluster_{.name = records_.name,
                   .identity = "slurm/" + records_.name,
                   .platform = "Slurm",
                   .noun = "job",
                   .work_moves = false,
                   .knows_idle_times = true};
  std::vector<Workload> workloads_;
  std::map<std::string, FilterId> filters_;
};

}  // namespace

Cluster lower(const Records& records, std::int64_t now) { return Lowering(records, now).run(); }

}  // namespace evenkeel::slurm
