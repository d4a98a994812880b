#include "platforms/kubernetes/cooldowns.h"

#include <fmt/core.h>

#include <algorithm>

#include "io/documents.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {
namespace {

using io::object;

/// Even with the longest names, these fit in a ConfigMap's mebibyte.
constexpr std::size_t kMostRemembered = 3000;

std::string path_in(const std::string& name_space) {
  return fmt::format("/api/v1/namespaces/{}/configmaps/{}", io::url_encoded(name_space), kOurName);
}

}  // namespace

History read_history(Client& client, const std::string& name_space) {
  History history;
  const std::string text = client.fetch(path_in(name_space))["data"]["moved"].string();
  if (text.empty()) return history;
  io::at_place(fmt::format("the key moved of ConfigMap {}/{}", name_space, kOurName), 1,
               "Delete that key, which only forgets recent moves.", [&] {
                 io::JsonParser parser;
                 for (const io::Json time : parser.parse(text).members())
                   history.moved_at.emplace(time.key(), time.integer());
               });
  return history;
}

void write_history(Client& client, const std::string& name_space, const History& history) {
  std::vector<std::pair<std::string, std::int64_t>> moves(history.moved_at.begin(), history.moved_at.end());
  std::ranges::stable_sort(moves, std::greater{}, &decltype(moves)::value_type::second);
  moves.resize(std::min(moves.size(), kMostRemembered));
  const io::JsonText map =
      object({{"apiVersion", "v1"},
              {"kind", "ConfigMap"},
              {"metadata", object({{"name", kOurName}})},
              {"data", object({{"moved", object({moves.begin(), moves.end()}).text()}})}});
  client.require("record the cooldowns", client.patch(path_in(name_space), Patch::kApply, map));
}

}  // namespace evenkeel::kubernetes
