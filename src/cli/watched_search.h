#pragma once

#include <functional>

#include "cli/options.h"
#include "service/proposal.h"
#include "service/questions.h"

/// The planner as commands use it. It shows progress on a terminal, and ends the search early on Ctrl-C or at
/// the time limit.
namespace evenkeel::cli {

/// These show the progress of each search by itself.
[[nodiscard]] service::Planner planner_for(const Options& options);
[[nodiscard]] service::Sizer sizer_for(const Options& options);

/// Shows the progress of all that `propose` does, which is to read a cluster and to plan once or several
/// times.
[[nodiscard]] service::Proposal watched_proposal(
    const Options& options, const std::function<service::Proposal(const service::Planner&)>& propose);

}  // namespace evenkeel::cli
