#include <fmt/core.h>

#include "check/checker.h"
#include "cli/output.h"
#include "cli/source.h"
#include "formats/json_output.h"
#include "formats/plan_file.h"
#include "io/files.h"
#include "model/words.h"

namespace evenkeel::cli {
namespace {

using Problems = std::vector<std::pair<std::int32_t, std::string>>;

template <typename Value>
void append(std::vector<Value>& to, const std::vector<Value>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

report::Document verdict_view(const Cluster& cluster, const Plan& plan, const Problems& problems) {
  if (problems.empty()) {
    return {fmt::format("The plan is legal on {}: {} in {}", cluster.name, count_of(plan.moves(), "move"),
                        count_of(plan.waves(), "wave"))};
  }
  report::Document document{fmt::format("The plan is not legal on {}: {}", cluster.name,
                                        count_of(std::ssize(problems), "violation"))};
  report::Grid grid;
  for (const auto& [wave, message] : problems) {
    grid.rows.push_back({{wave == 0 ? "overall" : fmt::format("wave {}", wave)}, {message}});
  }
  document.blocks.emplace_back(std::move(grid));
  document.blocks.emplace_back(report::Paragraph{"Plan again on the cluster as it is now."});
  return document;
}

}  // namespace

int run_check(const Options& options) {
  const Cluster cluster = observe(options);
  io::ByteSource file = io::ByteSource::open(options.subject);
  Policy policy;
  const formats::SavedPlan saved = formats::read_plan(file, cluster, policy);
  append(policy.allow, options.policy.allow);
  append(policy.drain, options.policy.drain);
  append(policy.open, options.policy.open);

  Problems problems = saved.strangers;
  try {
    for (const check::Violation& violation : check::check_plan(Scope(cluster, policy), saved.plan)) {
      problems.emplace_back(violation.wave, violation.message);
    }
  } catch (const PolicyError& error) {
    problems.emplace_back(0, fmt::format("the plan's settings do not suit this cluster. {}", error.what()));
  }
  if (options.output == Output::kJson) {
    io::write_standard_output(formats::verdict_json(problems));
  } else {
    print(verdict_view(cluster, saved.plan, problems), options.output);
  }
  return problems.empty() ? 0 : 1;
}

}  // namespace evenkeel::cli
