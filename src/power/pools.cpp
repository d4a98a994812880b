#include "power/pools.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/error.h"
#include "base/host_list.h"
#include "base/text.h"
#include "io/os/files.h"

namespace evenkeel::power {
namespace {

using config::command_in;
using config::given;
using config::SettingValue;
using io::Yaml;
using Count = std::pair<std::string_view, std::int64_t PowerPool::*>;

constexpr std::array<Count, 6> kCounts{{{"min", &PowerPool::min},
                                        {"max", &PowerPool::max},
                                        {"keep-closed", &PowerPool::keep_closed},
                                        {"spare-nodes", &PowerPool::spare_nodes},
                                        {"spare-slots", &PowerPool::spare_slots},
                                        {"max-booting", &PowerPool::max_booting}}};
constexpr std::array<Count, 3> kTimes{
    {{"idle-time", &PowerPool::idle_time}, {"min-on", &PowerPool::min_on}, {"min-off", &PowerPool::min_off}}};

std::string path_in(const Yaml& value) {
  return value.text().empty() ? "" : io::path_named_in(value.file, value.text());
}

std::vector<std::string> hosts_in(const Yaml& value) {
  std::string list = join(value.texts(), ",");
  std::erase(list, ' ');
  try {
    return expand_hosts(list);
  } catch (const InputError& error) {
    // The elements are tried alone only to find the line, since a range may span several of them.
    for (const Yaml& element : value.children) static_cast<void>(hosts_in(element));
    value.fail(fmt::format("{}. Write it like n[1-4], or list names and patterns", error.what()));
  }
}

std::vector<std::pair<std::int64_t PowerPool::*, std::int64_t>> numbers_in(const Yaml& map) {
  std::vector<std::pair<std::int64_t PowerPool::*, std::int64_t>> numbers;
  for (const auto& [key, field] : kCounts) {
    if (map[key].present())
      numbers.emplace_back(field, given(map[key]).count(key == "max-booting" ? 1 : 0, 1'000'000));
  }
  for (const auto& [key, field] : kTimes) {
    if (map[key].present()) numbers.emplace_back(field, std::llround(given(map[key]).seconds_or_zero()));
  }
  return numbers;
}

std::vector<std::string> with_number_keys(std::vector<std::string> keys) {
  for (const auto& count : kCounts) keys.emplace_back(count.first);
  for (const auto& time : kTimes) keys.emplace_back(time.first);
  return keys;
}

/// What `map` sets replaces what `machine` has.
void read_machine(const Yaml& map, Machine& machine) {
  config::require_known_keys(
      map, {"type",   "address",   "port",        "user",     "password", "password-file", "cipher",
            "system", "ca",        "fingerprint", "insecure", "mac",      "agent",         "options",
            "start",  "shut-down", "cut",         "status",   "id",       "idle-watts",    "off-watts"});
  if (map["type"].present()) machine.kind = given(map["type"]).named<Kind>();
  for (const auto& [key, field] : {std::pair{"address", &Machine::address},
                                   {"port", &Machine::port},
                                   {"user", &Machine::user},
                                   {"password", &Machine::password},
                                   {"cipher", &Machine::cipher},
                                   {"system", &Machine::system},
                                   {"mac", &Machine::mac},
                                   {"agent", &Machine::agent},
                                   {"id", &Machine::id}}) {
    if (map[key].present()) machine.*field = map[key].text();
  }
  for (const auto& [key, field] : {std::pair{"start", &Machine::start},
                                   {"shut-down", &Machine::shut_down},
                                   {"cut", &Machine::cut},
                                   {"status", &Machine::status}}) {
    if (map[key].present()) machine.*field = command_in(map[key]);
  }
  if (map["password-file"].present()) machine.password_file = path_in(map["password-file"]);
  if (map["ca"].present()) machine.authority_file = path_in(map["ca"]);
  if (map["fingerprint"].present()) machine.fingerprints = given(map["fingerprint"]).fingerprints();
  for (const Yaml& option : map["options"].members()) machine.options[option.key] = option.text();
  // A fence agent has its own names for these two.
  for (const auto& [key, field] :
       {std::pair{"ip", &Machine::address}, {"ipaddr", &Machine::address}, {"ipport", &Machine::port}}) {
    if (auto option = machine.options.extract(key)) machine.*field = std::move(option.mapped());
  }
  if (machine.address.find('@') != std::string::npos)
    (map["address"].present() ? map["address"] : map)
        .fail("the address holds a login. Give that as user and password");
  machine.insecure = map["insecure"].flag(machine.insecure);
  machine.idle_watts = map["idle-watts"].number(machine.idle_watts);
  machine.off_watts = map["off-watts"].number(machine.off_watts);

  const auto is_byte = [](const std::string& byte) {
    return byte.size() == 2 && lower_case(byte).find_first_not_of("0123456789abcdef") == std::string::npos;
  };
  if (const auto bytes = words_in(machine.mac, ":-");
      !machine.mac.empty() && (bytes.size() != 6 || !std::ranges::all_of(bytes, is_byte))) {
    map["mac"].fail("write it like 02:00:00:aa:bb:cc");
  }
  if (machine.kind == Kind::kFence && machine.agent.empty())
    map.fail("name the agent, such as agent: fence_ipmilan");
}

/// All that tells the driver which machine to switch. Empty for a driver that goes by the node's name.
std::string aim_of(const Machine& machine) {
  if (machine.kind == Kind::kWakeOnLan) return lower_case(machine.mac);
  const bool is_bmc = machine.kind == Kind::kIpmi || machine.kind == Kind::kRedfish;
  if (machine.kind != Kind::kFence && (!is_bmc || machine.address.empty())) return {};
  std::string aim = fmt::format("{} {} {}", lower_case(machine.address), machine.port, machine.system);
  for (const char* key : {"plug", "port", "uuid", "nodename", "target", "switch", "systems_uri"}) {
    if (machine.kind == Kind::kFence && machine.options.contains(key)) aim += " " + machine.options.at(key);
  }
  return aim.find("{node}") == std::string::npos ? aim : "";
}

PoolDrivers read_drivers(const Yaml& entry, std::set<std::string>& addresses) {
  PoolDrivers drivers{.grow = command_in(entry["grow"]),
                      .remove = command_in(entry["remove"]),
                      .force_off = entry["force-off"].flag()};
  read_machine(entry["driver"], drivers.machine);
  for (const Yaml& own : entry["machines"].members()) {
    Machine& machine = drivers.machines[own.key] = drivers.machine;
    read_machine(own, machine);
    // Two nodes behind one address would have one of them switched in place of the other.
    if (const std::string aim = aim_of(machine); !aim.empty() && !addresses.insert(aim).second) {
      own.fail("another node has the same address. Give each its own, or write {node} in it");
    }
  }
  // A node that `machines` leaves out must not get the BMC that its pool names for all.
  if (drivers.machine.kind != Kind::kWakeOnLan && !aim_of(drivers.machine).empty()) {
    if (drivers.machines.empty())
      entry["driver"]["address"].fail(
          "all nodes would have one address. Write {node} in it, or list them under machines");
    drivers.machine = {.kind = Kind::kCommand};
  }
  if (!drivers.machine.mac.empty()) entry["driver"]["mac"].fail("give each node its own, under machines");
  for (const Yaml& hook : entry["hooks"].members()) {
    const auto when = SettingValue{hook.place(), {hook.key}}.named<Hook>();
    if (Command command = command_in(hook); !command.empty()) drivers.hooks[when] = std::move(command);
  }
  for (const auto& [key, field] : {std::pair{"boot-timeout", &PoolDrivers::boot_timeout},
                                   {"off-timeout", &PoolDrivers::off_timeout},
                                   {"command-timeout", &PoolDrivers::command_timeout}}) {
    if (entry[key].present()) drivers.*field = given(entry[key]).seconds();
  }
  return drivers;
}

PowerPool read_pool(const Yaml& entry) {
  PowerPool pool{.name = entry["name"].text(),
                 .selector = SettingValue{entry["selector"].place(), {entry["selector"].text()}}.selector(),
                 .nodes = hosts_in(entry["nodes"]),
                 .priority_label = entry["priority-label"].text(),
                 .power_off = entry["power-off"].flag(),
                 .also_stop = entry["also-stop"].names(),
                 .grows = !command_in(entry["grow"]).empty()};
  if (pool.name.empty()) entry.fail("give each pool a name");
  if (entry["price"].present()) pool.price = given(entry["price"]).money();
  pool.min = pool.grows ? 1 : 0;
  for (const auto& [field, number] : numbers_in(entry)) pool.*field = number;
  if (pool.min > pool.max) entry["min"].fail("it is above max. Lower it");
  if (pool.grows && (pool.min == 0 || !entry["max"].present()))
    entry["grow"].fail(
        "a pool that grows needs a max, and a min of 1 or more so that it has a node to go by");
  if (const Yaml& band = entry["band"]; band.present()) {
    const std::vector<SettingValue> shares = given(band).each_word();
    if (shares.size() == 3) pool.band = {shares[0].share(0), shares[1].share(1), shares[2].share(1)};
    if (!pool.band || pool.band->low > pool.band->target || pool.band->target > pool.band->high)
      band.fail("give three rising percentages: [LOW, TARGET, HIGH]");
  }
  if (const Yaml& slot = entry["slot"]; slot.present()) {
    config::require_known_keys(slot, {"cpu", "memory"});
    pool.slot = {slot["cpu"].present() ? given(slot["cpu"]).millicores() : 0,
                 slot["memory"].present() ? given(slot["memory"]).bytes() : 0};
  }
  if (entry["shrink"].present()) pool.shrink = given(entry["shrink"]).named<Shrink>();
  if (!pool.priority_label.empty()) pool.order = Order::kLabel;
  if (entry["order"].present()) pool.order = given(entry["order"]).named<Order>();
  if (pool.order == Order::kLabel && pool.priority_label.empty())
    entry["order"].fail("name the label with priority-label");
  pool.survive = entry["survive"].present() ? given(entry["survive"]).named<Survive>() == Survive::kNode
                                            : pool.power_off;
  for (const std::string& space : entry["critical-namespaces"].names())
    pool.critical.push_back({.names = {space + "/*"}});
  for (const SettingValue& labels : given(entry["critical-labels"]).each()) {
    static_cast<void>(labels.selector());
    pool.critical.push_back({.labels = labels.text()});
  }
  return pool;
}

std::vector<std::string> pool_keys() {
  return with_number_keys({"name",
                           "selector",
                           "nodes",
                           "band",
                           "slot",
                           "shrink",
                           "order",
                           "priority-label",
                           "price",
                           "critical-namespaces",
                           "critical-labels",
                           "power-off",
                           "survive",
                           "also-stop",
                           "schedules",
                           "driver",
                           "machines",
                           "hooks",
                           "grow",
                           "remove",
                           "force-off",
                           "boot-timeout",
                           "off-timeout",
                           "command-timeout"});
}

/// A pool without `nodes` and `selector` holds every node, but one whose entries are commented out must not.
void keep_empty_if_left_empty(const Yaml& entry, PowerPool& pool, std::vector<std::string>& warnings) {
  const bool no_nodes = config::is_left_empty(entry, "nodes");
  if (!no_nodes && !(config::is_left_empty(entry, "selector") && pool.nodes.empty())) return;
  pool.nodes = {std::string(kNoNode)};
  pool.grows = false;
  warnings.push_back(
      fmt::format("{}: the pool {} holds no node, since its key {} is empty. Fill it, or remove it.",
                  entry.place(), pool.name, no_nodes ? "nodes" : "selector"));
}

Pools read_pools(const Yaml& list, std::vector<std::string>& warnings) {
  Pools all;
  std::set<std::string> addresses;
  for (const Yaml& entry : list.elements()) {
    config::require_known_keys(entry, pool_keys());
    for (const Yaml& schedule : entry["schedules"].elements()) {
      config::require_known_keys(schedule, with_number_keys({"when"}));
      all.schedules.push_back({all.pools.size(),
                               SettingValue{schedule["when"].place(), {schedule["when"].text()}}.weekly(),
                               numbers_in(schedule)});
    }
    PowerPool& pool = all.pools.emplace_back(read_pool(entry));
    keep_empty_if_left_empty(entry, pool, warnings);
    config::warn_of_empty_keys(entry, {"min", "max", "critical-namespaces", "critical-labels"}, warnings);
    config::warn_of_empty_keys(entry["driver"], {"fingerprint", "id"}, warnings);
    if (!all.drivers.emplace(pool.name, read_drivers(entry, addresses)).second)
      entry["name"].fail("two pools have this name. Rename one");
  }
  return all;
}

}  // namespace

config::Section pools_section(Pools& pools) {
  return {.key = "pools",
          .description = "Nodes that are closed, stopped and woken with demand",
          .keys = pool_keys(),
          .is_list = true,
          .store = [&pools](const Yaml& list, std::vector<std::string>& warnings) {
            pools = read_pools(list, warnings);
          }};
}

std::vector<PowerPool> Pools::at(std::int64_t unix_seconds) const {
  std::vector<PowerPool> present = pools;
  for (const Schedule& schedule : schedules) {
    if (!schedule.when.contains(unix_seconds)) continue;
    for (const auto& [field, number] : schedule.changes) present[schedule.pool].*field = number;
  }
  return present;
}

void Pools::drop_drivers() {
  for (PowerPool& pool : pools) pool.grows = false;
  for (auto& [name, own] : drivers)
    own = {.machine = {.idle_watts = own.machine.idle_watts, .off_watts = own.machine.off_watts}};
}

}  // namespace evenkeel::power
