#include "platforms/batch/stalls.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <tuple>
#include <utility>
#include <vector>

#include "base/text.h"
#include "model/jobs/allocator.h"

namespace evenkeel::batch {
namespace {

/// Seconds for which a job must have had room before it has stalled. That is longer than schedulers usually
/// take between two passes. Less will do where the scheduler says that it has tried the job meanwhile.
constexpr std::int64_t kPatience = 180;
constexpr std::int64_t kPatienceOnceTried = 10;
/// A trial whose nodes have not opened by then is over. It is longer than the usual boot-timeout.
constexpr std::int64_t kLongestTrial = 1200;
constexpr std::int64_t kMostKindTrials = 4;
/// The last trial opens twice the nodes that the job seems to need, and this many more.
constexpr std::int64_t kExtraNodes = 4;
/// Each rest is four times as long as the one before it, up to the fifth.
constexpr std::int64_t kFirstRest = 3600;
constexpr std::int64_t kMostDoublings = 8;
/// The scheduler is asked about no more jobs than this in one observation.
constexpr int kMostInquiries = 20;

enum class Phase : std::uint8_t { kWatched, kOtherKinds, kMoreNodes, kResting };

struct Stall {
  Phase phase = Phase::kWatched;
  std::int64_t phase_since = 0;
  /// Since when it has had room, or zero, and PendingJob::tried_at as of then.
  std::int64_t room_since = 0;
  std::int64_t tried_at = 0;
  /// An array whose count has changed is under way.
  std::int64_t copies = 0;
  std::int64_t trials = 0;
  std::int64_t rests = 0;
  /// A node of each kind on which it has not started. An empty set in kOtherKinds bars only nodes in use.
  std::set<std::string> passed_over;
  /// The scheduler's own reason.
  std::string objection;

  static Stall parse(const std::string& text) {
    Stall stall;
    std::istringstream fields(text);
    std::int64_t phase = 0;
    std::string nodes;
    fields >> phase >> stall.phase_since >> stall.room_since >> stall.tried_at >> stall.copies >>
        stall.trials >> stall.rests >> nodes;
    if (!fields || phase < 0 || std::cmp_greater(phase, index(Phase::kResting))) return {};
    stall.phase = static_cast<Phase>(phase);
    for (std::string& node : words_in(nodes, ",")) stall.passed_over.insert(std::move(node));
    std::getline(fields >> std::ws, stall.objection);
    return stall;
  }

  [[nodiscard]] std::string text() const {
    if (phase == Phase::kWatched && room_since == 0 && rests == 0) return {};
    return fmt::format("{} {} {} {} {} {} {} ,{} {}", index(phase), phase_since, room_since, tried_at, copies,
                       trials, rests, join({passed_over.begin(), passed_over.end()}, ","), objection);
  }

  [[nodiscard]] std::int64_t rest() const {
    return kFirstRest << std::clamp<std::int64_t>(2 * (rests - 1), 0, kMostDoublings);
  }
};

std::vector<Allocator::Host> open_hosts(const BatchState& state, const Cluster& cluster) {
  std::vector<Allocator::Host> hosts;
  for (const NodeId id : cluster.nodes.ids()) {
    const Node& node = cluster.nodes[id];
    const BatchNode& own = state.nodes.at(node.name);
    if (!node.closure && node.power == Power::kOn && own.responds)
      hosts.push_back({id, own.is_busy ? Allocator::Readiness::kInUse : Allocator::Readiness::kIdle});
  }
  return hosts;
}

/// The nodes that are open or that evenkeel could open, as if they were empty.
std::vector<Allocator::Host> possible_hosts(const Cluster& cluster) {
  std::vector<Allocator::Host> hosts;
  for (const NodeId id : cluster.nodes.ids()) {
    const Node& node = cluster.nodes[id];
    if (node.closure ? node.is_spare() : node.power == Power::kOn)
      hosts.push_back({.node = id, .is_copy = true});
  }
  return hosts;
}

class StallTreatment {
 public:
  StallTreatment(const BatchState& state, Cluster& cluster, std::int64_t now, const Inquiry& inquire)
      : state_(state),
        cluster_(cluster),
        now_(now),
        inquire_(inquire),
        open_(open_hosts(state, cluster)),
        possible_(possible_hosts(cluster)),
        on_open_(cluster, open_),
        on_possible_(cluster, possible_) {}

