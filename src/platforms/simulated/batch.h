#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "io/os/clock.h"
#include "model/replay.h"
#include "platform/platform.h"

/// The batch system on which `simulate` replays a job log.
namespace evenkeel::simulated {

/// A batch system whose jobs may share nodes and span them, with backfilling that never delays the first job
/// in the queue. It runs a job log in virtual time, and meters the energy.
class Batch final : public platform::Platform, public platform::NodeLifecycle {
 public:
  /// The log's time starts at the clock's present. `sizes` has the processors of each node. The other three
  /// must outlive it.
  Batch(const std::vector<LoggedJob>& jobs, const std::vector<std::int64_t>& sizes, const PowerModel& model,
        io::Clock& clock);

  /// When something next happens by itself. Nothing if only waking a node could change anything.
  [[nodiscard]] std::optional<double> next_event() const;
  /// Lets everything happen up to the clock's time, which is no later than next_event(), and starts what can
  /// start.
  void catch_up();
  [[nodiscard]] bool is_done() const {
    return submitted_ == jobs_->size() && queue_.empty() && running_.empty();
  }
  /// Whether a node has changed in a way that could change a plan, since this was last asked.
  [[nodiscard]] bool has_news();
  [[nodiscard]] Replayed result() const;

  [[nodiscard]] Cluster observe() override;
  [[nodiscard]] std::string identity() override { return blank_.identity; }
  [[nodiscard]] state::StateStore& state_store() override { return state_store_; }
  [[nodiscard]] std::string boot_id(const std::string& node) override;
  [[nodiscard]] std::string objection_to_stopping(const std::string& node) override;
  [[nodiscard]] std::shared_ptr<const platform::PowerDriver> power_driver(const std::string& node) override;
  [[nodiscard]] std::vector<Diagnosis> diagnose() override { return {}; }
  [[nodiscard]] platform::NodeLifecycle* lifecycle() override { return this; }
  [[nodiscard]] std::string dry_run(const Step& /*step*/) override { return {}; }
  [[nodiscard]] std::unique_ptr<platform::Actuator> acquire() override;

 private:
  class Switch;
  class Acting;

  struct Machine {
    Power power = Power::kOn;
    /// When its boot or shutdown ends.
    double due = 0;
    double idle_since = 0;
    std::int64_t processors = 1;
    std::int64_t in_use = 0;
    bool closed = false;
  };

  struct Running {
    double expected_end = 0;
    std::int64_t processors = 0;
    /// Each machine, with the processors that the job has there.
    std::vector<std::pair<std::size_t, std::int64_t>> shares;
  };

  [[nodiscard]] Machine& machine(const std::string& node);
  void meter(double now);
  void schedule(double now);
  /// Takes processors from the machines at the end of `free`, and drops those that it fills.
  void start(const LoggedJob& job, std::vector<std::size_t>& free, double now);
  /// When the first job in the queue can start, and how many processors it will then leave over.
  [[nodiscard]] std::pair<double, std::int64_t> reservation(double now) const;

  const std::vector<LoggedJob>* jobs_;
  const PowerModel* model_;
  io::Clock* clock_;
  /// The clock's time less the log's.
  double offset_;
  double start_;
  double metered_;
  Cluster blank_;
  state::MemoryStore state_store_;
  std::vector<Machine> machines_;
  std::size_t submitted_ = 0;
  std::deque<const LoggedJob*> queue_;
  /// By when they end.
  std::multimap<double, Running> running_;
  bool news_ = true;
  double waited_ = 0;
  Replayed result_;
};

}  // namespace evenkeel::simulated
