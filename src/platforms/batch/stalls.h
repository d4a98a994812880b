#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "platforms/batch/state.h"
#include "state/state_store.h"

/// No model of a scheduler is complete, so a job may wait although the open nodes seem to have room for it.
/// Such a job has stalled. It is then offered other kinds of node, one after another, and at last more nodes
/// at once. If that fails too, it wakes nothing for a time that grows with each failure.
namespace evenkeel::batch {

/// The topic of the notes, which are by job.
inline constexpr std::string_view kStalls = "stalled";

/// Asks the scheduler why no node would let the job start. Returns words that follow "it", or an empty text
/// if it knows of no reason.
using Inquiry = std::function<std::string(const PendingJob&)>;

/// Changes the requests of stalled jobs in `cluster`, which was lowered from `state`, and gives each a
/// notice. Returns the changes to the notes. `now` is in Unix seconds.
[[nodiscard]] state::Notes treat_stalls(const BatchState& state, Cluster& cluster, const state::Notes& notes,
                                        std::int64_t now, const Inquiry& inquire);

}  // namespace evenkeel::batch
