#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cmath>

#include "cli/options.h"
#include "cli/values.h"
#include "control/round.h"
#include "model/names.h"
#include "report/document.h"

namespace evenkeel::cli {
namespace {

using Texts = std::vector<std::string>;

template <typename Enum>
Enum read_named(std::string_view flag, std::string_view text, Enum first = Enum{}) {
  const auto all = names(Enum{});
  return static_cast<Enum>(index(first) + read_choice(flag, text, std::span(all).subspan(index(first))));
}

/// Declares one command's flags. This is the only file that compiles CLI11.
class Command {
 public:
  Command(CLI::App& app, Options& options, const std::string& name, const std::string& summary,
          const std::string& examples)
      : command_(app.add_subcommand(name, summary)), options_(options) {
    command_->footer("Examples:\n" + examples);
  }

  Command& source() {
    group_ = "Source";
    list("-f,--file", "FILE",
         "A Kubernetes or Proxmox VE dump, or a snapshot. Repeatable; - is standard input",
         [&o = options_](const Texts& paths) { o.files = paths; });
    value("--kubeconfig", "FILE", "A live cluster [the default source, found as kubectl finds it]",
          [&o = options_](const std::string& path) { o.kubeconfig = path; });
    value("--context", "NAME", "The kubeconfig's context [its current one]",
          [&o = options_](const std::string& name) { o.context = name; });
    value(
        "--request-timeout", "SECONDS", "For each request to a live cluster [60]",
        [&o = options_](const std::string& v) { o.request_timeout = read_seconds("--request-timeout", v); });
    return toggle("--demo", options_.demo, "The built-in simulated cluster").measurement();
  }

  Command& view() {
    Policy& p = options_.policy;
    group_ = "Nodes and loads";
    list("--resources", "LIST", "What to balance: cpu, memory, pods, extended resources [cpu,memory]",
         [&p](const Texts& v) {
           p.resources = split_lists(v);
           if (p.resources.empty()) throw PolicyError("--resources: name at least one, such as cpu.");
         });
    value("-l,--selector", "SELECTOR", "Work on these nodes only",
          [&p](const std::string& v) { p.selector = v; });
    return value("--group-by", "LABEL", "Treat each node pool separately",
                 [&p](const std::string& v) { p.group_by = v; });
  }

  Command& permissions() {
    Policy& p = options_.policy;
    group_ = "Goal";
    list("--drain", "NODE", "Close the node and move its work off. Repeatable",
         [&p](const Texts& v) { p.drain = split_lists(v); });
    list("--open", "NODE", "Lift a closure that evenkeel made. Repeatable",
         [&p](const Texts& v) { p.open = split_lists(v); });
    return list("--allow", "LIST",
                "Lift protections: downtime, stateful, local-storage, jobs, system-critical, stopped",
                [&p](const Texts& v) {
                  for (const auto& word : split_lists(v))
                    p.allow.push_back(read_named("--allow", word, Guard::kDowntime));
                });
  }

