#include "state/state_store.h"

namespace evenkeel::state {

Notes JournalStore::read(std::string_view topic) {
  if (Journal::exists_in(folder_)) {
    if (!journal_) journal_.emplace(folder_);
  } else if (!folder_.empty()) {
    // An open journal would make a new file in place of one that was moved aside.
    journal_.reset();
  }
  return journal_ ? journal_->notes(identity_(), topic) : Notes{};
}

void JournalStore::post(std::string_view topic, const Notes& changes) {
  if (!journal_) journal_.emplace(folder_);
  journal_->set_notes(identity_(), topic, changes);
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
