#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "apply/journal.h"
#include "apply/platform.h"

namespace evenkeel::apply {

struct Landing {
  Entry entry;
  std::vector<std::string> suspects;
};

/// The operations under way. It polls them, times them out, and keeps the journal and the user told.
class Flights {
 public:
  Flights(Turn& turn, Journal& journal, Say say, double timeout)
      : turn_(&turn), journal_(&journal), say_(std::move(say)), timeout_(timeout) {}

  /// Records the intent first.
  void launch(const Step& step, double now);
  /// Takes over a step that an earlier run left unfinished.
  void adopt(Entry entry, double now);
  /// Whether anything changed.
  bool poll(double now);
  /// Abandons each operation, or with `gently` those that are not delicate.
  void abandon(double now, bool gently);

  [[nodiscard]] std::size_t size() const { return flights_.size(); }
  /// The moves under way, or only those to one node.
  [[nodiscard]] std::int64_t moves(std::string_view to = {}) const;
  /// Gives those that can linger to `other`, which polls them from then on.
  void hand_over(Flights& other);
  [[nodiscard]] std::vector<Landing> take_landed() { return std::exchange(landed_, {}); }
  [[nodiscard]] const std::vector<Landing>& landed() const { return landed_; }

 private:
  struct Flight {
    Entry entry;
    std::unique_ptr<Operation> operation;
    double deadline = 0;
    double last_said = 0;
    std::string said;
  };

  void land(Entry entry, Progress progress, double now);
  bool follow(Flight& flight, const Progress& progress, double now);

  Turn* turn_;
  Journal* journal_;
  Say say_;
  double timeout_;
  std::list<Flight> flights_;
  std::vector<Landing> landed_;
};

}  // namespace evenkeel::apply
