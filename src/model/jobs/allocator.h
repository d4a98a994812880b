#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "model/cluster.h"
#include "model/jobs/node_choice.h"

/// Finds nodes for waiting batch jobs, one job after another, as their scheduler could once those nodes were
/// open. It uses the nodes that are readiest, and as few of the others as it can.
namespace evenkeel {

class Allocator {
 public:
  /// In order of preference. Taking a node that is kClosed, kOff or kNew brings it in.
  enum class Readiness : std::uint8_t { kInUse, kIdle, kClosed, kComing, kOff, kNew };

  struct Host {
    NodeId node{};
    Readiness readiness = Readiness::kIdle;
    /// Whose places the host uses up when it is brought in.
    std::size_t group = 0;
    /// It is an empty node of the same kind as `node`.
    bool is_copy = false;
  };

  /// What a job takes of the host at this position.
  struct Grant {
    std::size_t host = 0;
    Table<ResourceId, Amount> amounts;
    bool exclusive = false;
  };

  /// Among hosts that are equally ready, earlier ones are preferred. `places` says for each group how many
  /// hosts may be brought in. The cluster must outlive this object.
  Allocator(const Cluster& cluster, const std::vector<Host>& hosts, std::vector<std::int64_t> places = {});

  /// Returns the nodes for one copy of the job, or none if it does not fit. Nothing is taken.
  [[nodiscard]] std::vector<Grant> find(const JobRequest& job);
  /// The same, but later jobs cannot have what this one gets.
  std::vector<Grant> allocate(const JobRequest& job);
  /// Whether the host could be one of the layout's nodes.
  [[nodiscard]] bool suits(const Layout& layout, std::size_t host) const;

 private:
  static constexpr std::size_t kLevels = 6;

  struct Room {
    Host host;
    Table<ResourceId, Amount> free;
    bool is_empty = true;
    bool is_taken_whole = false;
  };

  /// Room only shrinks, so what has failed for a layout once need not be tried again.
  struct Progress {
    /// For each readiness, how many hosts at the front of its queue are of no use.
    std::array<std::size_t, kLevels> useless{};
    bool is_hopeless = false;
  };

  [[nodiscard]] bool is_of_use(const Layout& layout, std::size_t host, std::size_t level) const;
  [[nodiscard]] Offer offer_of(const Layout& layout, std::size_t host) const;
  [[nodiscard]] std::vector<Grant> grants_of(const Layout& layout, std::span<const std::size_t> hosts) const;
  /// These leave out the hosts that other components of the job have got.
  [[nodiscard]] std::vector<Grant> fit(const Layout& layout, const std::vector<Grant>& others);
  [[nodiscard]] std::vector<Grant> fit(const Component& component, const std::vector<Grant>& others);
  [[nodiscard]] std::vector<std::int64_t> places_after(const std::vector<Grant>& grants) const;
  [[nodiscard]] bool is_better(const std::vector<Grant>& one, const std::vector<Grant>& other) const;

  const Cluster* cluster_;
  std::vector<Room> rooms_;
  std::array<std::vector<std::size_t>, kLevels> queues_;
  std::vector<std::int64_t> places_;
  std::map<Layout, Progress> progress_;
};

}  // namespace evenkeel
