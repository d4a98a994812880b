#include "cli/flags.h"

namespace evenkeel::cli {
namespace {

using config::SettingValue;
using enum config::Topic;
using enum config::Shape;

constexpr auto kFormats = spelt("text", "json", "markdown", "html");

}  // namespace

config::Settings node_flags(NewWorkload& size, RollOrders& roll, service::DrainOrders& drain) {
  return {
      {kSize, "cpus", kValue, "CORES", "Processors, such as 2 or 500m",
       [&](const SettingValue& v) { size.millicores = v.millicores(); }},
      {kSize, "memory", kValue, "SIZE", "Memory, such as 4Gi. A bare number is MiB",
       [&](const SettingValue& v) { size.memory = v.bytes(); }},
      {kPlace, "tags", kList, "LIST", "Its tags and pool=NAME; or a pod's labels and namespace=NAME",
       [&](const SettingValue& v) { size.tags = v.words(",; "); }},
      {kPlace, "start", kToggle, "", "Move GUEST to the best node and start it",
       [&](const SettingValue& v) { size.starts = v.flag(); }},

      {kDrain, "partial", kToggle, "", "Move what can move, although other work has to stay",
       [&](const SettingValue& v) { drain.partial = v.flag(); }},
      {kDrain, "delete-emptydir-data", kToggle, "", "As for kubectl, the same as --allow scratch",
       [&](const SettingValue& v) { drain.deletes_scratch = v.flag(); }},
      {kDrain, "ignore-daemonsets", kToggle, "", "As for kubectl, though a drain always ignores them",
       [](const SettingValue& v) { static_cast<void>(v.flag()); }},

      {kRoll,
       "nodes",
       kList,
       "LIST",
       "Only these, whose work may still go to any node [all]",
       [&](const SettingValue& v) { roll.nodes = v.words(); },
       {.absence = "every node"}},
      {kRoll,
       "reboot",
       kToggle,
       "",
       "Reboot each node through the Proxmox VE API, after any command",
       [&](const SettingValue& v) { roll.reboot = v.flag(); },
       {.needs = config::Feature::kReboot, .essential = true}},
      {kRoll,
       "check",
       kList,
       "COMMAND",
       "Must succeed before each node is touched, and after",
       [&](const SettingValue& v) { roll.check = v.command(); },
       {.absence = "no check"}},
      {kRoll, "healthy-for", kValue, "TIME", "How long a node must stay healthy before it is opened [60s]",
       [&](const SettingValue& v) { roll.healthy_for = v.seconds_or_zero(); }},
      {kRoll, "node-timeout", kValue, "TIME", "For the command, and for any one wait [1h]",
       [&](const SettingValue& v) { roll.timeout = v.seconds(); }},
      {kRoll, "restart", kToggle, "", "Forget an unfinished roll",
       [&](const SettingValue& v) { roll.restart = v.flag(); }},
  };
}

config::Settings question_flags(service::FitSubject& fit, FleetWishes& fleet) {
  return {
      {kFit, "like", kValue, "OWNER",
       "Count replicas of this owner, such as shop/web, or copies of this workload",
       [&](const SettingValue& v) { fit.like = v.name(); }},
      {kFit,
       "manifest",
       kValue,
       "FILE",
       "Count replicas of the one workload in this manifest",
       [&](const SettingValue& v) { fit.manifest = v.name(); },
       {.needs = config::Feature::kManifests, .essential = true}},
      {kFleet,
       "types",
       kList,
       "PATTERN",
       "Only the types that match, in which * stands for any text. Repeatable",
       [&](const SettingValue& v) { fleet.types = v.words(); },
       {.absence = "every type"}},
      {kFleet, "max-types", kValue, "N", "At most so many different types",
       [&](const SettingValue& v) { fleet.max_types = v.count(1, 1000); }},
      {kFleet, "any-architecture", kToggle, "",
       "Let work change its architecture, unless its own rules name one",
       [&](const SettingValue& v) { fleet.any_architecture = v.flag(); }},
  };
}

config::Settings power_flags(PowerOptions& power, HistoryOptions& history) {
  return {
      {kPower, "all", kToggle, "", "With on: every node of every pool, even if the platform is down",
       [&](const SettingValue& v) { power.all = v.flag(); }},
      {kPower, "nodes", kValue, "N", "With reserve: so many empty nodes",
       [&](const SettingValue& v) { power.nodes = v.count(1, 4096); }},
      {kPower, "for", kValue, "TIME", "With reserve: how long",
       [&](const SettingValue& v) { power.seconds = v.seconds(); }},
      {kPower, "wait", kToggle, "", "With reserve: return once the capacity is there",
       [&](const SettingValue& v) { power.wait = v.flag(); }},

      {kHistory, "energy", kToggle, "", "Show hours in each state, boots and what was saved",
       [&](const SettingValue& v) { history.energy = v.flag(); }},
      {kPrice, "price", kValue, "AMOUNT", "Of one kWh, in any currency",
       [&](const SettingValue& v) { history.price = v.number(0, 1e9); }},
  };
}

config::Settings output_flags(OutputOptions& output, HistoryOptions& history) {
  return {
      {kReportOutput, "output,o", kValue, "text|json|markdown|html", "What to print",
       [&](const SettingValue& v) { output.format = static_cast<Format>(v.choice(kFormats)); }},
      {kPlainOutput, "output,o", kValue, "text|json", "What to print",
       [&](const SettingValue& v) {
         output.format = static_cast<Format>(v.choice(std::span(kFormats).first(2)));
       }},
      {kPlanFile, "out", kValue, "FILE",
       "Also save the plan: as JSON, or as a report if FILE ends in .html or .md",
       [&](const SettingValue& v) { output.file = v.text(); }},
      {kPlanFile, "detailed-exitcode", kToggle, "", "Exit 2 if the plan has actions",
       [&](const SettingValue& v) { output.detailed_exit_code = v.flag(); }},
      {kSnapshotFile, "out", kValue, "FILE", "Write to FILE instead of standard output",
       [&](const SettingValue& v) { output.file = v.text(); }},
      {kSnapshotFile, "anonymize", kToggle, "", "Replace every name and label value",
       [&](const SettingValue& v) { output.anonymize = v.flag(); }},
      {kHistory, "last", kValue, "N", "Show so many actions [50]",
       [&](const SettingValue& v) { history.last = v.count(1, 1'000'000'000); }},
  };
}

}  // namespace evenkeel::cli
