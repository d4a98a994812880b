#pragma once

/// Whatever waits or measures time does so through a Clock, so that tests and replays can run days in an
/// instant.
namespace evenkeel::io {

class Clock {
 public:
  Clock() = default;
  Clock(const Clock&) = delete;
  Clock& operator=(const Clock&) = delete;
  virtual ~Clock() = default;

  /// The time in Unix seconds. It never jumps, so timers use it.
  [[nodiscard]] virtual double now() const = 0;
  /// What the wall clock says, which someone may have set meanwhile. Schedules use it.
  [[nodiscard]] virtual double wall() const { return now(); }
  /// Lets that much time pass. A signal may end the wait early.
  virtual void sleep(double seconds) = 0;
};

/// Reads the wall clock once in the life of the process, and from then on counts elapsed time.
class SystemClock final : public Clock {
 public:
  [[nodiscard]] double now() const override;
  [[nodiscard]] double wall() const override;
  void sleep(double seconds) override;
};

/// A clock in virtual time, whose sleep() returns at once and advances now().
class ManualClock final : public Clock {
 public:
  explicit ManualClock(double start = 0) : now_(start) {}

  [[nodiscard]] double now() const override { return now_; }
  void sleep(double seconds) override { now_ += seconds; }

 private:
  double now_;
};

}  // namespace evenkeel::io