  /// Jobs must come in the scheduler's order. Returns the job's new note.
  std::string treat(const PendingJob& job, Profile& profile, const std::string& note) {
    Stall stall = note.empty() ? Stall{} : Stall::parse(note);
    if (stall.copies != job.copies) stall = {.copies = job.copies};
    if (stall.phase == Phase::kResting && now_ - stall.phase_since >= stall.rest())
      stall = {.copies = job.copies, .rests = stall.rests};
    if (!job.hold.empty()) {
      stall.room_since = 0;
    } else if (stall.phase != Phase::kResting) {
      watch(job, profile.job, stall);
    }
    if (job.hold.empty() && stall.phase != Phase::kWatched) show(stall, profile);
    return stall.text();
  }

 private:
  void watch(const PendingJob& job, const JobRequest& request, Stall& stall) {
    const std::vector<Allocator::Grant> grants = stall.phase == Phase::kWatched
                                                     ? on_open_.allocate(request)
                                                     : on_open_.allocate(trial_of(request, stall));
    const bool has_room = !grants.empty() && !(job.is_outranked && another_waits_);
    another_waits_ = another_waits_ || (grants.empty() && !on_possible_.find(request).empty());
    if (!has_room) {
      stall.room_since = 0;
      if (stall.phase != Phase::kWatched && now_ - stall.phase_since >= kLongestTrial)
        move_on(request, stall);
      return;
    }
    if (stall.room_since == 0) {
      stall.room_since = now_;
      stall.tried_at = job.tried_at;
    }
    const std::int64_t least = kPatienceOnceTried + 3 * job.tries_apart;
    const bool tried = job.lacks_nodes && job.tried_at - stall.tried_at >= least;
    if (now_ - stall.room_since < std::max(least, tried ? 0 : kPatience) || inquiries_ == kMostInquiries)
      return;
    ++inquiries_;
    stall.objection = join(words_in(inquire_(job), "\r\n"), " ");
    if (!stall.objection.empty()) {
      enter(Phase::kResting, stall);
    } else if (stall.phase == Phase::kMoreNodes) {
      move_on(request, stall);
    } else {
      pass_over(grants, request, stall);
    }
  }

  void enter(Phase phase, Stall& stall) const {
    stall.phase = phase;
    stall.phase_since = now_;
    stall.room_since = 0;
    ++(phase == Phase::kResting ? stall.rests : stall.trials);
  }

  void move_on(const JobRequest& request, Stall& stall) {
    const bool widens = stall.phase != Phase::kMoreNodes && !on_possible_.find(request).empty();
    enter(widens ? Phase::kMoreNodes : Phase::kResting, stall);
  }

  /// Room beside other work is the likeliest mistake, and says nothing against the kind of node.
  void pass_over(const std::vector<Allocator::Grant>& grants, const JobRequest& request, Stall& stall) {
    const auto is_in_use = [&](const Allocator::Grant& grant) {
      return open_[grant.host].readiness == Allocator::Readiness::kInUse;
    };
    if (std::ranges::none_of(grants, is_in_use)) {
      std::map<std::size_t, std::string> examples;
      for (const Allocator::Grant& grant : grants)
        examples.emplace(kind_of(open_[grant.host].node), cluster_.nodes[open_[grant.host].node].name);
      for (auto& example : examples) stall.passed_over.insert(std::move(example.second));
    }
    if (stall.trials < kMostKindTrials && !on_possible_.find(on_other_kinds(request, stall)).empty()) {
      enter(Phase::kOtherKinds, stall);
    } else {
      move_on(request, stall);
    }
  }

  std::size_t kind_of(NodeId id) {
    if (kinds_.empty()) {
      std::map<std::tuple<Amount, Amount, Resources, Labels, std::string>, std::size_t> known;
      for (const auto& [name, node] : state_.nodes) {
        const std::tuple kind{node.cpus, node.memory, node.resources, node.labels, node.traits};
        kinds_.add(known.try_emplace(kind, known.size()).first->second);
      }
    }
    return kinds_[id];
  }

  template <typename Allows>
  FilterId filter(const std::string& words, const Allows& allows) {
    const auto [at, fresh] = filters_.try_emplace(words);
    if (fresh) {
      Filter made{FilterKind::kPlacement, words};
      for (const NodeId id : cluster_.nodes.ids()) made.allowed.add(allows(id));
      at->second = cluster_.filters.add(std::move(made));
    }
    return at->second;
  }

