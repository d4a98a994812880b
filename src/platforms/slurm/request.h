#pragma once

#include <memory>
#include <vector>

#include "platforms/batch/state.h"
#include "platforms/slurm/records.h"

/// What a pending job needs of its nodes, by the rules of Slurm's node selection.
namespace evenkeel::slurm {

/// Nodes have these resources only while a pending job asks for them.
inline constexpr const char* kCores = "cores";
inline constexpr const char* kSockets = "sockets";

[[nodiscard]] batch::Resources resources_in(const Gres& gres);

/// Those of the job's partitions whose state, limits and access lists admit it.
[[nodiscard]] std::vector<std::string> admitting_partitions(const JobRecord& job, const Records& records);

class Requests {
 public:
  /// The constraints that this makes share the records, and look into them only when the state is lowered.
  explicit Requests(std::shared_ptr<const Records> records);

  /// The ways in which the job could run: one for each partition and each option among its features.
  [[nodiscard]] std::vector<batch::Shape> shapes_of(const JobRecord& job) const;

 private:
  [[nodiscard]] batch::Constraint where(std::string words,
                                        std::function<bool(const NodeRecord&)> passes) const;
  [[nodiscard]] batch::Shape shape_in(const JobRecord& job, const PartitionRecord& partition) const;
  void add_tasks(const JobRecord& job, const PartitionRecord& partition, batch::Shape& shape) const;
  void add_gres(const JobRecord& job, batch::Shape& shape) const;
  void add_memory(const JobRecord& job, batch::Shape& shape) const;
  void add_hardware(const JobRecord& job, batch::Shape& shape) const;
  void add_reservations(const JobRecord& job, const PartitionRecord& partition, batch::Shape& shape) const;

  std::shared_ptr<const Records> records_;
  std::set<std::string> unconsumed_gres_;
  bool has_threads_ = false;
};

}  // namespace evenkeel::slurm
