#include "platforms/simulated/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace evenkeel::simulated {
namespace {

constexpr ProfileId kRunning{0};
constexpr double kHour = 3600;
/// Adding and subtracting times may leave the clock this little short of an event.
constexpr double kRounding = 1e-4;

Profile piece_of_job() {
  return {.requests = {{kCpu, 1000}}, .protections = {{ProtectionKind::kNever, "jobs never move"}}};
}

}  // namespace

class Batch::Switch final : public platform::PowerDriver {
 public:
  Switch(Batch& batch, Machine& machine) : batch_(&batch), machine_(&machine) {}

  [[nodiscard]] bool can(platform::PowerCommand order) const override {
    return order != platform::PowerCommand::kCut;
  }
  [[nodiscard]] bool is_instant() const override { return true; }

  [[nodiscard]] platform::Answer carry_out(platform::PowerCommand order) const override {
    const bool waking = order == platform::PowerCommand::kOn;
    if (order != platform::PowerCommand::kStatus && machine_->power == (waking ? Power::kOff : Power::kOn)) {
      machine_->power = waking ? Power::kBooting : Power::kStopping;
      machine_->due =
          batch_->clock_->now() + (waking ? batch_->model_->boot_seconds : batch_->model_->shutdown_seconds);
      if (waking) ++batch_->result_.boots;
    }
    return {.on = machine_->power != Power::kOff};
  }

 private:
  Batch* batch_;
  Machine* machine_;
};

class Batch::Acting final : public platform::Actuator {
 public:
  explicit Acting(Batch& batch) : batch_(&batch) {}

  std::unique_ptr<platform::Operation> begin(const Step& step) override {
    return platform::at_once(
        [machine = &batch_->machine(step.node), closing = step.kind == ActionKind::kClose] {
          machine->closed = closing;
          return platform::Progress{Outcome::kDone};
        });
  }

 private:
  Batch* batch_;
};

Batch::Batch(const std::vector<LoggedJob>& jobs, std::int64_t nodes, const PowerModel& model,
             io::Clock& clock)
    : jobs_(&jobs),
      model_(&model),
      clock_(&clock),
      offset_(clock.now() - jobs.front().submitted),
      start_(clock.now()),
      metered_(start_),
      blank_{.name = "simulated",
             .platform = "Simulated",
             .noun = "job",
             .work_moves = false,
             .knows_idle_times = true},
      machines_(static_cast<std::size_t>(nodes), Machine{.idle_since = start_}) {
  blank_.resources.add({"cpu", Unit::kMillicores});
  blank_.resources.add({"memory", Unit::kBytes});
  for (std::int64_t number = 0; number < nodes; ++number) {
    Node node{.name = fmt::format("n{:0{}}", number, std::to_string(nodes).size()),
              .capacity = Table<ResourceId, Amount>(2)};
    node.capacity[kCpu] = 1000;
    blank_.nodes.add(std::move(node));
  }
  blank_.profiles.add(piece_of_job());
}

Batch::Machine& Batch::machine(const std::string& node) { return machines_.at(std::stoul(node.substr(1))); }

std::optional<double> Batch::next_event() const {
  std::optional<double> next;
  const auto consider = [&](double time) { next = std::min(next.value_or(time), time); };
  if (submitted_ < jobs_->size()) consider((*jobs_)[submitted_].submitted + offset_);
  if (!running_.empty()) consider(running_.begin()->first);
  for (const Machine& own : machines_) {
    if (own.power == Power::kBooting || own.power == Power::kStopping) consider(own.due);
  }
  return next;
}

void Batch::meter(double now) {
  const std::array by_power{model_->idle_watts, model_->off_watts, 0.0, model_->boot_watts,
                            model_->shutdown_watts};
  double watts = 0;
  double on = 0;
  for (const Machine& own : machines_) {
    watts += own.busy ? model_->busy_watts : by_power.at(index(own.power));
    on += own.power == Power::kOff ? 0 : 1;
  }
  result_.kwh += watts * (now - metered_) / kHour / 1000;
  for (auto hour = static_cast<std::size_t>((metered_ - start_) / kHour); metered_ < now; ++hour) {
    const double until = std::clamp(start_ + kHour * static_cast<double>(hour + 1), metered_, now);
    result_.nodes_on.resize(std::max(result_.nodes_on.size(), hour + 1));
    result_.nodes_on[hour] += on * (until - std::exchange(metered_, until)) / kHour;
  }
}

