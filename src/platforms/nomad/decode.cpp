#include <algorithm>
#include <array>

#include "io/limits.h"
#include "platforms/nomad/records.h"

namespace evenkeel::nomad {
namespace {

constexpr Amount kMebibyte = Amount{1} << 20;

/// An absent number is zero.
Amount amount_in(io::Json number, Amount unit = 1) {
  // A thousand of the largest must still add up.
  return number.present() ? number.integer_within(0, kLargestAmount / unit / 1024) * unit : 0;
}

void add_texts(io::Json object, Texts& texts) {
  for (const io::Json member : object.members()) texts[std::string(member.key())] = member.text();
}

Size size_in(io::Json resources) {
  return {amount_in(resources["Cpu"]["CpuShares"]), amount_in(resources["Memory"]["MemoryMB"], kMebibyte),
          amount_in(resources["Disk"]["DiskMB"], kMebibyte)};
}

/// Tasks that never run at the same time share their room.
class Phases {
 public:
  void add(io::Json lifecycle, Amount cpu, Amount memory) {
    const std::string_view hook = lifecycle["Hook"].text();
    const std::array runs{hook == "prestart",
                          hook == "prestart" ? lifecycle["Sidecar"].flag() : hook != "poststop",
                          hook == "poststop"};
    for (std::size_t phase = 0; phase < runs.size(); ++phase) {
      sums_.at(phase).cpu = std::min(kLargestAmount, sums_.at(phase).cpu + (runs.at(phase) ? cpu : 0));
      sums_.at(phase).memory =
          std::min(kLargestAmount, sums_.at(phase).memory + (runs.at(phase) ? memory : 0));
    }
  }
  [[nodiscard]] Size largest(Amount disk) const {
    return {std::ranges::max(sums_, {}, &Size::cpu).cpu, std::ranges::max(sums_, {}, &Size::memory).memory,
            disk};
  }

