#include <fmt/core.h>

#include "formats/job_request_json.h"
#include "formats/json_writing.h"
#include "formats/snapshot.h"
#include "model/names.h"

namespace evenkeel::formats {
namespace {

template <typename Values, typename Write>
void add_list(OrderedJson& json, const char* key, const Values& values, Write write) {
  for (const auto& value : values) json[key].push_back(write(value));
}

OrderedJson record(const Resource& resource) {
  return {{"record", "resource"},
          {"name", resource.name},
          {"unit", name_of(resource.unit)},
          {"requests_fit", name_of(resource.requests_fit)},
          {"measured_use_fits", resource.measured_use_fits}};
}

OrderedJson record(const Node& node) {
  OrderedJson json{{"record", "node"}, {"name", node.name}, {"power", name_of(node.power)}};
  for (const auto& [key, value] : node.labels) json["labels"][key] = value;
  add_list(json, "capacity", node.capacity, std::identity{});
  if (node.own_use) json["own_use"] = *node.own_use;
  if (const auto& closure = node.closure) {
    json["closure"] = {{"reason", closure->reason}, {"ours", closure->ours}, {"drains", closure->drains}};
  }
  if (!node.manager.empty()) json["manager"] = node.manager;
  if (!node.undisturbed.empty()) json["undisturbed"] = node.undisturbed;
  if (node.permanent) json["permanent"] = true;
  if (!node.aside.empty()) json["aside"] = node.aside;
  if (node.outside_spread) json["outside_spread"] = true;
  if (!node.node_set.empty()) json["node_set"] = node.node_set;
  if (!node.vital.empty()) json["vital"] = node.vital;
  if (!node.holds_data.empty()) json["holds_data"] = node.holds_data;
  if (node.price) json["price_in_millionths"] = *node.price;
  if (node.votes > 0) json["votes"] = node.votes;
  if (const PowerInfo& own = node.power_info; own != PowerInfo{}) {
    json["vigil"] = {
        {"idle", own.idle},         {"in_state", own.in_state},       {"idle_watts", own.idle_watts},
        {"disabled", own.disabled}, {"not_to_stop", own.not_to_stop}, {"not_to_wake", own.not_to_wake},
        {"notice", own.notice}};
    if (own.failed_to_open) json["vigil"]["failed_to_open"] = true;
  }
  return json;
}

OrderedJson record(const Filter& filter) {
  std::string allowed;
  for (const bool passes : filter.allowed) allowed += passes ? 'y' : 'n';
  OrderedJson json{
      {"record", "filter"}, {"kind", name_of(filter.kind)}, {"words", filter.words}, {"allowed", allowed}};
  if (filter.holds_data) json["holds_data"] = true;
  if (!filter.selectors) return json;
  json["selectors"] = list_of(*filter.selectors, [](const Selector& selector) {
    return list_of(selector, [](const Requirement& need) {
      return OrderedJson{{"key", need.key}, {"match", name_of(need.match)}, {"values", need.values}};
    });
  });
  return json;
}

OrderedJson record(const Topology& topology) {
  OrderedJson json{{"record", "topology"}, {"name", topology.name}};
  add_list(json, "domains", topology.domain, std::identity{});
  return json;
}

OrderedJson record(const Rule& rule) {
  return {{"record", "rule"},
          {"kind", name_of(rule.kind)},
          {"words", rule.words},
          {"topology", rule.topology},
          {"preference", rule.preference},
          {"listed", rule.listed},
          {"yields_when_crowded", rule.yields_when_crowded},
          {"max_skew", rule.max_skew},
          {"min_domains", rule.min_domains},
          {"skips_closed_nodes", rule.skips_closed_nodes}};
}

OrderedJson record(const Budget& budget) {
  return {{"record", "budget"}, {"words", budget.words}, {"per_wave", budget.per_wave}};
}

OrderedJson record(const Profile& profile) {
  OrderedJson json{{"record", "profile"},
                   {"priority", profile.priority},
                   {"per_node", profile.per_node},
                   {"dormant", profile.dormant},
                   {"keeps_identity", profile.keeps_identity}};
  if (!profile.owner.empty()) json["owner"] = profile.owner;
  if (!profile.not_restarted.empty()) json["not_restarted"] = profile.not_restarted;
  if (const Boxed<Failover>& own = profile.failover) {
    json["failover"] = {
        {"unmanaged", own->unmanaged}, {"needs_room", own->needs_room}, {"examined", own->examined}};
    add_list(json["failover"], "filters", own->filters, std::identity{});
    add_list(json["failover"], "ranks", own->ranks, std::identity{});
  }
  if (const Boxed<SharedStorage>& own = profile.shared_storage) {
    json["shared_storage"] = {{"single_node", own->is_single_node}};
    add_list(json["shared_storage"], "filters", own->filters, std::identity{});
  }
  if (profile.gang) json["gang"] = true;
  if (profile.needs_empty_node) json["needs_empty_node"] = true;
  if (profile.job != JobRequest{}) json["job"] = job_request_json(profile.job);
  for (const auto& [key, value] : profile.labels) json["labels"][key] = value;
  add_list(json, "requests", profile.requests, [](const Request& request) {
    return OrderedJson{{"resource", request.resource}, {"amount", request.amount}};
  });
  add_list(json, "filters", profile.filters, std::identity{});
  add_list(json, "preferences", profile.preferences, [](const Preference& wish) {
    return OrderedJson{{"filter", wish.filter}, {"weight", wish.weight}};
  });
  add_list(json, "memberships", profile.memberships, [](const Membership& member) {
    return OrderedJson{{"rule", member.rule}, {"bound", member.bound}, {"counted", member.counted}};
  });
  add_list(json, "budgets", profile.budgets, std::identity{});
  add_list(json, "protections", profile.protections, [](const Protection& protection) {
    return OrderedJson{{"guard", name_of(protection.kind)}, {"words", protection.words}};
  });
  return json;
}

OrderedJson record(const Workload& workload, const std::string& alias) {
  OrderedJson json{{"record", "workload"}, {"name", workload.name}, {"profile", workload.profile}};
  if (!alias.empty()) json["alias"] = alias;
  if (workload.node) json["node"] = *workload.node;
  if (workload.measured) json["measured"] = *workload.measured;
  if (workload.disk != 0) json["disk"] = workload.disk;
  if (workload.move_cost) json["move_cost"] = move_cost_json(*workload.move_cost);
  return json;
}

}  // namespace

std::string snapshot_json(const Cluster& cluster) {
  std::string text = fmt::format(R"({{"format":"{}","items":[)", kSnapshotFormat);
  std::size_t count = 0;
  const auto write = [&](const OrderedJson& json) {
    text.append(count++ == 0 ? "\n" : ",\n").append(io::compact(json));
  };
  const auto write_all = [&](const auto& table) {
    for (const auto& value : table) write(record(value));
  };
  write({{"record", "cluster"},
         {"name", cluster.name},
         {"identity", cluster.identity},
         {"platform", cluster.platform},
         {"noun", cluster.noun},
         {"default_usage", name_of(cluster.default_figure)},
         {"gaps", cluster.gaps},
         {"notes", cluster.notes},
         {"work_moves", cluster.work_moves},
         {"knows_idle_times", cluster.knows_idle_times},
         {"spare_votes", cluster.spare_votes ? OrderedJson(*cluster.spare_votes) : OrderedJson()},
         {"failover_votes", or_null(cluster.failover_votes)},
         {"incoming", cluster.incoming}});
  write_all(cluster.resources);
  write_all(cluster.nodes);
  write_all(cluster.filters);
  write_all(cluster.topologies);
  write_all(cluster.rules);
  write_all(cluster.budgets);
  write_all(cluster.profiles);
  for (const WorkloadId id : cluster.workloads.ids())
    write(record(cluster.workloads[id], cluster.alias_of(id)));
  return text.append(fmt::format("\n],\"records\":{}}}\n", count));
}

}  // namespace evenkeel::formats
