#include "platforms/proxmox/recording/pseudonyms.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace evenkeel::proxmox {
namespace {

bool is_digits(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

bool is_among(std::string_view word, std::string_view words) {
  return !word.empty() && word.find(' ') == std::string_view::npos &&
         fmt::format(" {} ", words).find(fmt::format(" {} ", word)) != std::string::npos;
}

Pseudonyms::Pseudonyms(const std::set<std::string>& nodes) {
  for (const std::string& node : nodes)
    nodes_.emplace(lower_case(node),
                   fmt::format("node{:0{}}", nodes_.size() + 1, std::to_string(nodes.size()).size()));
}

bool Pseudonyms::is_node(std::string_view text) const { return nodes_.contains(lower_case(text)); }

std::string Pseudonyms::name(std::string_view text) {
  if (text.empty()) return {};
  if (is_node(text)) return nodes_.at(lower_case(text));
  return others_.try_emplace(std::string(text), fmt::format("name{}", others_.size() + 1)).first->second;
}

std::string Pseudonyms::word(std::string_view text) {
  constexpr std::string_view kOwnWords =
      "access cdrom cluster ct dev fencing fuse groups iso kmsg lrm lxc mapping master net network NoAccess "
      "node "
      "nodes none null pool qemu quorum random sdn service snippets socket spice storage tun urandom vm vms "
      "zero zone";
  // Ceph may know a node by its full name.
  if (const std::string_view host = text.substr(0, text.find('.')); is_node(host)) return name(host);
  if (is_digits(text) || is_among(text, kOwnWords)) return std::string(text);
  const std::vector<std::string> parts = words_in(text, "-.");
  if (parts.size() < 3 || !is_among(parts[0], "vm base subvol basevol") || !is_digits(parts[1]))
    return name(text);
  // A volume's name says whose it is and what kind, and may go on with a snapshot's name.
  const auto is_own = [](const std::string& part) {
    return is_digits(part) || is_among(part, "vm base subvol basevol disk cloudinit raw qcow2 vmdk");
  };
  if (std::ranges::all_of(parts, is_own)) return std::string(text);
  return fmt::format("{}-{}-{}{}", parts[0], parts[1], name(text), text.ends_with(".qcow2") ? ".qcow2" : "");
}

std::string Pseudonyms::words(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("/:,;@! "), text.size());
    result += word(text.substr(0, end));
    result += text.substr(end, 1);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return result;
}

std::string Pseudonyms::properties(std::string_view text) {
  std::vector<std::string> parts;
  for (const std::string& part : words_in(text, ",")) {
    const std::size_t equals = part.find('=');
    const std::string key = equals == std::string::npos ? "" : part.substr(0, equals);
    if (key.empty()) {
      parts.push_back(words(part));
    } else if (is_among(key, "bridge dirid file host mapping node path volume")) {
      parts.push_back(fmt::format("{}={}", key, words(part.substr(equals + 1))));
    } else if (is_among(key, "backup clipboard current media replicate shared size")) {
      parts.push_back(part);
    }
  }
  return join(parts, ",");
}

std::string Pseudonyms::tags(std::string_view text) {
  constexpr std::string_view kPin = "plb_pin_";
  const std::vector<std::string> prefixes =
      words_in("plb_affinity plb_anti_affinity plb_antiaffinity plb_exclude plb_ignore plb_include", " ");
  std::vector<std::string> result;
  for (const std::string& tag : words_in(lower_case(text), ";, \t\r\n")) {
    const auto prefix =
        std::ranges::find_if(prefixes, [&](const std::string& own) { return tag.starts_with(own); });
    if (tag.starts_with(kPin)) {
      result.push_back(fmt::format("{}{}", kPin, name(tag.substr(kPin.size()))));
    } else {
      result.push_back(prefix == prefixes.end() ? name(tag) : fmt::format("{}_{}", *prefix, name(tag)));
    }
  }
  return join(result, ";");
}

}  // namespace evenkeel::proxmox