  [[nodiscard]] bool is_unused(NodeId id) const { return !state_.nodes.at(cluster_.nodes[id].name).is_busy; }

  JobRequest on_other_kinds(JobRequest request, const Stall& stall) {
    std::set<std::size_t> barred;
    for (const std::string& name : stall.passed_over) {
      if (const auto id = cluster_.find_node(name)) barred.insert(kind_of(*id));
    }
    const std::string names = join({stall.passed_over.begin(), stall.passed_over.end()}, ",");
    const FilterId others = filter("trial of unused nodes" + (names.empty() ? "" : " unlike " + names),
                                   [&](NodeId id) { return is_unused(id) && !barred.contains(kind_of(id)); });
    for (Component& component : request.components) {
      for (Layout& layout : component) layout.filters.push_back(others);
    }
    return request;
  }

  /// It asks for nodes but for no room on them, so that all stalled jobs can share the same ones.
  JobRequest on_more_nodes(const JobRequest& request) {
    NodeSet suitable(cluster_.nodes.size());
    for (const Component& component : request.components) {
      for (const Layout& layout : component) {
        for (std::size_t host = 0; host < possible_.size(); ++host) {
          if (on_possible_.suits(layout, host) && is_unused(possible_[host].node))
            suitable[possible_[host].node] = true;
        }
      }
    }
    const auto [at, fresh] = wider_.try_emplace(std::vector<bool>(suitable.begin(), suitable.end()));
    if (fresh) at->second = cluster_.filters.add({FilterKind::kPlacement, "trial of more nodes", suitable});
    const std::int64_t nodes = std::clamp<std::int64_t>(
        std::ranges::count(at->first, true), 1, 2 * std::ssize(on_possible_.find(request)) + kExtraNodes);
    return {{{Layout{.filters = {at->second}, .least_nodes = nodes}}}};
  }

  JobRequest trial_of(const JobRequest& request, const Stall& stall) {
    JobRequest trial =
        stall.phase == Phase::kOtherKinds ? on_other_kinds(request, stall) : on_more_nodes(request);
    trial.copies = 1;
    return trial;
  }

  void show(const Stall& stall, Profile& profile) {
    profile.gang = true;
    if (stall.phase != Phase::kResting) {
      profile.job = trial_of(profile.job, stall);
      profile.job.notice =
          fmt::format("It has not started on the nodes that seemed to suit it, so {} are being tried.",
                      stall.phase == Phase::kOtherKinds ? "other nodes" : "more nodes at once");
      return;
    }
    const std::string cause =
        stall.objection.empty() ? "has not started on any of the nodes that were tried" : stall.objection;
    profile.protections.push_back({ProtectionKind::kUnjudged, "it " + cause});
    profile.job.notice = fmt::format(
        "It {}, and wakes no node for {}. Check its request, or wake a node for it with evenkeel power on.",
        cause, duration_text(static_cast<double>(stall.rest())));
  }

  const BatchState& state_;
  Cluster& cluster_;
  std::int64_t now_;
  const Inquiry& inquire_;
  std::vector<Allocator::Host> open_;
  std::vector<Allocator::Host> possible_;
  Allocator on_open_;
  Allocator on_possible_;
  /// An earlier job waits for nodes, and the scheduler may be keeping the idle ones for it.
  bool another_waits_ = false;
  int inquiries_ = 0;
  Table<NodeId, std::size_t> kinds_;
  std::map<std::string, FilterId> filters_;
  std::map<std::vector<bool>, FilterId> wider_;
};

}  // namespace

state::Notes treat_stalls(const BatchState& state, Cluster& cluster, const state::Notes& notes,
                          std::int64_t now, const Inquiry& inquire) {
  state::Notes changes;
  for (const auto& note : notes) changes[note.first] = "";
  if (state.pending.empty()) return changes;
  StallTreatment treatment(state, cluster, now, inquire);
  const std::string none;
  for (const PendingJob& job : state.pending) {
    const auto id = cluster.find_workload(workload_name(job));
    if (!id || job.is_reservation) continue;
    const auto stored = notes.find(job.id);
    const std::string& before = stored == notes.end() ? none : stored->second;
    std::string after = treatment.treat(job, cluster.profiles[cluster.workloads[*id].profile], before);
    if (after == before) {
      changes.erase(job.id);
    } else {
      changes[job.id] = std::move(after);
    }
  }
  return changes;
}

}  // namespace evenkeel::batch
