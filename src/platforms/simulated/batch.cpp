#include "platforms/simulated/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/jobs/backfill.h"

namespace evenkeel::simulated {
namespace {

constexpr double kHour = 3600;
/// Adding and subtracting times may leave the clock this little short of an event.
constexpr double kRounding = 1e-4;

Profile running_on(std::int64_t processors) {
  return {.requests = {{kCpu, 1000 * processors}},
          .protections = {{ProtectionKind::kNever, "jobs never move"}}};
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

Batch::Batch(const std::vector<LoggedJob>& jobs, const std::vector<std::int64_t>& sizes,
             const PowerModel& model, io::Clock& clock)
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
             .knows_idle_times = true} {
  blank_.resources.add({"cpu", Unit::kMillicores});
  blank_.resources.add({"memory", Unit::kBytes});
  for (const std::int64_t processors : sizes) {
    Node node{.name = fmt::format("n{:0{}}", machines_.size(), std::to_string(sizes.size()).size()),
              .capacity = Table<ResourceId, Amount>(2)};
    node.capacity[kCpu] = 1000 * processors;
    blank_.nodes.add(std::move(node));
    machines_.push_back({.idle_since = start_, .processors = processors});
  }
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
    const double load = static_cast<double>(own.in_use) / static_cast<double>(own.processors);
    watts += std::lerp(by_power.at(index(own.power)), model_->busy_watts, load);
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
    for (const auto& [at, processors] : running_.begin()->second.shares) {
      machines_[at].in_use -= processors;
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
  for (const auto& [end, job] : running_) freed.emplace_back(job.expected_end, job.processors);
  for (const Machine& own : machines_) {
    if (own.in_use == own.processors) continue;
    const double boot = own.power == Power::kOn || own.power == Power::kBooting ? 0 : model_->boot_seconds;
    freed.emplace_back(std::max(now, own.due) + boot, own.processors - own.in_use);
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

void Batch::start(const LoggedJob& job, std::vector<std::size_t>& free, double now) {
  Running started{now + job.estimate, job.processors};
  for (std::int64_t missing = job.processors; missing > 0;) {
    Machine& own = machines_[free.back()];
    const std::int64_t share = std::min(missing, own.processors - own.in_use);
    started.shares.emplace_back(free.back(), share);
    own.in_use += share;
    missing -= share;
    if (own.in_use == own.processors) free.pop_back();
  }
  running_.emplace(now + job.seconds, std::move(started));
  waited_ += now - job.submitted - offset_;
}

void Batch::schedule(double now) {
  if (queue_.empty()) return;
  std::vector<std::size_t> free;
  std::int64_t room = 0;
  for (std::size_t at = 0; at < machines_.size(); ++at) {
    const Machine& own = machines_[at];
    if (own.power != Power::kOn || own.in_use == own.processors || own.closed) continue;
    free.push_back(at);
    room += own.processors - own.in_use;
  }
  // Nodes in use come first, and then the one that was freed last, so that the others can reach their idle
  // time.
  std::ranges::stable_sort(
      free, {}, [&](std::size_t at) { return std::pair{machines_[at].in_use, machines_[at].idle_since}; });
  std::optional<std::pair<double, std::int64_t>> reserved;
  for (auto job = queue_.begin(); job != queue_.end() && room > 0;) {
    const LoggedJob& own = **job;
    const bool fits = own.processors <= room;
    if (!fits && !reserved) reserved = reservation(now);
    const bool delays = reserved && now + own.estimate > reserved->first;
    if (!fits || (delays && own.processors > reserved->second)) {
      ++job;
      continue;
    }
    if (delays) reserved->second -= own.processors;
    room -= own.processors;
    start(own, free, now);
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
  std::map<std::int64_t, ProfileId> profiles;
  std::int64_t room = 0;
  for (const NodeId id : cluster.nodes.ids()) {
    const Machine& own = machines_[index(id)];
    Node& node = cluster.nodes[id];
    room += own.processors - own.in_use;
    if (own.power != Power::kOn) node.power = Power::kUnknown;
    if (own.closed) node.closure = Closure{.reason = "spare", .ours = true};
    if (own.in_use == 0) {
      node.power_info.idle = static_cast<std::int64_t>(clock_->now() - own.idle_since + kRounding);
      continue;
    }
    const auto [profile, fresh] = profiles.try_emplace(own.in_use);
    if (fresh) profile->second = cluster.profiles.add(running_on(own.in_use));
    cluster.workloads.add({.name = node.name, .profile = profile->second, .node = id});
  }
  std::vector<Backfill::Release> releases;
  for (const auto& [end, job] : running_)
    releases.emplace_back(job.expected_end - clock_->now(), job.processors);
  Backfill backfill(room, std::move(releases));
  std::int32_t rank = 0;
  for (const LoggedJob* job : queue_) {
    if (backfill.offer(job->processors, job->estimate) != Backfill::Verdict::kStarts) continue;
    const Layout layout{.portions = {{{{kCpu, 1000}}, job->processors}}};
    cluster.workloads.add(
        {.name = fmt::format("q{:07}", cluster.workloads.size()),
         .profile = cluster.profiles.add({.priority = --rank, .gang = true, .job = {{{layout}}}})});
  }
  return cluster;
}

std::string Batch::boot_id(const std::string& node) { return machine(node).power == Power::kOn ? "up" : ""; }

std::string Batch::objection_to_stopping(const std::string& node) {
  return machine(node).in_use > 0 || !machine(node).closed ? "it is in use" : "";
}

std::shared_ptr<const platform::PowerDriver> Batch::power_driver(const std::string& node) {
  return std::make_shared<Switch>(*this, machine(node));
}

std::unique_ptr<platform::Actuator> Batch::acquire() { return std::make_unique<Acting>(*this); }

}  // namespace evenkeel::simulated
