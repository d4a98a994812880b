// The commands that read a cluster or the journal, and change nothing.
#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "formats/json_answers.h"
#include "formats/json_output.h"
#include "formats/snapshot.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "io/time.h"
#include "planner/explain/fit_analysis.h"
#include "planner/planner.h"
#include "report/views.h"
#include "service/advice.h"
#include "service/diagnosis.h"
#include "service/saved_plan.h"
#include "service/sources/platform_choice.h"

namespace evenkeel::cli {
namespace {

service::Source source_of(const Options& options, bool whole = true) {
  service::Source source(options.shared, options.shared.request(), terminal_host(), whole);
  source.assume(options.shared.planning.scenario, options.shared.policy.house.prices);
  return source;
}

Format format_for(const std::string& path) {
  if (path.ends_with(".html")) return Format::kHtml;
  return path.ends_with(".md") ? Format::kMarkdown : Format::kJson;
}

}  // namespace

int run_status(Options& options) {
  // Each takes a request of its own, so a large cluster is read only on demand.
  constexpr std::size_t kMostReadUnasked = 100;
  service::Source source = source_of(options, false);
  const std::vector<Step> unexamined = service::steps_for_failover(source.cluster());
  if (options.shared.policy.survive != Survive::kNone || unexamined.size() <= kMostReadUnasked)
    source.fetch_details(unexamined);
  const PlanningContext context(source.cluster(), options.shared.policy);
  const Status status = planner::status_of(context);
  const Format format = options.output.format;
  io::write_standard_output(format == Format::kJson ? formats::status_json(context, status)
                                                    : render(report::status_view(context, status), format));
  return 0;
}

int run_plan(Options& options) {
  const service::Proposal proposal = watched_proposal(options, [&](const service::Planner& planner) {
    return service::propose_with_advice(source_of(options), options.shared, planner);
  });
  const PlanningContext context = proposal.context();
  const auto as = [&](Format format) {
    return format == Format::kJson ? formats::plan_json(context, proposal.plan)
                                   : render(report::plan_view(context, proposal.plan), format);
  };
  if (!options.output.file.empty()) save(options, as(format_for(options.output.file)));
  io::write_standard_output(as(options.output.format));
  return options.output.detailed_exit_code && !proposal.plan.actions.empty() ? 2 : 0;
}

int run_explain(Options& options) {
  const std::string& name = options.arguments().front();
  const service::Proposal proposal = watched_proposal(options, [&](const service::Planner& planner) {
    service::Source source = source_of(options);
    std::vector<Step> subjects;
    for (const WorkloadId id : planner::workloads_meant_by(source.cluster(), name))
      subjects.push_back({.workload = source.cluster().workloads[id].name});
    source.fetch_details(subjects);
    return service::propose(std::move(source), options.shared.policy, planner);
  });
  const Explanation explanation = planner::explain(proposal.context(), proposal.plan, name);
  print(options, formats::explanation_json(proposal.cluster, explanation),
        report::explanation_view(proposal.cluster, explanation));
  return 0;
}

int run_check(Options& options) {
  const formats::SavedPlan saved = service::load_plan(options.arguments().front(), options.shared);
  service::Source source = source_of(options);
  const Resolved verdict = service::judge(saved, source, options.shared.policy);
  print(options, formats::verdict_json(verdict.problems), report::verdict_view(source.cluster(), verdict));
  return verdict.problems.empty() ? 0 : 1;
}

int run_snapshot(Options& options) {
  Cluster cluster = service::bare_cluster(options.shared, terminal_host(), planner_for(options));
  if (options.output.anonymize) formats::anonymize(cluster);
  const std::string snapshot = formats::snapshot_json(cluster);
  if (options.output.file.empty()) {
    io::write_standard_output(snapshot);
  } else {
    save(options, snapshot);
  }
  return 0;
}

int run_place(Options& options) {
  if (options.size.starts || !options.arguments().empty()) return run_start(options);
  if (options.size.millicores == 0 || options.size.memory == 0)
    throw PolicyError("place: give the size, as in: evenkeel place --cpus 2 --memory 4Gi");
  service::require_feature(options.shared, config::Feature::kPlacing, "place");
  platform::Request request = options.shared.request();
  request.new_workload = options.size;
  const service::Source source(options.shared, request, terminal_host());
  const Cluster& cluster = source.cluster();
  const auto new_workload = cluster.find_workload(NewWorkload::kName);
  if (!new_workload)
    throw PolicyError("place: the house rules leave no room for a new workload. Check them.");
  const FitResult nodes = planner::rank_nodes(PlanningContext(cluster, request.policy), *new_workload);
  if (options.output.format == Format::kJson)
    io::write_standard_output(formats::placement_json(cluster, nodes));
  if (nodes.possible.empty()) {
    throw PolicyError(fmt::format("no node takes it: {}. Free some room, or ask for less.",
                                  planner::describe(cluster, nodes)));
  }
  if (options.output.format == Format::kText)
    io::write_standard_output(report::printable(cluster.nodes[nodes.possible.front()].name) + "\n");
  return 0;
}

int run_fit(Options& options) {
  options.fit.size = options.size;
  const auto fit = service::ask_fit(options.shared, options.fit, terminal_host(), planner_for(options));
  print(options, formats::fit_json(fit.context(), fit.answer), report::fit_view(fit.context(), fit.answer));
  return 0;
}

int run_size(Options& options) {
  const auto size = service::ask_size(options.shared, options.fleet, terminal_host(), sizer_for(options));
  print(options, formats::size_json(size.context(), size.answer),
        report::size_view(size.context(), size.answer));
  return 0;
}

int run_doctor(Options& options) {
  const std::vector<Diagnosis> diagnoses = service::diagnose(options.shared, terminal_host());
  print(options, formats::diagnoses_json(diagnoses), report::doctor_view(diagnoses));
  return service::is_broken(diagnoses) ? 1 : 0;
}

int run_history(Options& options) {
  const std::string folder = service::state_folder_from(options.shared.source.state_dir);
  // Reading creates nothing, so a folder without a journal reads as an empty one.
  state::Journal journal(state::Journal::exists_in(folder) ? folder : "");
  if (const HistoryOptions& asked = options.history; asked.energy) {
    const auto accounts = energy_accounts(journal.power_changes(), io::unix_seconds());
    print(options, formats::energy_json(accounts, asked.price), report::energy_view(accounts, asked.price));
  } else {
    const std::vector<Entry> entries = journal.latest(asked.last);
    const std::vector<Decision> decisions = journal.decisions(asked.last);
    print(options, formats::history_json(entries, decisions),
          report::history_view(folder, entries, decisions, io::utc_time));
  }
  return 0;
}

}  // namespace evenkeel::cli