  Command& goals() {
    Policy& p = options_.policy;
    group_ = "Goal";
    value("--goal", "mend|balance|pack", "Only repair; also even out load; or also empty nodes [balance]",
          [&p](const std::string& v) { p.goal = read_named<Goal>("--goal", v); });
    list("--mend", "LIST",
         "Repair: placement, apart, together [these three], taints, spread, pod-affinity, or none",
         [&p](const Texts& v) {
           p.mend.clear();
           for (const auto& word : split_lists(v)) {
             if (word != "none") p.mend.push_back(read_named<Mend>("--mend", word));
           }
         });
    value("--threshold", "POINTS", "Balance until the highest and lowest load differ by at most this [10]",
          [&p](const std::string& v) { p.threshold = read_share("--threshold", v, 0); });
    value("--min-load", "PERCENT", "Do not balance while every node is under this [0]",
          [&p](const std::string& v) { p.min_load = read_share("--min-load", v, 0); });
    value("--max-load", "PERCENT", "Fill no node's CPU or memory beyond this [90]",
          [&p](const std::string& v) { p.max_load = read_share("--max-load", v, 1); });
    value("--max-moves", "N", "The best plan within N moves, those for a drain not counted [25]",
          [&p](const std::string& v) { p.max_moves = read_count("--max-moves", v, 0, 1'000'000'000); });
    value("--relieve", "NODE", "Only bring this node down to --max-load",
          [&p](const std::string& v) { p.relieve = v; });
    value("--survive", "none|node", "Keep room for the work of any one failed node [none]",
          [&p](const std::string& v) { p.survive = read_named<Survive>("--survive", v); });
    return permissions().view().effort();
  }

  Command& output(std::size_t formats) {
    static constexpr auto kFormats = spelt("text", "json", "markdown", "html");
    group_ = "Output";
    return value("-o,--output", formats == 2 ? "text|json" : "text|json|markdown|html", "What to print",
                 [&o = options_, formats](const std::string& v) {
                   o.output = static_cast<Output>(read_choice("-o", v, std::span(kFormats).first(formats)));
                 });
  }

  Command& out(const std::string& help) {
    group_ = "Output";
    return value("--out", "FILE", help, [&o = options_](const std::string& path) { o.out = path; });
  }

  Command& toggle(const std::string& name, bool& target, const std::string& help) {
    command_->add_flag(name, target, help)->group(group_);
    return *this;
  }

  Command& argument(const std::string& name, const std::string& help) {
    command_->add_option(name, options_.subject, help)->required()->type_name("");
    return *this;
  }

  void runs(int (*action)(const Options&), int& exit_code) {
    command_->callback([action, &o = options_, &exit_code] { exit_code = action(o); });
  }

 private:
  Command& measurement() {
    Options& o = options_;
    group_ = "Usage";
    value("--usage", "requests|actual", "The figure to balance [Kubernetes: requests, Proxmox: actual]",
          [&o](const std::string& v) { o.policy.usage = read_named<Figure>("--usage", v); });
    value("--samples", "N", "Average so many samples of a live cluster's metrics API [3]",
          [&o](const std::string& v) { o.samples = read_count("--samples", v, 1, 1000); });
    value("--sample-interval", "SECONDS", "Between those samples [15]",
          [&o](const std::string& v) { o.sample_interval = read_seconds("--sample-interval", v); });
    value("--prometheus", "URL", "Measure with Prometheus instead",
          [&o](const std::string& v) { o.prometheus.url = v; });
    value("--prometheus-token-file", "FILE", "Its bearer token",
          [&o](const std::string& v) { o.prometheus.token_file = v; });
    value("--window", "TIME", "How far Prometheus looks back [1h]",
          [&o](const std::string& v) { o.prometheus.window_seconds = read_seconds("--window", v); });
    value("--percentile", "P", "Of the use in that window [90]",
          [&o](const std::string& v) { o.prometheus.percentile = read_number("--percentile", v, 0, 100); });
    return list("--query", "NAME=PROMQL", "Replace node-cpu, node-memory, pod-cpu or pod-memory. Repeatable",
                [&o](const Texts& v) {
                  for (const std::string& query : v) {
                    const std::size_t equals = query.find('=');
                    if (equals == std::string::npos) throw PolicyError("--query: write it as NAME=PROMQL.");
                    o.prometheus.queries.at(read_choice("--query", query.substr(0, equals),
                                                        usage::kQueryNames)) = query.substr(equals + 1);
                  }
                });
  }

  Command& effort() {
    Options& o = options_;
    group_ = "Search";
    value("--effort", "FACTOR", "Search this many times as long as usual [1]", [&o](const std::string& v) {
      o.policy.effort = std::llround(100 * read_number("--effort", v, 0.01, 1000));
    });
    value("--seed", "N", "Another seed may give another, equally legal plan [1]", [&o](const std::string& v) {
      o.policy.seed =
          static_cast<std::uint64_t>(read_count("--seed", v, 0, std::numeric_limits<std::int64_t>::max()));
    });
    value("--threads", "N", "Never changes the plan [the cores available]", [&o](const std::string& v) {
      o.threads = static_cast<std::size_t>(read_count("--threads", v, 1, 1024));
    });
    return value("--time-limit", "SECONDS", "Then show the best plan so far, as Ctrl-C does",
                 [&o](const std::string& v) { o.time_limit = read_seconds("--time-limit", v); });
  }

  Command& value(const std::string& name, const std::string& type, const std::string& help,
                 const std::function<void(const std::string&)>& store) {
    command_->add_option_function<std::string>(name, store, help)
        ->type_name(type)
        ->group(group_)
        ->take_last();
    return *this;
  }

  Command& list(const std::string& name, const std::string& type, const std::string& help,
                const std::function<void(const Texts&)>& store) {
    command_->add_option_function<Texts>(name, store, help)
        ->option_text(type)
        ->group(group_)
        ->allow_extra_args(false);
    return *this;
  }

  CLI::App* command_;
  Options& options_;
  std::string group_;
};

void declare(CLI::App& app, Options& options, int& exit_code) {
  Command(app, options, "demo", "Plan and apply on a built-in simulated cluster",
          "  evenkeel demo\n"
          "  evenkeel demo --goal pack\n"
          "  evenkeel demo --drain node-1")
      .goals()
      .output(2)
      .runs(run_demo, exit_code);
  Command(app, options, "status", "Show loads, broken rules, waiting work and groups",
          "  evenkeel status -f cluster.json\n"
          "  evenkeel status -f cluster.json --group-by pool -o html > status.html")
      .source()
      .view()
      .output(4)
      .runs(run_status, exit_code);
  Command(app, options, "plan", "Show what to move, and why. Changes nothing",
          "  evenkeel plan --context production\n"
          "  kubectl get nodes,pods,pdb,pvc,pv,csinodes,namespaces -A -o json | evenkeel plan -f -\n"
          "  pvesh get /cluster/resources --output-format json | evenkeel plan -f - --resources memory\n"
          "  evenkeel plan -f cluster.json --drain node-3 --out plan.json\n"
          "  evenkeel plan -f cluster.json --goal pack --max-moves 100")
      .source()
      .goals()
      .output(4)
      .out("Also save the plan: as JSON, or as a report if FILE ends in .html or .md")
      .toggle("--detailed-exitcode", options.detailed_exit_code, "Exit 2 if the plan has actions")
      .runs(run_plan, exit_code);
  Command(app, options, "explain", "Say why a workload or node moves or stays, and where it could go",
          "  evenkeel explain -f cluster.json shop/web-1\n"
          "  evenkeel explain -f cluster.json --goal pack node-3")
      .argument("NAME", "A workload or a node")
      .source()
      .goals()
      .output(2)
      .runs(run_explain, exit_code);
  Command(app, options, "check", "Replay a saved plan against a cluster. Exits 1 if it is not legal",
          "  evenkeel plan -f cluster.json --out plan.json\n"
          "  evenkeel check -f cluster-now.json plan.json")
      .argument("PLAN", "A file that plan --out wrote")
      .source()
      .permissions()
      .output(2)
      .runs(run_check, exit_code);
  Command(app, options, "snapshot", "Save the cluster for planning elsewhere or for a bug report",
          "  evenkeel snapshot -f cluster.json --out snapshot.json\n"
          "  evenkeel snapshot -f cluster.json --anonymize | gzip > report.json.gz")
      .source()
      .output(2)
      .out("Write to FILE instead of standard output")
      .toggle("--anonymize", options.anonymize, "Replace every name and label value")
      .runs(run_snapshot, exit_code);
}

int fail(const std::string& message) {
  fmt::print(stderr, "evenkeel: {}\n", report::printable(message));
  return 1;
}

}  // namespace

int run(int argc, const char* const* argv) {
  CLI::App app("Keeps a cluster's nodes evenly loaded, or as few as the work needs.", "evenkeel");
  app.set_version_flag("--version", "evenkeel " EVENKEEL_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Start with: evenkeel demo. Each command has examples in its --help.");
  app.get_formatter()->column_width(34);
  Options options;
  int exit_code = 0;
  declare(app, options, exit_code);
  try {
    app.parse(argc, argv);
    if (!app.get_subcommands().empty()) return exit_code;
    fmt::print(stderr, "{}", app.help());
    return 1;
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    const auto commands = app.get_subcommands();
    const char* hint = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr && !commands.empty()
                           ? " Each input file follows -f."
                           : "";
    return fail(fmt::format("{}.{} See evenkeel {}--help.", error.what(), hint,
                            commands.empty() ? "" : commands.front()->get_name() + " "));
  } catch (const control::Bug& bug) {
    return fail(
        fmt::format("this is a bug in evenkeel: {}. Please report it with your flags and the output of "
                    "evenkeel snapshot --anonymize.",
                    bug.what()));
  } catch (const std::exception& error) {
    return fail(error.what());
  }
}

}  // namespace evenkeel::cli
