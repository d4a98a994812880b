#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "execution/admission.h"
#include "execution/in_flight.h"
#include "io/os/clock.h"

/// The Executor takes a plan through its waves. It admits each wave against a fresh observation, follows its
/// operations, and removes its marks at the end.
namespace evenkeel::execution {

/// What a run works with. All of it must outlive the run.
struct ExecutionContext {
  platform::Platform& platform;
  platform::Actuator& actuator;
  state::Journal& journal;
  io::Clock& clock;
  platform::Pace pace;
  platform::Say say;
  /// If set, boots and shutdowns are left to these, and a run does not wait for them.
  InFlight* lingering = nullptr;
};

/// Carries out one plan after another, wave by wave. It never waits: advance() says when to call again.
class Executor {
 public:
  enum class Ending : std::uint8_t {
    kFinished,
    /// Reality differs from the plan. What is left needs planning again.
    kStale,
    kStopped,
  };

  explicit Executor(ExecutionContext execution);

  void start(const PlanningContext& context, const Plan& plan);
  /// Follows what an earlier run left unfinished, and then cleans up after it.
  void resume(std::vector<Entry> unfinished);
  /// Starts nothing more, and winds up what is under way.
  void stop(const std::string& why);
  /// Seconds until the next call, or nothing once it has ended and left no mark behind.
  [[nodiscard]] std::optional<double> advance();

  /// Seconds to wait before trying again, or nothing once the outage has lasted too long.
  [[nodiscard]] std::optional<double> ride_out(const Outage& outage);

  [[nodiscard]] Ending ending() const { return ending_; }
  [[nodiscard]] const std::string& why() const { return why_; }
  /// Every step that has ended, under any plan.
  [[nodiscard]] const std::vector<StepResult>& landed() const { return in_flight_.landed(); }
  /// What the last cleaning up found.
  [[nodiscard]] const std::vector<std::string>& removed() const { return removed_; }
  /// When measured usage will have caught up with the last move.
  [[nodiscard]] double settled_at() const { return settled_at_; }

 private:
  enum class Phase : std::uint8_t { kAdmit, kFly, kCleanUp, kEnded };

  double work(double now);
  double admit_wave(double now);
  void launch(double now);
  double fly(double now);
  void judge_results();
  void give_up(const std::string& why);
  void end(Ending ending, std::string why);
  double backed_off();

  ExecutionContext execution_;
  InFlight in_flight_;
  Policy policy_;
  /// Later waves, and the admitted steps of this one that await a free slot.
  std::deque<Task> tasks_;
  std::deque<Task> admitted_;
  std::int32_t waves_ = 0;

  Phase phase_ = Phase::kEnded;
  Ending ending_ = Ending::kFinished;
  std::string why_;
  std::vector<std::string> removed_;
  std::size_t judged_ = 0;
  double pause_ = 0;
  double admitted_at_ = 0;
  double settled_at_ = 0;
  bool objected_ = false;
  std::optional<double> delayed_since_;
  std::optional<double> outage_since_;
  std::optional<double> stopping_since_;
};

}  // namespace evenkeel::execution
