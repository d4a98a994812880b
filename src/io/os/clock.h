#pragma once

namespace evenkeel::io {

class Clock {
 public:
  Clock() = default;
  Clock(const Clock&) = delete;
  Clock& operator=(const Clock&) = delete;
  virtual ~Clock() = default;

  /// Unix seconds that never jump.
  [[nodiscard]] virtual double now() const = 0;
  /// What the wall clock says, which someone may have set meanwhile. For schedules.
  [[nodiscard]] virtual double wall() const { return now(); }
  /// A signal may end it early.
  virtual void sleep(double seconds) = 0;
};

/// Reads the wall clock once in the life of the process, and from then on counts elapsed time.
class SystemClock final : public Clock {
 public:
  [[nodiscard]] double now() const override;
  [[nodiscard]] double wall() const override;
  void sleep(double seconds) override;
};

/// Virtual time: sleeping only moves the hands.
class ManualClock final : public Clock {
 public:
  explicit ManualClock(double start = 0) : now_(start) {}

  [[nodiscard]] double now() const override { return now_; }
  void sleep(double seconds) override { now_ += seconds; }

 private:
  double now_;
};

}  // namespace evenkeel::io
