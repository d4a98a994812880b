#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "platforms/gridengine/state.h"
#include "platforms/gridengine/values.h"

namespace evenkeel::gridengine {
namespace {

Amount amount_in(const std::string& text) {
  return std::llround(
      std::clamp(quantity_in(text).value_or(0), 0.0, static_cast<double>(kLargestAmount >> 10)));
}

/// The states in which an administrator, a calendar or a fault keeps jobs away.
bool is_shut(const Instance& instance) {
  return instance.state.find_first_of("dDEsCco") != std::string::npos;
}

void add_sizes(const std::vector<const Instance*>& instances, const Records& records,
               batch::BatchNode& host) {
  Amount free = kAnyCount;
  bool is_taken_whole = false;
  for (const Instance* instance : instances) {
    host.cpus += instance->slots;
    host.cpus_in_use += instance->slots_used;
    for (const auto& [name, value] : instance->values) {
      if (name == "mem_total") host.memory = amount_in(value.text);
      // Its queues together may offer more slots than the host does.
      if (name == "slots" && value.is_of_host) free = amount_in(value.text);
      const auto complex = records.complexes.find(name);
      const bool is_exclusive = complex != records.complexes.end() && complex->second.relation == "EXCL";
      if (is_exclusive && value.is_of_host && amount_in(value.text) == 0) is_taken_whole = true;
    }
  }
  host.cpus = std::min(host.cpus, host.cpus_in_use + free);
  if (host.cpus_in_use > 0 && is_taken_whole) host.cpus_in_use = std::max(host.cpus, host.cpus_in_use);
}

batch::BatchNode host_of(const std::vector<const Instance*>& instances, const Records& records) {
  batch::BatchNode host;
  add_sizes(instances, records, host);
  for (const Instance* instance : instances) {
    host.is_busy = host.is_busy || instance->slots_used > 0 || !instance->running.empty();
    host.responds = host.responds && instance->state.find('u') == std::string::npos;
    host.labels.emplace_back("queue/" + instance->name.substr(0, instance->name.find('@')), "");
    if (instance->state.find_first_not_of("aAuSdDEsCco") != std::string::npos)
      host.unknown_state = instance->state;
    if (const auto mark = instance->values.find(kClosedComplex); mark != instance->values.end())
      host.drain = batch::Drain{"closed", batch::reason_for(mark->second.text)};
  }
  if (const auto arch = instances.front()->values.find("arch"); arch != instances.front()->values.end())
    host.labels.emplace_back("arch", arch->second.text);
  if (std::ranges::all_of(instances, [](const Instance* instance) { return is_shut(*instance); }))
    host.drain = batch::Drain{"disabled", "its queues are in the state " + instances.front()->state, true};
  if (!host.responds) host.power = Power::kUnknown;
  if (is_host(instances.front()->host, records.master)) host.vital = "it hosts Grid Engine's master";
  return host;
}

}  // namespace

batch::BatchNodes hosts_of(const Records& records) {
  std::map<std::string, std::vector<const Instance*>> by_host;
  for (const Instance& instance : records.instances) by_host[instance.host].push_back(&instance);
  batch::BatchNodes hosts;
  for (const auto& [name, instances] : by_host) hosts[name] = host_of(instances, records);
  return hosts;
}

}  // namespace evenkeel::gridengine
