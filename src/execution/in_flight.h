#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "platform/platform.h"
#include "state/journal.h"

/// Follows the operations that are under way, and records each in the journal before it changes anything.
namespace evenkeel::execution {

struct StepResult {
  Entry entry;
  std::vector<std::string> suspects;
  std::string successor;
};

/// The operations under way. It polls them, times them out, and keeps the journal and the user told.
class InFlight {
 public:
  InFlight(platform::Actuator& actuator, state::Journal& journal, platform::Say say, double timeout)
      : actuator_(&actuator), journal_(&journal), say_(std::move(say)), timeout_(timeout) {}

  /// Records the intent in the journal, and then begins the step.
  void launch(const Step& step, double now);
  /// Takes over a step that an earlier run left unfinished.
  void adopt(Entry entry, double now);
  /// Polls each operation once. Returns whether anything changed.
  bool poll(double now);
  /// Abandons each operation, or with `gently` those that are not delicate.
  void abandon(double now, bool gently);

  [[nodiscard]] std::size_t size() const { return in_flight_.size(); }
  /// The moves under way, or only those to one node.
  [[nodiscard]] std::int64_t moves(std::string_view to = {}) const;
  /// Gives those that can linger to `other`, which polls them from then on.
  void hand_over(InFlight& other);
  [[nodiscard]] std::vector<StepResult> take_landed() { return std::exchange(landed_, {}); }
  [[nodiscard]] const std::vector<StepResult>& landed() const { return landed_; }

 private:
  struct Running {
    Entry entry;
    std::unique_ptr<platform::Operation> operation;
    double deadline = 0;
    double last_said = 0;
    std::string said;
  };

  void land(Entry entry, platform::Progress progress, double now);
  bool follow(Running& running, const platform::Progress& progress, double now);

  platform::Actuator* actuator_;
  state::Journal* journal_;
  platform::Say say_;
  double timeout_;
  std::list<Running> in_flight_;
  std::vector<StepResult> landed_;
};

}  // namespace evenkeel::execution
