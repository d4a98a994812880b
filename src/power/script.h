#pragma once

#include <deque>
#include <functional>
#include <future>
#include <optional>
#include <string>

#include "platform/platform.h"
#include "platform/power_driver.h"

/// Lets an operation of many stages be written in order, although it is polled and never blocks.
namespace evenkeel::power {

/// An operation written as a list of stages. Drivers and hooks answer on other threads, so one that
/// is slow holds up nothing else.
class Script : public platform::Operation {
 public:
  [[nodiscard]] platform::Progress poll(double now) override;
  [[nodiscard]] platform::Progress abandon() override;
  [[nodiscard]] bool times_itself() const override { return true; }
  [[nodiscard]] bool can_linger() const override { return lingers_; }

 protected:
  /// Nothing means that the stage is over. A stage that throws is run again.
  using Result = std::optional<platform::Progress>;

  void then(std::function<Result()> stage) { stages_.push_back(std::move(stage)); }
  /// Starts `launch` once, and gives its answer when it is there.
  [[nodiscard]] std::optional<platform::Answer> await(
      const std::function<std::future<platform::Answer>()>& launch);
  /// Runs another operation to its end, which must be kDone.
  [[nodiscard]] Result delegate(const std::function<std::unique_ptr<platform::Operation>()>& begin);

  /// From here on, an interruption leaves it for a later run to finish.
  void commit() { committed_ = true; }
  /// From here on, no later step depends on it.
  void linger() { lingers_ = true; }
  void remark(std::string note) { remark_ = std::move(note); }
  [[nodiscard]] double now() const { return now_; }
  [[nodiscard]] double seconds_in_stage() const { return now_ - stage_start_.value_or(now_); }
  [[nodiscard]] static platform::Progress waiting(std::string note) { return {.note = std::move(note)}; }

 private:
  std::deque<std::function<Result()>> stages_;
  std::future<platform::Answer> pending_;
  std::unique_ptr<platform::Operation> delegate_;
  double now_ = 0;
  std::optional<double> stage_start_;
  bool committed_ = false;
  bool lingers_ = false;
  std::string remark_;
};

}  // namespace evenkeel::power
