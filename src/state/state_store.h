#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "state/journal.h"

/// Notes that outlive a run, such as a pause or a cooldown. Each platform keeps them where all who act on its
/// cluster can read them.
namespace evenkeel::state {

/// The notes on one topic, by subject.
using Notes = std::map<std::string, std::string>;

/// The topics through which an operator talks to a daemon.
inline constexpr const char* kPauseTopic = "pause";
inline constexpr const char* kApprovalTopic = "approval";

/// One cluster's notes. Each method throws InputError if the store fails, and Outage if that may pass.
class StateStore {
 public:
  StateStore() = default;
  StateStore(const StateStore&) = delete;
  StateStore& operator=(const StateStore&) = delete;
  virtual ~StateStore() = default;

  /// Returns the topic's notes as they are now. An unknown topic has none.
  [[nodiscard]] virtual Notes read(std::string_view topic) = 0;
  /// Returns one note, or an empty text if there is none.
  [[nodiscard]] virtual std::string read_one(std::string_view topic, const std::string& subject) {
    return read(topic)[subject];
  }
  /// Makes all the changes or none. An empty text removes a note, and notes on other subjects stay.
  virtual void post(std::string_view topic, const Notes& changes) = 0;
  /// Adds notes without asking the platform anything, for when post() has failed. They may then hold for
  /// other clusters too. Returns false if the store cannot do without the platform.
  [[nodiscard]] virtual bool post_offline(std::string_view /*topic*/, const Notes& /*notes*/) {
    return false;
  }
  /// Whether a store that is usually in the state folder is, this time, shared by all the cluster's nodes.
  [[nodiscard]] virtual bool is_shared() { return false; }
};

/// Keeps notes in the journal, for a platform that can hold none itself. Reading creates no file.
class JournalStore final : public StateStore {
 public:
  JournalStore(std::string folder, std::function<std::string()> identity)
      : folder_(std::move(folder)), identity_(std::move(identity)) {}

  [[nodiscard]] Notes read(std::string_view topic) override;
  void post(std::string_view topic, const Notes& changes) override;
  /// The notes hold for every cluster that uses the folder, since it takes the platform to tell them apart.
  [[nodiscard]] bool post_offline(std::string_view topic, const Notes& notes) override;
  /// The topics on which the cluster has notes.
  [[nodiscard]] std::vector<std::string> topics();

 private:
  /// Null if the folder holds no journal.
  [[nodiscard]] Journal* existing_journal();

  std::string folder_;
  std::function<std::string()> identity_;
  std::optional<Journal> journal_;
};

/// Keeps notes for the life of the object, for simulations and tests.
class MemoryStore final : public StateStore {
 public:
  [[nodiscard]] Notes read(std::string_view topic) override { return topics_[std::string(topic)]; }
  [[nodiscard]] std::string read_one(std::string_view topic, const std::string& subject) override;
  void post(std::string_view topic, const Notes& changes) override;

 private:
  std::map<std::string, Notes> topics_;
};

/// Makes the changes as post() does.
void revise(Notes& notes, const Notes& changes);

}  // namespace evenkeel::state
