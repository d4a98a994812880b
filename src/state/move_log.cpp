#include "state/move_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "base/text.h"

namespace evenkeel::state {
namespace {

/// Each note is "FAILURES FAILED_AT", and then "TIME drain|other NODE" for each departure.
constexpr std::string_view kMovesTopic = "moves";

constexpr std::int64_t kDay = 86'400;
/// A drain sends a workload away once, and once more if something has put it back.
constexpr std::int64_t kMostInOneDrain = 2;
constexpr std::int64_t kMostOffOneNodeInADay = 3;
constexpr std::int64_t kMostInADay = 12;
/// The wait after a failure grows fourfold with each further one, up to a day.
constexpr std::int64_t kFirstWait = 600;
constexpr std::int64_t kLongestMemory = 30 * kDay;
/// Even with the longest names, this many fit in a ConfigMap beside our other notes.
constexpr std::size_t kMostRecords = 500;

std::int64_t wait_after(std::int64_t failures) {
  return std::min(kDay, kFirstWait << (2 * std::clamp<std::int64_t>(failures - 1, 0, 8)));
}

std::int64_t amount_in(const std::string& word) {
  return std::clamp<std::int64_t>(parse_number<std::int64_t>(word).value_or(0), 0, kLargestAmount);
}

}  // namespace

MoveLog::MoveLog(StateStore& store, std::int64_t now)
    : store_(&store), now_(now), stored_(store.read(kMovesTopic)) {
  for (const auto& [workload, text] : stored_) records_[workload] = parse(text);
}

bool MoveLog::is_within(std::int64_t time, std::int64_t seconds) const {
  // What a wrong clock has dated far ahead must not hold its workload for ever.
  return std::abs(now_ - time) < seconds;
}

MoveLog::Record MoveLog::parse(const std::string& text) const {
  const std::vector<std::string> words = words_in(text, " ");
  Record record;
  if (words.size() >= 2 && is_within(amount_in(words[1]), kLongestMemory))
    record = {amount_in(words[0]), amount_in(words[1])};
  for (std::size_t at = 2; at + 2 < words.size(); at += 3) {
    Departure departure{amount_in(words[at]), words[at + 1] == "drain", words[at + 2]};
    if (is_within(departure.time, departure.for_drain ? kLongestMemory : kDay))
      record.departures.push_back(std::move(departure));
  }
  return record;
}

void MoveLog::add_move(const Step& step, const std::string& successor, bool for_drain, std::int64_t time) {
  Record record{.departures = std::exchange(records_[step.workload], {}).departures};
  if (std::ssize(record.departures) >= 2 * kMostInADay) record.departures.erase(record.departures.begin());
  record.departures.push_back({time, for_drain, step.from});
  records_[successor.empty() ? step.workload : successor] = std::move(record);
}

void MoveLog::add_failure(const std::string& workload, std::int64_t time) {
  Record& record = records_[workload];
  ++record.failures;
  record.failed_at = time;
}

void MoveLog::end_drains(const std::function<bool(const std::string&)>& has_ended) {
  for (auto& entry : records_) {
    for (Departure& departure : entry.second.departures)
      departure.for_drain = departure.for_drain && !has_ended(departure.node);
  }
}

void MoveLog::save() {
  // Where there are too many, those nearest to a limit are kept, and then the latest.
  std::vector<std::tuple<std::int64_t, std::int64_t, std::string, std::string>> ranked;
  for (const auto& [workload, record] : records_) {
    std::string text = fmt::format("{} {}", record.failures, record.failed_at);
    std::int64_t latest = record.failed_at;
    for (const Departure& departure : record.departures) {
      text +=
          fmt::format(" {} {} {}", departure.time, departure.for_drain ? "drain" : "other", departure.node);
      latest = std::max(latest, departure.time);
    }
    if (const std::int64_t events = record.failures + std::ssize(record.departures); events > 0)
      ranked.emplace_back(events, latest, workload, std::move(text));
  }
  std::ranges::sort(ranked, std::greater{});
  ranked.resize(std::min(ranked.size(), kMostRecords));
  Notes changes;
  for (const auto& note : stored_) changes[note.first] = "";
  for (auto& [events, latest, workload, text] : ranked) {
    const auto old = stored_.find(workload);
    if (old != stored_.end() && old->second == text) {
      changes.erase(workload);
    } else {
      changes[workload] = std::move(text);
    }
  }
  if (changes.empty()) return;
  store_->post(kMovesTopic, changes);
  revise(stored_, changes);
}

bool MoveLog::has_failed(const std::string& workload) const {
  const auto found = records_.find(workload);
  return found != records_.end() && found->second.failures > 0;
}

void MoveLog::add_to(History& history) const {
  for (const auto& [workload, record] : records_) {
    if (record.departures.empty()) continue;
    std::int64_t& time = history.moved_at[workload];
    time = std::max(time, record.departures.back().time);
  }
}

std::optional<Protection> MoveLog::limit_on(const Record& record, const std::string& node) const {
  if (record.failures > 0 && is_within(record.failed_at, wait_after(record.failures))) {
    return Protection{ProtectionKind::kNever,
                      fmt::format("set aside for {} after a failed move; see evenkeel history",
                                  duration_text(static_cast<double>(wait_after(record.failures))))};
  }
  std::int64_t today = 0;
  std::int64_t from_here_today = 0;
  std::int64_t in_this_drain = 0;
  for (const Departure& departure : record.departures) {
    const std::int64_t recent = is_within(departure.time, kDay) ? 1 : 0;
    today += recent;
    if (departure.node != node) continue;
    from_here_today += recent;
    in_this_drain += departure.for_drain ? 1 : 0;
  }
  if (in_this_drain >= kMostInOneDrain)
    return Protection{ProtectionKind::kNever, "drained off twice, and something keeps bringing it back"};
  if (today >= kMostInADay)
    return Protection{ProtectionKind::kNever, fmt::format("moved {} times within a day", kMostInADay)};
  if (from_here_today < kMostOffOneNodeInADay) return std::nullopt;
  return Protection{ProtectionKind::kDrainOnly,
                    fmt::format("back after {} moves off this node within a day", kMostOffOneNodeInADay)};
}

void MoveLog::hold(Cluster& cluster) const {
  std::map<Protection, std::vector<std::string>> held;
  for (const auto& [workload, record] : records_) {
    const auto id = cluster.find_workload(workload);
    const std::optional<NodeId> node = id ? cluster.workloads[*id].node : std::nullopt;
    if (!node) continue;
    if (const auto limit = limit_on(record, cluster.nodes[*node].name)) held[*limit].push_back(workload);
  }
  for (const auto& [protection, workloads] : held) protect(cluster, workloads, protection);
}

}  // namespace evenkeel::state
