#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "platform/module.h"
#include "platforms/batch/state.h"

/// A batch system needs only a parser and three calls. This folder makes a whole platform of that, with the
/// lock, the ownership of drains, `doctor` and power pools.
namespace evenkeel::batch {

/// Any call may throw InputError, which is an Outage if the controller does not answer.
class BatchSystem {
 public:
  BatchSystem() = default;
  BatchSystem(const BatchSystem&) = delete;
  BatchSystem& operator=(const BatchSystem&) = delete;
  virtual ~BatchSystem() = default;

  /// Reads all nodes and jobs. Throws if any listing fails: a partial result would look like idle nodes.
  [[nodiscard]] virtual BatchState read() = 0;
  /// Stops new jobs from starting on the node, and lets running ones end. Later reads must show `reason`.
  virtual void drain(const std::string& node, const std::string& reason) = 0;
  /// Lets jobs start on a drained node again.
  virtual void resume(const std::string& node) = 0;

  /// These two read a part of read(), for systems where that costs less. Of each node, only the drain,
  /// `power`, `responds` and `boot_id` are used.
  [[nodiscard]] virtual std::string read_name() { return read().name; }
  [[nodiscard]] virtual BatchNodes read_nodes() { return read().nodes; }
  /// Asks the scheduler about a job that waits although there seems to be room for it. Returns its reason, to
  /// follow "it", if no other node would help, and otherwise an empty text.
  [[nodiscard]] virtual std::string objection_to(const PendingJob& /*job*/) { return {}; }
  /// Returns lines for `doctor` beyond the one which says that the cluster could be read.
  [[nodiscard]] virtual std::vector<Diagnosis> diagnose(const Cluster& /*cluster*/) { return {}; }
};

[[nodiscard]] std::unique_ptr<platform::Platform> platform_for(std::unique_ptr<BatchSystem> system,
                                                               Naming naming,
                                                               const platform::Environment& environment);

[[nodiscard]] platform::Description description_of(const Naming& naming);

/// Opens a system without sending a request.
using Opener =
    std::function<std::unique_ptr<BatchSystem>(const platform::Request&, const platform::Environment&)>;

/// The module of a system that one toggle selects. The texts must outlive it.
[[nodiscard]] std::unique_ptr<platform::PlatformModule> module_for(Naming naming, std::string_view help,
                                                                   Opener open);

}  // namespace evenkeel::batch
