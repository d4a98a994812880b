#include "platforms/proxmox/ha/cluster_store.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "io/documents.h"
#include "io/http/http.h"
#include "io/json/json.h"
#include "io/json/json_writer.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "platforms/proxmox/lower.h"

namespace evenkeel::proxmox {
namespace {

/// The journal's note that says where the other notes have gone.
constexpr const char* kHandedOver = "handed-over";

/// The notes of a roll belong to the command that is under way on this node, which keeps them itself.
bool stays_in_journal(std::string_view topic) { return topic == kHandedOver || topic.starts_with("roll-"); }

state::Notes removals_of(state::Notes notes) {
  for (auto& note : notes) note.second.clear();
  return notes;
}

}  // namespace

std::string identity_at(const std::string& root) {
  // A node without quorum takes the right to write away, so only the right to enter tells root from others.
  if (access((root + "/priv").c_str(), X_OK) != 0) return {};
  const std::string path = root + "/.members";
  const std::string text = io::read_file(path);
  std::string name;
  io::at_place(path, 1, "Check --proxmox-cluster-dir.", [&] {
    io::JsonParser parser;
    name = parser.parse(text)["cluster"]["name"].string();
  });
  return name.empty() ? "" : identity_of(name);
}

ClusterStore::ClusterStore(Setup setup, std::function<std::string()> identity)
    : setup_(std::move(setup)),
      ask_identity_(std::move(identity)),
      journal_(setup_.state_folder, [this] { return this->identity(); }),
      copy_(setup_.state_folder, [this] { return "copy of " + this->identity(); }) {}

std::string ClusterStore::identity() {
  const std::string own = setup_.is_local ? identity_at(setup_.root) : "";
  return own.empty() ? ask_identity_() : own;
}

bool ClusterStore::is_shared() {
  if (const std::string own = identity_at(setup_.root); !own.empty()) return own == identity();
  if (journal_.read_one(kHandedOver, setup_.root).empty()) return false;
  // Going by the journal now would forget every closure, and the pause.
  throw Outage(
      fmt::format("{}: evenkeel's notes on this cluster are there, but it is not mounted, or shows no "
                  "cluster. See systemctl status pve-cluster.",
                  setup_.root));
}

std::string ClusterStore::path_of(std::string_view topic) const {
  return fmt::format("{}/priv/evenkeel/{}.json", setup_.root, io::url_encoded(std::string(topic)));
}

state::Notes ClusterStore::read_shared(std::string_view topic) const {
  const std::string path = path_of(topic);
  std::error_code error;
  const bool exists = std::filesystem::exists(path, error);
  if (error) throw Outage(fmt::format("{}: cannot read it: {}. See pvecm status.", path, error.message()));
  state::Notes notes;
  if (!exists) return notes;
  const std::string text = io::read_file(path);
  io::at_place(path, 1, "Correct that file, or delete it.", [&] {
    io::JsonParser parser;
    for (const io::Json note : parser.parse(text).members()) notes.emplace(note.key(), note.text());
  });
  return notes;
}

void ClusterStore::write_shared(std::string_view topic, const state::Notes& changes, state::Notes defaults) {
  const BriefLock lock(setup_.root, "evenkeel-notes");
  state::Notes notes = read_shared(topic);
  notes.merge(defaults);
  state::revise(notes, changes);
  // If this fails, so does writing the file.
  mkdir((setup_.root + "/priv/evenkeel").c_str(), 0700);
  io::write_file(path_of(topic), io::indented(notes));
}

void ClusterStore::hand_over() {
  for (const std::string& topic : journal_.topics()) {
    if (stays_in_journal(topic)) continue;
    const state::Notes notes = journal_.read(topic);
    write_shared(topic, {}, notes);
    journal_.post(topic, removals_of(notes));
  }
  if (journal_.read_one(kHandedOver, setup_.root).empty()) journal_.post(kHandedOver, {{setup_.root, "yes"}});
}

void ClusterStore::keep_copy(std::string_view topic, const state::Notes& notes) {
  const state::Notes old = copy_.read(topic);
  if (old == notes) return;
  state::Notes changes = notes;
  changes.merge(removals_of(old));
  copy_.post(topic, changes);
}

state::Notes ClusterStore::read(std::string_view topic) {
  if (!is_shared()) return journal_.read(topic);
  if (setup_.hands_over_on_reading) hand_over();
  state::Notes notes = read_shared(topic);
  if (setup_.hands_over_on_reading) keep_copy(topic, notes);
  notes.merge(journal_.read(topic));
  return notes;
}

void ClusterStore::post(std::string_view topic, const state::Notes& changes) {
  if (!is_shared()) {
    journal_.post(topic, changes);
    return;
  }
  hand_over();
  write_shared(topic, changes);
  keep_copy(topic, read_shared(topic));
}

bool ClusterStore::post_offline(std::string_view topic, const state::Notes& notes) {
  try {
    if (!identity_at(setup_.root).empty()) {
      write_shared(topic, notes);
      if (setup_.is_local) return true;
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): without quorum, the journal must do.
  }
  // The address may be another cluster's. If it is this one's, the daemon here hands the notes over.
  return journal_.post_offline(topic, notes);
}

std::unique_ptr<ClusterLock> ClusterStore::lock() {
  if (!is_shared()) return nullptr;
  hand_over();
  return std::make_unique<ClusterLock>(
      setup_.root,
      fmt::format("{} {}", io::host_name(), std::filesystem::absolute(setup_.state_folder).string()));
}

}  // namespace evenkeel::proxmox
