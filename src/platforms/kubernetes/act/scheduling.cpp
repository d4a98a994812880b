#include <fmt/core.h>

#include <algorithm>

#include "io/os/clock.h"
#include "platforms/kubernetes/api/metrics.h"
#include "platforms/kubernetes/lower/lower.h"
#include "platforms/kubernetes/platform.h"

namespace evenkeel::kubernetes {
namespace {

/// Between two tries for a pod that was turned away, and between two readings.
constexpr double kRetrySeconds = 10;
/// A watch has long shown a binding by then.
constexpr double kAssumedSeconds = 120;
/// What kube-scheduler takes a pod without requests to need.
constexpr Reading kUnknownNeed{100, Amount{200} << 20};

/// Gives each of our pods that has no reading yet an estimate, and adds that to its node's.
void book(const std::vector<WorkloadId>& ours, const Cluster& cluster, Readings& readings) {
  std::map<ProfileId, std::pair<Reading, std::int64_t>> siblings;
  for (const WorkloadId id : ours) {
    const auto own = readings.workloads.find(cluster.workloads[id].name);
    if (own == readings.workloads.end()) continue;
    auto& [sum, count] = siblings[cluster.workloads[id].profile];
    sum = {sum[0] + own->second[0], sum[1] + own->second[1]};
    ++count;
  }
  for (const WorkloadId id : ours) {
    const Workload& pod = cluster.workloads[id];
    const auto [estimate, fresh] = readings.workloads.try_emplace(pod.name);
    if (!fresh) continue;
    const auto& [sum, count] = siblings[pod.profile];
    const auto node = pod.node ? readings.nodes.find(cluster.nodes[*pod.node].name) : readings.nodes.end();
    for (const ResourceId resource : {kCpu, kMemory}) {
      const std::size_t at = index(resource);
      Amount& amount = estimate->second.at(at) =
          std::max(cluster.profile_of(id).request(resource), sum.at(at) / std::max<std::int64_t>(1, count));
      if (amount == 0) amount = kUnknownNeed.at(at);
      if (node != readings.nodes.end()) node->second.at(at) += amount;
    }
  }
}

}  // namespace

class Kubernetes::Scheduling final : public platform::Scheduler {
 public:
  explicit Scheduling(Kubernetes& cluster) : cluster_(cluster) {}

  bool has_news() override {
    const double now = clock_.now();
    if (!cluster_.watch_cache_ || !cluster_.watch_cache_->is_current()) {
      // Listing is dear, so a cluster that has never used this scheduler waits for the next round.
      return has_served_ && now - queued_at_ >= kRetrySeconds;
    }
    bool news = false;
    cluster_.watch_cache_->use([&](const Records& records) {
      for (const auto& [name, applicant] : records.applicants) {
        const auto known = tried_.find(applicant.uid);
        const bool due =
            known == tried_.end() ||
            now - known->second.time > (known->second.node.empty() ? kRetrySeconds : kAssumedSeconds);
        news = news || (due && !is_replacement(records, name));
      }
    });
    return news;
  }

  platform::Queue queue() override {
    has_served_ = true;
    const double now = queued_at_ = clock_.now();
    std::erase_if(tried_, [&](const auto& entry) { return now - entry.second.time > kAssumedSeconds; });
    Readings readings = recent_readings(now);
    platform::Queue queue;
    std::vector<WorkloadId> ours;
    applicants_.clear();
    cluster_.with_records([&](Records& records) {
      for (const auto& [name, applicant] : records.applicants) {
        Try& last = tried_[applicant.uid];
        if (!last.node.empty()) {
          records.pods.at(name).node = last.node;
        } else if (is_replacement(records, name)) {
          tried_.erase(applicant.uid);
        } else {
          last.time = now;
          applicants_[name] = applicant;
          queue.entries.push_back({name, applicant.resource});
        }
      }
      queue.cluster = lower(records, false, std::nullopt, 0);
      for (const WorkloadId id : queue.cluster.workloads.ids()) {
        if (records.pods.at(queue.cluster.workloads[id].name).shape->ours_to_place) ours.push_back(id);
      }
    });
    book(ours, queue.cluster, readings);
    attach(readings, queue.cluster);
    for (Node& node : queue.cluster.nodes) {
      if (readings.nodes.empty()) node.own_use = Reading{};
      if (cluster_.traffic_.targets.contains(node.name))
        node.aside = "about to receive a pod that is being moved";
    }
    return queue;
  }

  bool bind(const std::string& workload, const std::string& node) override {
    const Pod pod = pod_called(workload);
    // Booked first, since a binding whose reply is lost may have been made.
    tried_[pod.uid].node = node;
    try {
      if (!bind_pod(cluster_.client_, pod, node)) return false;
    } catch (const Outage&) {
      tried_[pod.uid].time -= kAssumedSeconds - kRetrySeconds;
      throw;
    } catch (const InputError& refusal) {
      tried_[pod.uid].node.clear();
      mark_unschedulable(workload, refusal.what());
      throw;
    }
    leave_event(cluster_.client_, pod, "Scheduled", fmt::format("Placed on {} by measured use", node));
    return true;
  }

  bool mark_unschedulable(const std::string& workload, const std::string& why) override {
    if (applicants_.at(workload).refusal == why) return false;
    kubernetes::mark_unschedulable(cluster_.client_, pod_called(workload), why);
    leave_event(cluster_.client_, pod_called(workload), "FailedScheduling", why);
    return true;
  }

 private:
  struct Try {
    double time = 0;
    /// Empty unless it was bound.
    std::string node;
  };

  /// Its move binds it.
  [[nodiscard]] bool is_replacement(const Records& records, const std::string& name) const {
    return cluster_.traffic_.owners.contains(records.pods.at(name).shape->owner.key);
  }

  [[nodiscard]] Pod pod_called(const std::string& key) const {
    return {.name_space = key.substr(0, key.find('/')),
            .name = key.substr(key.find('/') + 1),
            .uid = applicants_.at(key).uid};
  }

  /// Empty where nothing measures, since pods must start even then. They go by requests.
  const Readings& recent_readings(double now) {
    if (now - read_at_ < kRetrySeconds) return readings_;
    read_at_ = now;
    try {
      const Measuring& measuring = cluster_.setup_.measuring;
      readings_ = measuring.read ? measuring.read(cluster_.client_) : MetricsApi(cluster_.client_).read();
    } catch (const InputError& error) {
      if (!readings_.nodes.empty() || !std::exchange(has_complained_, true))
        cluster_.setup_.host.say(fmt::format("Placing pods by requests, because {}", error.what()));
      readings_ = {};
    }
    return readings_;
  }

  Kubernetes& cluster_;
  io::SystemClock clock_;
  /// By UID.
  std::map<std::string, Try> tried_;
  /// Those of the last queue.
  std::map<std::string, Applicant> applicants_;
  Readings readings_;
  double read_at_ = 0;
  double queued_at_ = 0;
  bool has_served_ = false;
  bool has_complained_ = false;
};

platform::Scheduler* Kubernetes::scheduler() {
  if (!scheduler_) scheduler_ = std::make_unique<Scheduling>(*this);
  return scheduler_.get();
}

}  // namespace evenkeel::kubernetes
