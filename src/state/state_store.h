#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "state/journal.h"

namespace evenkeel::state {

/// By subject.
using Notes = std::map<std::string, std::string>;

/// Where every evenkeel that works on one cluster leaves notes for the others, and for its own future.
class StateStore {
 public:
  StateStore() = default;
  StateStore(const StateStore&) = delete;
  StateStore& operator=(const StateStore&) = delete;
  virtual ~StateStore() = default;

  [[nodiscard]] virtual Notes read(std::string_view topic) = 0;
  [[nodiscard]] virtual std::string read_one(std::string_view topic, const std::string& subject) {
    return read(topic)[subject];
  }
  /// An empty text removes a note. Those on other subjects stay.
  virtual void post(std::string_view topic, const Notes& changes) = 0;
};

/// For a platform that can hold no notes itself. Reading creates nothing.
class JournalStore final : public StateStore {
 public:
  JournalStore(std::string folder, std::function<std::string()> identity)
      : folder_(std::move(folder)), identity_(std::move(identity)) {}

  [[nodiscard]] Notes read(std::string_view topic) override;
  void post(std::string_view topic, const Notes& changes) override;

 private:
  std::string folder_;
  std::function<std::string()> identity_;
  std::optional<Journal> journal_;
};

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