void Batch::catch_up() {
  const double now = clock_->now();
  meter(now);
  for (Machine& own : machines_) {
    if ((own.power != Power::kBooting && own.power != Power::kStopping) || own.due > now + kRounding)
      continue;
    own.power = own.power == Power::kBooting ? Power::kOn : Power::kOff;
    own.idle_since = now;
    news_ = true;
  }
  for (; !running_.empty() && running_.begin()->first <= now + kRounding; running_.erase(running_.begin())) {
    for (const std::size_t at : running_.begin()->second.machines) {
      machines_[at].busy = false;
      machines_[at].idle_since = now;
    }
    news_ = true;
  }
  for (; submitted_ < jobs_->size() && (*jobs_)[submitted_].submitted + offset_ <= now + kRounding;
       ++submitted_) {
    queue_.push_back(&(*jobs_)[submitted_]);
    news_ = true;
  }
  schedule(now);
}

bool Batch::has_news() { return std::exchange(news_, false); }

std::pair<double, std::int64_t> Batch::reservation(double now) const {
  std::vector<std::pair<double, std::int64_t>> freed;
  for (const auto& [end, job] : running_) freed.emplace_back(job.expected_end, std::ssize(job.machines));
  for (const Machine& own : machines_) {
    if (own.busy) continue;
    const double boot = own.power == Power::kOn || own.power == Power::kBooting ? 0 : model_->boot_seconds;
    freed.emplace_back(std::max(now, own.due) + boot, 1);
  }
  std::ranges::sort(freed);
  std::int64_t over = -queue_.front()->processors;
  double when = now;
  for (const auto& [time, count] : freed) {
    if (over >= 0 && time > when) break;
    over += count;
    when = time;
  }
  return {when, over};
}

void Batch::schedule(double now) {
  if (queue_.empty()) return;
  std::vector<std::size_t> free;
  for (std::size_t at = 0; at < machines_.size(); ++at) {
    if (machines_[at].power == Power::kOn && !machines_[at].busy && !machines_[at].closed) free.push_back(at);
  }
  // The node that was freed last is used first, so that the others can reach their idle time.
  std::ranges::stable_sort(free, {}, [&](std::size_t at) { return machines_[at].idle_since; });
  std::optional<std::pair<double, std::int64_t>> reserved;
  for (auto job = queue_.begin(); job != queue_.end() && !free.empty();) {
    const LoggedJob& own = **job;
    const bool fits = own.processors <= std::ssize(free);
    if (!fits && !reserved) reserved = reservation(now);
    const bool delays = reserved && now + own.estimate > reserved->first;
    if (!fits || (delays && own.processors > reserved->second)) {
      ++job;
      continue;
    }
    if (delays) reserved->second -= own.processors;
    const Running started{now + own.estimate, {free.end() - own.processors, free.end()}};
    for (const std::size_t at : started.machines) machines_[at].busy = true;
    free.resize(free.size() - started.machines.size());
    running_.emplace(now + own.seconds, started);
    waited_ += now - own.submitted - offset_;
    job = queue_.erase(job);
  }
}

Replayed Batch::result() const {
  Replayed result = result_;
  result.mean_wait = waited_ / static_cast<double>(jobs_->size());
  result.seconds = metered_ - start_;
  return result;
}

Cluster Batch::observe() {
  Cluster cluster = blank_;
  for (const NodeId id : cluster.nodes.ids()) {
    const Machine& own = machines_[index(id)];
    Node& node = cluster.nodes[id];
    if (own.power != Power::kOn) node.power = Power::kUnknown;
    if (own.closed) node.closure = Closure{.reason = "spare", .ours = true};
    if (own.busy) cluster.workloads.add({.name = node.name, .profile = kRunning, .node = id});
    if (!own.busy)
      node.power_info.idle = static_cast<std::int64_t>(clock_->now() - own.idle_since + kRounding);
  }
  // A job that could not start even with every node that is not busy has no bearing on a plan.
  std::int64_t room = std::ssize(machines_) - std::ssize(cluster.workloads);
  std::int32_t rank = 0;
  for (const LoggedJob* job : queue_) {
    if (job->processors > room) continue;
    room -= job->processors;
    Profile profile = piece_of_job();
    profile.priority = --rank;
    profile.gang = true;
    const ProfileId shared = cluster.profiles.add(std::move(profile));
    for (std::int64_t piece = 0; piece < job->processors; ++piece) {
      cluster.workloads.add({.name = fmt::format("q{:07}", cluster.workloads.size()), .profile = shared});
    }
  }
  return cluster;
}

std::string Batch::boot_id(const std::string& node) { return machine(node).power == Power::kOn ? "up" : ""; }

std::string Batch::objection_to_stopping(const std::string& node) {
  return machine(node).busy || !machine(node).closed ? "it is in use" : "";
}

std::shared_ptr<const platform::PowerDriver> Batch::power_driver(const std::string& node) {
  return std::make_shared<Switch>(*this, machine(node));
}

std::unique_ptr<platform::Actuator> Batch::acquire() { return std::make_unique<Acting>(*this); }

}  // namespace evenkeel::simulated
