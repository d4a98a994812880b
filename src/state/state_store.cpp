#include "state/state_store.h"

namespace evenkeel::state {
namespace {

/// Stands for the identity of whichever cluster reads the notes.
constexpr const char* kAnyCluster = "*";

}  // namespace

Journal* JournalStore::existing_journal() {
  if (Journal::exists_in(folder_)) {
    if (!journal_) journal_.emplace(folder_);
  } else if (!folder_.empty()) {
    // An open journal would make a new file in place of one that was moved aside.
    journal_.reset();
  }
  return journal_ ? &*journal_ : nullptr;
}

Notes JournalStore::read(std::string_view topic) {
  Journal* journal = existing_journal();
  if (journal == nullptr) return {};
  Notes notes = journal->notes(kAnyCluster, topic);
  notes.merge(journal->notes(identity_(), topic));
  return notes;
}

std::vector<std::string> JournalStore::topics() {
  Journal* journal = existing_journal();
  return journal == nullptr ? std::vector<std::string>{} : journal->topics({identity_(), kAnyCluster});
}

void JournalStore::post(std::string_view topic, const Notes& changes) {
  Journal& journal = journal_ ? *journal_ : journal_.emplace(folder_);
  journal.set_notes(identity_(), topic, changes);
  for (const auto& note : journal.notes(kAnyCluster, topic)) {
    if (changes.contains(note.first)) journal.set_note(kAnyCluster, topic, note.first, "");
  }
}

bool JournalStore::post_offline(std::string_view topic, const Notes& notes) {
  Journal& journal = journal_ ? *journal_ : journal_.emplace(folder_);
  // Each known cluster gets notes of its own, so that removing those of one leaves the others' in force.
  for (const std::string& identity : journal.identities()) journal.set_notes(identity, topic, notes);
  journal.set_notes(kAnyCluster, topic, notes);
  return true;
}

std::string MemoryStore::read_one(std::string_view topic, const std::string& subject) {
  const Notes& notes = topics_[std::string(topic)];
  const auto found = notes.find(subject);
  return found == notes.end() ? "" : found->second;
}

void MemoryStore::post(std::string_view topic, const Notes& changes) {
  revise(topics_[std::string(topic)], changes);
}

void revise(Notes& notes, const Notes& changes) {
  for (const auto& [subject, text] : changes) {
    if (text.empty()) {
      notes.erase(subject);
    } else {
      notes[subject] = text;
    }
  }
}

}  // namespace evenkeel::state
