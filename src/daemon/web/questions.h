#pragma once

#include <map>
#include <string>

#include "daemon/view.h"
#include "report/document.h"

/// Answers the page's questions on a copy of the last round's cluster, so that they never hold up a round.
namespace evenkeel::daemon {

/// The parameters are `lose` and `scale`, and `like` or `cpus` and `memory`, as the flags of those names. The
/// search runs on one thread of the lowest priority, for a limited time. Throws PolicyError for a bad
/// question.
[[nodiscard]] report::Document answer_question(const std::map<std::string, std::string>& parameters,
                                               const Planned& planned);

}  // namespace evenkeel::daemon
