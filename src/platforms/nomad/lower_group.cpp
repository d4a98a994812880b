// The rules of one task group.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/house_rules.h"
#include "model/names.h"
#include "platforms/nomad/lowering.h"

namespace evenkeel::nomad {
namespace {

std::string words_of(const Constraint& own) {
  return join(words_in(fmt::format("{} {} {}", own.left, own.operand, own.right), " "), " ");
}

bool is_among(std::int64_t port, const std::string& ranges) {
  return std::ranges::any_of(words_in(ranges, ", "), [&](const std::string& range) {
    const std::vector<std::string> ends = words_in(range, "-");
    return !ends.empty() && parse_number<std::int64_t>(ends.front()) <= port &&
           port <= parse_number<std::int64_t>(ends.back());
  });
}

class GroupLowering {
 public:
  GroupLowering(Lowering& lowering, const JobKey& key, const JobRecord& job, const std::string& name)
      : lowering_(lowering),
        job_(job),
        group_(job.groups.at(name)),
        job_name_(key.first + "/" + key.second),
        name_(job_name_ + "." + name) {
    Texts labels = group_.placement.meta;
    labels.insert(job.placement.meta.begin(), job.placement.meta.end());
    labels.insert({{"namespace", key.first}, {"job", key.second}, {"group", name}});
    profile().labels.assign(labels.begin(), labels.end());
    profile().owner = job.groups.size() == 1 ? job_name_ : name_;
    profile().priority = job.priority;
  }

  LoweredGroup run() && {
    profile().requests = {
        {kCpu, group_.size.cpu}, {kMemory, group_.size.memory}, {kSlots, 1}, {kDisk, group_.size.disk}};
    add_site();
    add_placement(job_.placement, "job " + job_name_);
    add_placement(group_.placement, "group " + name_);
    add_spreads();
    add_networks();
    add_devices();
    for (const VolumeRequest& volume : group_.volumes) add_volume(volume);
    add_protections();
    const auto keep_distinct = [](auto& list) {
      std::ranges::sort(list);
      list.erase(std::ranges::unique(list).begin(), list.end());
    };
    keep_distinct(profile().filters);
    keep_distinct(profile().memberships);
    keep_distinct(profile().protections);
    std::ranges::sort(profile().requests);
    return std::move(lowered_);
  }

 private:
  Profile& profile() { return lowered_.profile; }
  void protect(ProtectionKind kind, std::string words) {
    profile().protections.push_back({kind, std::move(words)});
  }
  void require(FilterKind kind, const std::string& words, const NodeTest& allows) {
    const FilterId id = lowering_.filter(kind, words, allows);
    if (std::ranges::count(lowering_.cluster.filters[id].allowed, false) > 0) profile().filters.push_back(id);
  }
  void join_rule(Rule rule) {
    profile().memberships.push_back({lowering_.rule(std::move(rule)), true, true});
  }

  void add_site() {
    require(FilterKind::kPlacement, "datacenters " + join(job_.datacenters, ", "),
            [&](const NodeRecord& node) {
              return job_.datacenters.empty() ||
                     std::ranges::any_of(job_.datacenters, [&](const std::string& own) {
                       return matches_pattern(own, node.datacenter);
                     });
            });
    require(FilterKind::kPlacement, "node pool " + job_.pool,
            [&](const NodeRecord& node) { return job_.pool == "all" || job_.pool == node.pool; });
    for (const std::string& driver : group_.drivers)
      require(FilterKind::kHardware, "driver " + driver,
              [&](const NodeRecord& node) { return node.drivers.contains(driver); });
  }

  void add_placement(const Placement& placement, const std::string& scope) {
    for (const Constraint& own : placement.constraints) {
      const auto needs_details = [](const std::string& target) {
        return target.starts_with("${attr.") || target.starts_with("${meta.");
      };
      if ((needs_details(own.left) || needs_details(own.right)) &&
          !std::ranges::all_of(lowering_.nodes, &NodeRecord::is_whole)) {
        protect(ProtectionKind::kUnjudged, "constraint on what the input does not show");
      } else if (own.operand == "distinct_hosts") {
        if (std::ranges::count(spelt("0", "f", "false"), lower_case(own.right)) == 0)
          join_rule(
              {.words = "distinct_hosts of " + scope, .topology = lowering_.topology(""), .listed = true});
      } else if (own.operand == "distinct_property") {
        add_distinct_property(own, scope);
      } else {
        require(FilterKind::kPlacement, "constraint " + words_of(own), test_for(own));
      }
    }
    for (const Constraint& own : placement.affinities) {
      const NodeTest matches = test_for(own);
      const auto is_liked = [&](const NodeRecord& node) { return matches(node) == (own.weight > 0); };
      const std::string words =
          fmt::format("affinity {} {}", own.weight > 0 ? "for" : "against", words_of(own));
      if (own.weight != 0)
        profile().preferences.push_back(
            {lowering_.filter(FilterKind::kPlacement, words, is_liked), std::abs(own.weight)});
    }
  }

