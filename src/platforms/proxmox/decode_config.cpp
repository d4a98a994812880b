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

void add_volume(const std::string& key, Properties parts, GuestDetails& details) {
  const std::string name = parts[""] + parts["file"] + parts["volume"];
  if (name == "none" || name.empty()) return;
  const std::size_t colon = name.find(':');
  if (name.starts_with('/') || colon == std::string::npos) {
    if (!is_on(parts["shared"]))
      details.ties.push_back(fmt::format("uses a path or drive of its host ({})", key));
    return;
  }
  if (is_on(parts["shared"])) return;
  const std::string_view file = std::string_view(name).substr(colon + 1);
  // The target makes a cloud-init drive afresh.
  const bool cloud_init = file.find("cloudinit") != std::string_view::npos;
  details.volumes.push_back({.storage = name.substr(0, colon),
                             .size = cloud_init ? 0 : size_in(parts["size"]),
                             .iso = parts["media"] == "cdrom" && !cloud_init,
                             .linked_clone = file.find("base") < file.rfind('/') &&
                                             file.rfind('/') != std::string_view::npos &&
                                             !file.starts_with("iso/"),
                             .qcow2 = file.ends_with(".qcow2")});
}

void add_device(const std::string& key, std::string_view kind, Properties parts, GuestDetails& details) {
  if (!parts["mapping"].empty()) {
    details.mappings.push_back((kind == "usb" ? "usb/" : "pci/") + parts["mapping"]);
  } else if (!is_any(lower_case(parts[""] + parts["host"]), {"spice", "socket"})) {
    details.ties.push_back(fmt::format("has a device of its host ({})", key));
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
  GuestDetails details{.has_snapshots = config["parent"].present()};
  for (const io::Json value : config.members()) {
    const std::string key(value.key());
    const std::string kind = key.substr(0, key.find_last_not_of("0123456789") + 1);
    const auto parts = [&] { return properties(value.text()); };
    if (is_any(kind, {"ide", "sata", "scsi", "virtio", "efidisk", "tpmstate", "unused", "vmstate", "rootfs",
                      "mp"})) {
      add_volume(key, parts(), details);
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
    } else if (kind == "cpu" && !container) {
      details.cpu_type = parts()[""] + parts()["cputype"];
    }
  }
  details.bridges.erase("");
  return details;
}

}  // namespace evenkeel::proxmox