 private:
  std::array<Size, 3> sums_{};
};

void add_placement(io::Json holder, Placement& placement) {
  const auto constraint_of = [](io::Json own) {
    return Constraint{own["LTarget"].string(), own["Operand"].string(), own["RTarget"].string(),
                      std::clamp(own["Weight"].int32(), -100, 100)};
  };
  for (const io::Json own : holder["Constraints"].elements())
    placement.constraints.push_back(constraint_of(own));
  for (const io::Json own : holder["Affinities"].elements())
    placement.affinities.push_back(constraint_of(own));
  for (const io::Json own : holder["Spreads"].elements())
    placement.spreads.push_back({own["Attribute"].string(), std::clamp(own["Weight"].int32(50), 1, 100),
                                 !own["SpreadTarget"].elements().empty()});
}

void add_networks(io::Json networks, GroupRecord& group) {
  for (const io::Json network : networks.elements()) {
    if (!network["Mode"].is_blank()) group.network_mode = network["Mode"].string();
    for (const std::string_view kind : {"ReservedPorts", "DynamicPorts"}) {
      for (const io::Json port : network[kind].elements()) {
        const std::string name = port["HostNetwork"].is_blank() ? "default" : port["HostNetwork"].string();
        if (name.find("${") != std::string::npos) group.unjudged = "host network that depends on the node";
        if (name != "default") group.host_networks.insert(name);
        if (kind == "ReservedPorts" && !port["IgnoreCollision"].flag())
          group.static_ports.insert(port["Value"].integer());
      }
    }
  }
}

GroupRecord decode_group(io::Json json) {
  const io::Json replaces = json["Disconnect"]["Replace"];
  GroupRecord group{
      .count = amount_in(json["Count"]),
      .has_sticky_disk = json["EphemeralDisk"]["Sticky"].flag() || json["EphemeralDisk"]["Migrate"].flag(),
      .is_replaced_when_lost =
          !json["PreventRescheduleOnLost"].flag() && (!replaces.present() || replaces.flag()),
      .max_parallel = json["Migrate"]["MaxParallel"].int32(1)};
  add_placement(json, group.placement);
  add_texts(json["Meta"], group.placement.meta);
  add_networks(json["Networks"], group);
  for (const io::Json volume : json["Volumes"].members())
    group.volumes.push_back({volume["Type"].string(), volume["Source"].string(), volume["ReadOnly"].flag(),
                             volume["PerAlloc"].flag()});
  Phases phases;
  for (const io::Json task : json["Tasks"].elements()) {
    const io::Json resources = task["Resources"];
    add_placement(task, group.placement);
    add_networks(resources["Networks"], group);
    group.drivers.insert(task["Driver"].string());
    phases.add(task["Lifecycle"], amount_in(resources["CPU"]),
               amount_in(resources["MemoryMB"], kMebibyte) + amount_in(resources["SecretsMB"], kMebibyte));
    if (resources["Cores"].integer() > 0) group.unjudged = "reserved cores";
    for (const io::Json device : resources["Devices"].elements()) {
      group.devices[device["Name"].string()] += std::max<Amount>(1, amount_in(device["Count"]));
      if (!device["Constraints"].elements().empty()) group.unjudged = "constraint on a device";
    }
  }
  group.size = phases.largest(amount_in(json["EphemeralDisk"]["SizeMB"], kMebibyte));
  return group;
}

void decode_hardware(io::Json json, NodeRecord& node) {
  const io::Json resources = json["NodeResources"];
  const Size all = size_in(resources);
  const Size reserved = size_in(json["ReservedResources"]);
  node.size = {std::max<Amount>(0, all.cpu - reserved.cpu), std::max<Amount>(0, all.memory - reserved.memory),
               std::max<Amount>(0, all.disk - reserved.disk)};
  node.reserved_ports = json["ReservedResources"]["Networks"]["ReservedHostPorts"].string();
  for (const io::Json group : resources["Devices"].elements()) {
    Devices& devices = node.devices.emplace_back(
        Devices{group["Vendor"].string(), group["Type"].string(), group["Name"].string()});
    for (const io::Json instance : group["Instances"].elements())
      devices.count += instance["Healthy"].flag() ? 1 : 0;
  }
  for (const io::Json network : resources["Networks"].elements())
    node.network_modes.insert(network["Mode"].is_blank() ? "host" : network["Mode"].string());
  for (const io::Json network : resources["NodeNetworks"].elements()) {
    for (const io::Json address : network["Addresses"].elements())
      node.host_networks.insert(address["Alias"].string());
  }
  for (const io::Json driver : json["Drivers"].members()) {
    if (driver["Detected"].flag() && driver["Healthy"].flag()) node.drivers.emplace(driver.key());
  }
  for (const io::Json volume : json["HostVolumes"].members())
    node.host_volumes.emplace(volume.key(), volume["ReadOnly"].flag());
}

std::string namespace_of(io::Json object) {
  return object["Namespace"].is_blank() ? "default" : object["Namespace"].string();
}

bool is_node(io::Json object) { return object["SchedulingEligibility"].present(); }
bool is_allocation(io::Json object) {
  return object["TaskGroup"].present() && object["ClientStatus"].present();
}
bool is_summary(io::Json object) { return object["JobID"].present() && object["Summary"].is_object(); }
bool is_job(io::Json object) { return object.is_object() && object["TaskGroups"].present(); }

void add_job(io::Json json, Records& records) {
  JobRecord job = decode_job(json);
  JobRecord& known = records.jobs[key_of(json)];
  // An allocation carries the version of its job that it runs, which may be an old one.
  if (job.version >= known.version) known = std::move(job);
}

}  // namespace

NodeRecord decode_node(io::Json node) {
  NodeRecord record{.id = node.required("ID").string(),
                    .name = node.required("Name").string(),
                    .datacenter = node["Datacenter"].string(),
                    .pool = node["NodePool"].is_blank() ? "default" : node["NodePool"].string(),
                    .node_class = node["NodeClass"].string(),
                    .status = node["Status"].string(),
                    .is_eligible = node["SchedulingEligibility"].text() == "eligible",
                    .is_draining = node["Drain"].flag() || node["DrainStrategy"].present(),
                    .has_our_drain = node["LastDrain"]["Meta"]["evenkeel"].present(),
                    .is_drain_complete = node["LastDrain"]["Status"].text() == "complete",
                    .modify_index = node["ModifyIndex"].integer(),
                    .status_time = node["StatusUpdatedAt"].integer(),
                    .is_whole = node["Meta"].present() || node["Events"].present(),
                    .most_allocations = amount_in(node["NodeMaxAllocs"])};
  for (const io::Json event : node["Events"].elements()) {
    const std::string_view message = event["Message"].text();
    if (message == "Node marked as eligible for scheduling")
      record.opened_at = event["CreateIndex"].integer();
    if (message.starts_with("Node drain strategy")) record.drained_at = event["CreateIndex"].integer();
  }
  add_texts(node["Attributes"], record.attributes);
  add_texts(node["Meta"], record.meta);
  decode_hardware(node, record);
  return record;
}

AllocationRecord decode_allocation(io::Json allocation) {
  AllocationRecord record{
      .id = allocation.required("ID").string(),
      .job = {namespace_of(allocation), allocation["JobID"].string()},
      .group = allocation["TaskGroup"].string(),
      .name = allocation.required("Name").string(),
      .node_id = allocation["NodeID"].string(),
      .client_status = allocation["ClientStatus"].string(),
      .next_id = allocation["NextAllocation"].string(),
      .job_version = allocation["JobVersion"].integer(allocation["Job"]["Version"].integer()),
      .create_index = allocation["CreateIndex"].integer(),
      .is_leaving =
          allocation["DesiredStatus"].text() != "run" || allocation["DesiredTransition"]["Migrate"].flag(),
      .is_canary = allocation["DeploymentStatus"]["Canary"].flag()};
  if (const io::Json health = allocation["DeploymentStatus"]["Healthy"]; health.present())
    record.is_healthy = health.flag();
  if (const io::Json resources = allocation["AllocatedResources"]; resources.present()) {
    Phases phases;
    for (const io::Json task : resources["Tasks"].members()) {
      const Size own = size_in(task);
      phases.add(resources["TaskLifecycles"][task.key()], own.cpu, own.memory);
    }
    record.size = phases.largest(amount_in(resources["Shared"]["DiskMB"], kMebibyte));
  }
  return record;
}

JobKey key_of(io::Json job) { return {namespace_of(job), job.required("ID").string()}; }

JobRecord decode_job(io::Json job) {
  const bool is_template =
      job["Periodic"].is_object() || (job["ParameterizedJob"].is_object() && !job["Dispatched"].flag());
  JobRecord record{.type = job["Type"].string(),
                   .pool = job["NodePool"].is_blank() ? "default" : job["NodePool"].string(),
                   .priority = job["Priority"].int32(),
                   .version = job["Version"].integer(),
                   .modify_index = job["JobModifyIndex"].integer(),
                   .is_idle = job["Stop"].flag() || is_template};
  for (const io::Json datacenter : job["Datacenters"].elements())
    record.datacenters.push_back(datacenter.string());
  add_placement(job, record.placement);
  add_texts(job["Meta"], record.placement.meta);
  for (const io::Json group : job["TaskGroups"].elements())
    record.groups[group["Name"].string()] = decode_group(group);
  return record;
}

void decode_summary(io::Json summary, Records& records) {
  for (const io::Json group : summary["Summary"].members()) {
    if (const Amount count = group["Queued"].integer(); count > 0)
      records.queued[{namespace_of(summary), summary["JobID"].string()}][std::string(group.key())] = count;
  }
}

bool is_nomad_object(io::Json object) {
  return is_node(object) || is_allocation(object) || is_summary(object) || is_job(object) ||
         is_job(object["Job"]) || object["JobSummary"].present();
}

void decode_object(io::Json object, Records& records) {
  if (is_node(object)) {
    NodeRecord node = decode_node(object);
    NodeRecord& known = records.nodes[node.id];
    if (node.is_whole || !known.is_whole) known = std::move(node);
  } else if (is_allocation(object)) {
    records.allocations.insert_or_assign(object.required("ID").string(), decode_allocation(object));
  } else {
    decode_summary(is_summary(object) ? object : object["JobSummary"], records);
  }
  for (const io::Json job : {object, object["Job"]}) {
    if (is_job(job)) add_job(job, records);
  }
  io::require_at_most(records.nodes.size(), io::kMostNodes, "nodes");
  io::require_at_most(records.allocations.size(), io::kMostWorkloads, "allocations");
}

}  // namespace evenkeel::nomad
