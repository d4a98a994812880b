#pragma once

#include <string>

#include "daemon/trends.h"
#include "daemon/view.h"
#include "model/insight.h"
#include "report/document.h"

/// The JSON that the page reads. `page/types.d.ts` describes each document. Their size is bounded, apart from
/// a few bytes for each node.
namespace evenkeel::daemon {

/// The held plan's id. Any other plan has one that follows from its steps.
[[nodiscard]] std::string plan_id(const View& view);

/// `lets_act` says whether the routes that act take any token.
[[nodiscard]] std::string state_json(const View& view, bool lets_act, const std::string& demo_token);
[[nodiscard]] std::string series_json(const Chart& chart, const Range& range, std::size_t simulated_periods);

/// The nodes' names, pools and zones, which seldom change.
[[nodiscard]] std::string nodes_json(const Planned& planned);
/// The loads and the plan. The view must have one.
[[nodiscard]] std::string overview_json(const View& view);

[[nodiscard]] std::string details_json(const Planned& planned, const std::string& name,
                                       const Explanation& explanation);
[[nodiscard]] std::string answer_json(const report::Document& document);

}  // namespace evenkeel::daemon
