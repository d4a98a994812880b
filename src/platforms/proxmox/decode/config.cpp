#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "platforms/proxmox/decode.h"

namespace evenkeel::proxmox {
namespace {

using Properties = std::map<std::string, std::string>;

bool is_on(const std::string& value) {
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

bool is_any(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

Amount size_in(std::string_view text) {
  double number = 0;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  const std::size_t unit = end == text.end() ? 0 : std::string_view("KMGT").find(*end) + 1;
  const double bytes = std::ldexp(number, 10 * static_cast<int>(unit));
  return bytes > 0 ? std::llround(std::min(bytes, static_cast<double>(kLargestAmount))) : 0;
}

/// Returns whether every Proxmox VE host has this path.
bool is_on_every_host(std::string_view path) {
  return is_any(path, {"/dev/net", "/dev/net/tun", "/dev/fuse", "/dev/null", "/dev/zero", "/dev/random",
                       "/dev/urandom", "/dev/kmsg", "/proc", "/sys"}) ||
         path.starts_with("/usr/share/lxc/") || path.starts_with("/etc/pve/");
}

/// Reads what a volume's name says: `vm-100-disk-0`, `100/vm-100-disk-0.qcow2`,
/// `base-9-disk-0/vm-100-disk-0`.
Volume volume_named(const std::string& id, VolumeKind kind, bool cdrom) {
  const std::size_t colon = id.find(':');
  const std::string_view file = std::string_view(id).substr(colon + 1);
  const std::size_t slash = file.rfind('/');
  const std::vector<std::string> words = words_in(file.substr(slash + 1), "-.");
  const bool is_disk =
      !file.starts_with("iso/") && words.size() > 2 && is_any(words[0], {"vm", "base", "subvol", "basevol"});
  const bool cloud_init = is_disk && words[2] == "cloudinit";
  return {.storage = id.substr(0, colon),
          .iso = cdrom && !cloud_init,
          .linked_clone = is_disk && slash != std::string_view::npos && file.find("base") < slash,
          .qcow2 = file.ends_with(".qcow2"),
          .id = id,
          .kind = cloud_init ? VolumeKind::kCloudInit : kind,
          .owner = is_disk && !cloud_init ? number_in(words[1]) : 0};
}

bool is_host_path(std::string_view name) {
  return name.starts_with('/') || name.find(':') == std::string_view::npos;
}

void add_volume(const std::string& key, std::string_view kind, Properties parts, GuestDetails& details) {
  const std::string name = parts[""] + parts["file"] + parts["volume"];
  if (name == "none" || name.empty()) return;
  // A migration honours shared=1 only on such a path. For a volume, its storage decides.
  if (is_host_path(name)) {
    if (!is_on(parts["shared"]))
      details.ties.push_back(fmt::format("uses a path or drive of its host ({})", key));
    return;
  }
  VolumeKind how =
      is_any(kind, {"unused", "tpmstate", "rootfs", "mp"}) ? VolumeKind::kExported : VolumeKind::kAttached;
  if (kind == "vmstate") how = VolumeKind::kSavedState;
  Volume& volume = details.volumes.emplace_back(volume_named(name, how, parts["media"] == "cdrom"));
  volume.size = size_in(parts["size"]);
  volume.replicates = parts["media"] != "cdrom" && (parts["replicate"].empty() || is_on(parts["replicate"]));
}

void add_device(const std::string& key, std::string_view kind, Properties parts, GuestDetails& details) {
  const std::string device = parts[""] + parts["host"] + parts["path"];
  if (!parts["mapping"].empty()) {
    details.mappings.push_back((kind == "usb" ? "usb/" : "pci/") + parts["mapping"]);
  } else if (!is_any(lower_case(device), {"spice", "socket"}) &&
             (kind != "dev" || !is_on_every_host(device))) {
    details.ties.push_back(fmt::format("has a device of its host ({})", key));
  }
}

/// Returns whether an `lxc.idmap` line uses host ids beyond those that /etc/subuid grants by default.
bool maps_other_ids(const std::vector<std::string>& words) {
  constexpr std::int64_t kFirst = 100'000;
  constexpr std::int64_t kEnd = 165'536;
  if (words.size() < 4) return true;
  const std::int64_t first = number_in(words[2]);
  return first < kFirst || number_in(words[3]) > kEnd - first;
}

/// Returns whether a container's raw line needs something that only its present host is known to have.
bool needs_its_host(std::string_view key, std::string_view value) {
  const std::vector<std::string> words = words_in(value, " \t");
  if (words.empty()) return false;
  const std::string& first = words.front();
  if (key == "lxc.mount.entry") return first.starts_with('/') && !is_on_every_host(first);
  if (key == "lxc.idmap") return maps_other_ids(words);
  if (key == "lxc.apparmor.profile")
    return !is_any(first, {"unconfined", "generated", "unchanged"}) &&
           !first.starts_with("lxc-container-default");
  if (key.starts_with("lxc.net.")) return key.ends_with(".link");
  const bool names_a_file =
      (key.starts_with("lxc.hook.") && key != "lxc.hook.version" && key != "lxc.hook.start") ||
      is_any(key, {"lxc.include", "lxc.mount.fstab", "lxc.rootfs.path", "lxc.seccomp.profile"});
  return names_a_file && !is_on_every_host(first);
}

/// The configuration gives each raw line as a pair of key and value.
void add_raw_lines(io::Json lines, GuestDetails& details) {
  for (const io::Json line : lines.elements()) {
    std::vector<std::string_view> pair;
    for (const io::Json part : line.elements()) pair.push_back(part.text());
    if (pair.size() == 2 && needs_its_host(pair[0], pair[1]))
      details.ties.push_back(fmt::format("needs a device, file or setting of its host ({})", pair[0]));
  }
}

/// Returns whether the machine type is pinned to QEMU 10.1 or later. An unpinned machine runs whichever
/// version was the newest when it started, which may be older.
bool is_machine_from_10_1(std::string_view machine) {
  const std::string type = properties(machine)[""] + properties(machine)["type"];
  const std::vector<std::string> version = words_in(type.substr(type.rfind('-') + 1), ".+");
  return version.size() > 1 && std::pair{number_in(version[0]), number_in(version[1])} >=
                                   std::pair<std::int64_t, std::int64_t>{10, 1};
}

}  // namespace

Properties properties(std::string_view text) {
  Properties parts;
  for (const std::string& part : words_in(text, ",")) {
    const std::size_t equals = part.find('=');
    parts.try_emplace(equals == std::string::npos ? "" : part.substr(0, equals), part.substr(equals + 1));
  }
  return parts;
}

GuestDetails decode_config(io::Json config, bool container) {
  if (config.members().empty()) config.fail("it is empty");
  GuestDetails details{.has_snapshots = config["parent"].present(),
                       .hook_script = config["hookscript"].string()};
  if (container) {
    add_raw_lines(config["lxc"], details);
  } else {
    details.threads = std::int64_t{config["sockets"].int32(1)} * config["cores"].int32(1);
  }
  for (const io::Json value : config.members()) {
    const std::string key(value.key());
    const std::string kind = key.substr(0, key.find_last_not_of("0123456789") + 1);
    const auto parts = [&] { return properties(value.text()); };
    if (is_any(kind, {"ide", "sata", "scsi", "virtio", "efidisk", "tpmstate", "unused", "vmstate", "rootfs",
                      "mp"})) {
      add_volume(key, kind, parts(), details);
    } else if (is_any(kind, {"hostpci", "usb", "serial", "parallel", "ivshmem", "dev"})) {
      add_device(key, kind, parts(), details);
    } else if (kind == "net") {
      details.bridges.insert(parts()["bridge"]);
    } else if (kind == "virtiofs") {
      details.mappings.push_back("dir/" + parts()[""] + parts()["dirid"]);
    } else if (is_any(kind, {"amd-sev", "intel-tdx"})) {
      details.live_ties.emplace_back("has encrypted memory");
    } else if (kind == "vga" && parts()["clipboard"] == "vnc" &&
               !is_machine_from_10_1(config["machine"].text())) {
      details.live_ties.emplace_back("has a VNC clipboard");
    } else if (kind == "args" && value.text().find("vfio-pci") != std::string_view::npos) {
      details.ties.emplace_back("has a device of its host (args)");
    } else if (kind == "cpu" && !container) {
      details.cpu_type = parts()[""] + parts()["cputype"];
    }
  }
  details.bridges.erase("");
  // The API gives keys in any order, and two readings of one configuration must compare equal.
  std::ranges::sort(details.volumes, {}, &Volume::id);
  for (std::vector<std::string>* list : {&details.mappings, &details.ties, &details.live_ties})
    std::ranges::sort(*list);
  return details;
}

std::set<std::string> decode_bridges(io::Json interfaces) {
  std::set<std::string> bridges;
  for (const io::Json row : interfaces.elements()) {
    if (row["type"].text() == "vnet" || row["active"].flag()) bridges.insert(row["iface"].string());
  }
  return bridges;
}

void decode_local_disks(io::Json disks, GuestDetails& details) {
  for (const io::Json disk : disks.elements()) {
    const std::string id = disk.required("volid").string();
    if (std::ranges::count(details.volumes, id, &Volume::id) > 0) continue;
    if (is_host_path(id)) {
      if (details.ties.empty())
        details.ties.emplace_back("has a snapshot that uses a path or drive of its host");
      continue;
    }
    const VolumeKind kind = disk["is_vmstate"].flag() ? VolumeKind::kSavedState : VolumeKind::kExported;
    Volume& volume = details.volumes.emplace_back(volume_named(id, kind, disk["cdrom"].flag()));
    volume.size = std::clamp<Amount>(disk["size"].integer(), 0, kLargestAmount);
    volume.replicates = !disk["cdrom"].flag() && (!disk["replicate"].present() || disk["replicate"].flag());
  }
  std::ranges::sort(details.volumes, {}, &Volume::id);
}

}  // namespace evenkeel::proxmox