  void add_distinct_property(const Constraint& own, const std::string& scope) {
    const Constraint is_set{own.left, "is_set"};
    require(FilterKind::kPlacement, "constraint " + words_of(is_set), test_for(is_set));
    if (own.right.empty() || own.right == "1") {
      join_rule({.words = fmt::format("distinct_property {} of {}", own.left, scope),
                 .topology = lowering_.topology(own.left),
                 .listed = true});
    } else {
      lowered_.limited_properties.push_back(own.left);
    }
  }

  /// Even a job's spread counts each group by itself. One with targets has no even split to prefer.
  void add_spreads() {
    for (const Placement* placement : {&job_.placement, &group_.placement}) {
      for (const Spread& spread : placement->spreads) {
        if (spread.has_targets) {
          lowered_.targeted_spreads.push_back(spread);
          continue;
        }
        join_rule({.kind = RuleKind::kSpread,
                   .words = fmt::format("spread of {} by {}", name_, spread.attribute),
                   .topology = lowering_.topology(spread.attribute),
                   .preference = spread.weight});
      }
    }
  }

  void add_networks() {
    if (const std::string& mode = group_.network_mode; !mode.empty() && mode != "none")
      require(FilterKind::kHardware, "network mode " + mode,
              [&](const NodeRecord& node) { return node.network_modes.contains(mode); });
    for (const std::string& network : group_.host_networks)
      require(FilterKind::kHardware, "host network " + network,
              [&](const NodeRecord& node) { return node.host_networks.contains(network); });
    // Two host networks may be one address, so a port counts as taken on all of them.
    for (const std::int64_t port : group_.static_ports) {
      const std::string words = fmt::format("{} {}", kStaticPort, port);
      join_rule({.words = words, .topology = lowering_.topology("")});
      require(FilterKind::kHardware, words + ", which some nodes reserve",
              [&](const NodeRecord& node) { return !is_among(port, node.reserved_ports); });
    }
  }

  /// Devices are counted by type, so a node suits a model only if all its devices of that type are that
  /// model.
  void add_devices() {
    std::map<ResourceId, Amount> counts;
    for (const auto& [name, count] : group_.devices) {
      const std::vector<std::string> parts = words_in(name, "/");
      if (parts.empty()) continue;
      const std::string& type = parts[parts.size() == 1 ? 0 : 1];
      counts[lowering_.devices_of(type)] += count;
      const auto suits = [&](const Devices& own) {
        const std::string whole = fmt::format("{}/{}/{}/", own.vendor, own.type, own.name);
        return own.type != type || parts.size() == 1 || whole.starts_with(join(parts, "/") + "/");
      };
      require(FilterKind::kHardware, "device " + name,
              [&](const NodeRecord& node) { return std::ranges::all_of(node.devices, suits); });
    }
    for (const auto& [resource, count] : counts) profile().requests.push_back({resource, count});
  }

  void add_volume(const VolumeRequest& volume) {
    if (volume.type == "csi" || volume.is_per_allocation) {
      protect(ProtectionKind::kUnjudged, volume.type == "csi" ? "CSI volume" : "volume for each allocation");
      return;
    }
    require(FilterKind::kHardware,
            fmt::format("{}host volume {}", volume.is_read_only ? "" : "writable ", volume.source),
            [&](const NodeRecord& node) {
              const auto own = node.host_volumes.find(volume.source);
              return own != node.host_volumes.end() && (volume.is_read_only || !own->second);
            });
    if (!volume.is_read_only) protect(ProtectionKind::kLocalStorage, "writable host volume");
  }

  void add_protections() {
    profile().per_node = job_.type == "system";
    if (job_.type == "system" || job_.type == "sysbatch") protect(ProtectionKind::kNever, job_.type + " job");
    if (job_.type == "sysbatch") profile().not_restarted = "it is a sysbatch job";
    if (job_.type == "batch") protect(ProtectionKind::kJobs, "batch job");
    if (job_.type == "service" && group_.count == 1) protect(ProtectionKind::kDowntime, "only replica");
    if (group_.has_sticky_disk) protect(ProtectionKind::kLocalStorage, "sticky ephemeral disk");
    if (!group_.unjudged.empty()) protect(ProtectionKind::kUnjudged, group_.unjudged);
    if (!group_.is_replaced_when_lost) profile().not_restarted = "its group is not replaced when lost";
    if (const std::string* wish = find_label(profile().labels, "evenkeel.move");
        wish != nullptr && lower_case(*wish) == "never")
      protect(ProtectionKind::kNever, "meta evenkeel.move = never");
  }

  Lowering& lowering_;
  const JobRecord& job_;
  const GroupRecord& group_;
  std::string job_name_;
  std::string name_;
  LoweredGroup lowered_;
};

}  // namespace

LoweredGroup lower_group(Lowering& lowering, const JobKey& key, const JobRecord& job,
                         const std::string& name) {
  return GroupLowering(lowering, key, job, name).run();
}

}  // namespace evenkeel::nomad
