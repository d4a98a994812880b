#include "platforms/kubernetes/api/config_map_store.h"

#include <fmt/core.h>

#include "io/documents.h"
#include "io/json/json_writer.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {

ConfigMapStore::ConfigMapStore(Client& client, const std::string& name_space)
    : client_(&client),
      path_(fmt::format("/api/v1/namespaces/{}/configmaps/{}", io::url_encoded(name_space), kOurName)) {}

ConfigMapStore::Fetched ConfigMapStore::fetch(std::string_view topic) {
  const io::Json map = client_->fetch(path_);
  Fetched fetched{map["metadata"]["resourceVersion"].string()};
  const std::string_view text = map["data"][topic].text();
  if (text.empty()) return fetched;
  io::at_place(fmt::format("the key {} of {}", topic, path_), 1, "Correct that key, or delete it.", [&] {
    io::JsonParser parser;
    for (const io::Json note : parser.parse(text).members()) fetched.notes.emplace(note.key(), note.text());
  });
  return fetched;
}

void ConfigMapStore::post(std::string_view topic, const state::Notes& changes) {
  constexpr int kMostAttempts = 8;
  for (int attempt = 1;; ++attempt) {
    auto [version, notes] = fetch(topic);
    state::revise(notes, changes);
    // A role can limit creating to one name only if it is done by applying.
    const io::Reply reply =
        version.empty()
            ? client_->patch(
                  path_, Patch::kApply,
                  {{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"metadata", {{"name", kOurName}}}})
            : client_->patch(path_, Patch::kMerge,
                             {{"metadata", {{"resourceVersion", version}}},
                              {"data", {{std::string(topic), io::compact(notes)}}}});
    if (reply.ok() && !version.empty()) return;
    if ((!reply.ok() && reply.status != io::http::kConflict) || attempt == kMostAttempts)
      client_->fail("write " + path_, reply);
  }
}

}  // namespace evenkeel::kubernetes
