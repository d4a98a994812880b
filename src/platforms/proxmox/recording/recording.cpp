#include "platforms/proxmox/recording/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "base/text.h"
#include "io/json/json_writer.h"
#include "model/policy.h"
#include "platforms/proxmox/recording/pseudonyms.h"

namespace evenkeel::proxmox {
namespace {

using io::OrderedJson;

constexpr std::string_view kOpening = R"({"format":"evenkeel.proxmox-recording/1")";
constexpr const char* kRemoved = "removed";
/// No reply of Proxmox VE nests nearly as deep.
constexpr int kDeepest = 32;

/// A text is kept only if its key is in one of these lists, so that a field which a later version adds cannot
/// leak.
constexpr std::string_view kKeptKeys =
    "affinity Algorithm arch armed-state content crm_state crs exclude flags ha hastate host-arch "
    "local_resources lock "
    "machine mapped-resources model ostype plugintype pveversion release remove_job request_state "
    "resource_mode "
    "resources scope severity shutdown_policy sid State state timeframe cf action service type typefilter "
    "vendor "
    "version vmid";
constexpr std::string_view kNumberKeys =
    "active all arcsize auto-rebalance cdrom cores cpu cpus current disable disk enabled endtime failback "
    "guest limit "
    "live-migration-capable local maxcpu maxdisk maxmem mem memhost memory memtotal memused next-run "
    "nofailback online "
    "quorate quorum_votes restricted shared size sockets starttime strict template time uptime vcpus";
constexpr std::string_view kNameKeys =
    "allowed-nodes allowed_nodes group hookscript host hostname id iface node nodes parent path pool "
    "quorum_names "
    "roleid rule source storage target unavailable_storages volid";
/// These keys may end in a number.
constexpr std::string_view kPropertyKeys =
    "dev efidisk hostpci ide ivshmem map memory mp net parallel rootfs sata scsi serial tpmstate unused usb "
    "vga virtio "
    "virtiofs vmstate";
/// The members of these objects have names for keys.
constexpr std::string_view kKeyedByName =
    "mds mgr mon node not-allowed-nodes not_allowed_nodes permissions referenced_in_snapshot";

/// A message can quote anything, so it is cut down to the words that evenkeel goes by.
std::string gist_of(std::string_view message) {
  constexpr auto kPhrases = std::to_array<std::string_view>(
      {"does not exist", "handler defined for", "ipcc_send_rec", "is locked", "maintenance mode",
       "migrated to rules", "migration aborted", "migration problems", "no quorum", "not enabled",
       "not implemented", "not initialized", "not installed", "Permission check failed", "WARNINGS"});
  const auto* const found = std::ranges::find_if(
      kPhrases, [&](std::string_view phrase) { return message.find(phrase) != std::string_view::npos; });
  return std::string(found == kPhrases.end() ? kRemoved : *found);
}

std::string anonymous_status(const std::string& status) {
  constexpr std::string_view kStates =
      "available down error guest-panicked HEALTH_ERR HEALTH_OK HEALTH_WARN inmigrate internal-error "
      "io-error offline OK ok "
      "online paused postmigrate prelaunch RUNNING running stopped suspended unknown up";
  return is_among(status, kStates) ? status : gist_of(status);
}

/// Keeps of a container's raw line only whether it names something of the host.
std::string anonymous_raw_value(const std::string& key, const std::string& value) {
  if (key == "lxc.idmap") return value;
  std::string first = value.substr(0, value.find_first_of(" \t"));
  if (first.starts_with("lxc-container-default")) return "lxc-container-default";
  for (const char* folder : {"/usr/share/lxc/", "/etc/pve/"}) {
    if (first.starts_with(folder)) return fmt::format("{}{}", folder, kRemoved);
  }
  if (is_among(
          first,
          "/dev/fuse /dev/kmsg /dev/net /dev/net/tun /dev/null /dev/random /dev/urandom /dev/zero /proc /sys "
          "generated unchanged unconfined"))
    return first;
  return fmt::format("{}{}", first.starts_with('/') ? "/" : "", kRemoved);
}

class Anonymizer {
 public:
  explicit Anonymizer(const std::set<std::string>& nodes) : names_(nodes) {}

  /// The route's own words stay, and the node and storage in it are replaced.
  std::string path(const std::string& route) {
    std::vector<std::string> parts = words_in(route, "/");
    for (std::size_t at = 1; at < parts.size(); ++at) {
      if (at == 1 && parts[0] == "nodes") parts[at] = names_.words(io::url_decoded(parts[at]));
      if (at == 3 && parts[2] == "storage") parts[at] = names_.words(io::url_decoded(parts[at]));
    }
    return "/" + join(parts, "/");
  }

  std::string text(const std::string& key, const std::string& given) {
    if (given.empty() || is_among(key, kKeptKeys)) return given;
    if (is_among(key, kNumberKeys) && parse_number<double>(given)) return given;
    if (is_among(key, kNameKeys)) return names_.words(given);
    if (is_among(key.substr(0, key.find_last_not_of("0123456789") + 1), kPropertyKeys))
      return names_.properties(given);
    if (key == "name") return names_.name(given);
    if (key == "tags") return names_.tags(given);
    if (key == "status" || key == "exitstatus") return anonymous_status(given);
    if (key == "upid") return fmt::format("UPID:{}:", names_.name(given));
    if (key == "cpu")
      return given.find("custom-") == std::string::npos ? given.substr(0, given.find(','))
                                                        : "custom-" + names_.name(given);
    if (key == "args" && given.find("vfio-pci") != std::string::npos) return "vfio-pci";
    return key == "message" && given.ends_with(" flag(s) set") ? given : kRemoved;
  }

  // NOLINTNEXTLINE(misc-no-recursion): kDeepest bounds it.
  OrderedJson value(const std::string& key, const OrderedJson& given, int depth) {
    if (depth > kDeepest) return kRemoved;
    if (given.is_string()) return text(key, given.get<std::string>());
    if (!given.is_structured()) return given;
    if (key == "lxc" && given.is_array() && given.size() == 2 && given[0].is_string() && given[1].is_string())
      return OrderedJson::array(
          {given[0], anonymous_raw_value(given[0].get<std::string>(), given[1].get<std::string>())});
    OrderedJson result = given.is_array() ? OrderedJson::array() : OrderedJson::object();
    for (const auto& item : given.items()) {
      if (given.is_array()) {
        result.push_back(value(key, item.value(), depth + 1));
      } else if (is_among(key, kKeyedByName)) {
        result[names_.words(item.key())] = value("", item.value(), depth + 1);
      } else {
        result[item.key()] = value(item.key(), item.value(), depth + 1);
      }
    }
    return result;
  }

 private:
  Pseudonyms names_;
};

/// Returns a discarded value if the body is no JSON.
OrderedJson data_of(const io::Reply& reply) {
  const OrderedJson body = OrderedJson::parse(reply.body, nullptr, false);
  return body.is_object() && body.contains("data") ? body["data"] : body;
}

std::set<std::string> nodes_in(const std::vector<Exchange>& exchanges) {
  std::set<std::string> nodes;
  for (const Exchange& exchange : exchanges) {
    if (exchange.path != "/cluster/resources") continue;
    const OrderedJson rows = data_of(exchange.reply);
    if (!rows.is_array()) continue;
    for (const OrderedJson& row : rows) {
      if (row.contains("node") && row["node"].is_string()) nodes.insert(row["node"].get<std::string>());
    }
  }
  return nodes;
}

/// The rest of Ceph's status has names for keys in too many places, and evenkeel reads none of it.
OrderedJson health_and_monitors(const OrderedJson& status) {
  OrderedJson kept = OrderedJson::object();
  for (const char* key : {"health", "monmap", "quorum_names"}) {
    if (status.contains(key)) kept[key] = status[key];
  }
  return kept;
}

OrderedJson anonymous_exchange(const Exchange& exchange, Anonymizer& anonymizer) {
  OrderedJson json{{"path", anonymizer.path(exchange.path)},
                   {"parameters", OrderedJson::object()},
                   {"status", exchange.reply.status}};
  for (const auto& [key, value] : exchange.parameters) json["parameters"][key] = anonymizer.text(key, value);
  const OrderedJson data = data_of(exchange.reply);
  if (!exchange.reply.ok()) {
    json["reason"] = gist_of(words_of(exchange.reply));
  } else if (!data.is_discarded()) {
    json["data"] =
        anonymizer.value(exchange.path == "/access/permissions" ? "permissions" : "",
                         exchange.path.ends_with("/ceph/status") ? health_and_monitors(data) : data, 0);
  }
  return json;
}

}  // namespace

void require_replaceable(const std::string& file) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(file, unknown) || std::filesystem::is_empty(file, unknown)) return;
  std::string start(kOpening.size(), ' ');
  std::ifstream(file).read(start.data(), std::ssize(start));
  if (start != kOpening)
    throw PolicyError(fmt::format("--record: {} exists and is no recording. Choose another name.", file));
}

std::string anonymous_recording(const std::vector<Exchange>& exchanges, std::int64_t now) {
  Anonymizer anonymizer(nodes_in(exchanges));
  // Each reply has a line of its own, so that the file can be read through before it is sent.
  std::vector<std::string> lines;
  lines.reserve(exchanges.size());
  for (const Exchange& exchange : exchanges)
    lines.push_back(io::compact(anonymous_exchange(exchange, anonymizer)));
  return fmt::format("{},\"recorded_at\":{},\"replies\":[\n{}\n]}}\n", kOpening, now, join(lines, ",\n"));
}

}  // namespace evenkeel::proxmox
