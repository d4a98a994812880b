#include "cli/commands.h"

#include <algorithm>

namespace evenkeel::cli {
namespace {

using enum config::Topic;
using Topics = std::vector<config::Topic>;

Topics operator+(Topics first, const Topics& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

std::vector<Command> commands() {
  const Topics source{kConfig, kDump, kLive, kAccess, kState, kUsage, kHouse};
  const Topics goals{kGoal, kFailure, kPermissions, kView, kSearch};
  return {
      {"demo", "Plan and apply on a built-in simulated cluster",
       "evenkeel demo\n"
       "evenkeel demo --goal pack\n"
       "evenkeel demo --drain node-1",
       goals + Topics{kPlainOutput}, run_demo},
      {"init",
       "Look at a cluster, and write a commented configuration that suits it",
       "evenkeel init --context production\n"
       "evenkeel init --demo demo.yaml\n"
       "evenkeel init -f cluster.json -",
       {kDump, kLive, kAccess, kState, kUsage, kPlainOutput},
       run_init,
       {{"FILE", "A file that does not exist yet, or - for standard output [evenkeel.yaml]", false}}},
      {"status", "Show loads, broken rules, waiting work and groups",
       "evenkeel status -f cluster.json\n"
       "evenkeel status -f cluster.json --group-by zone -o html > status.html",
       source + Topics{kScenario, kView, kFailure, kReportOutput}, run_status},
      {"plan", "Show what to move, and why. Changes nothing",
       "evenkeel plan --context production\n"
       "kubectl get nodes,pods,pdb,pvc,pv,csinodes,namespaces -A -o json | evenkeel plan -f -\n"
       "pvesh get /cluster/resources --output-format json | evenkeel plan -f - --resources memory\n"
       "evenkeel plan -f cluster.json --drain node-3 --out plan.json\n"
       "evenkeel plan -f cluster.json --goal pack --max-moves 100\n"
       "evenkeel plan -f cluster.json --lose zone=a",
       source + goals + Topics{kScenario, kMoving, kReportOutput, kPlanFile}, run_plan},
      {"explain",
       "Say why a workload or node moves or stays, and where it could go",
       "evenkeel explain -f cluster.json shop/web-1\n"
       "evenkeel explain -f cluster.json --goal pack node-3",
       source + goals + Topics{kScenario, kMoving, kReportOutput},
       run_explain,
       {{"NAME", "A workload, its owner, or a node"}}},
      {"fit", "Say how many more replicas fit, now and after a few moves, and what runs out",
       "evenkeel fit --demo --like shop/web\n"
       "evenkeel fit --cpus 2 --memory 4Gi --lose topology.kubernetes.io/zone=a\n"
       "helm template shop ./chart | evenkeel fit --manifest -",
       source + goals + Topics{kFit, kSize, kScenario, kMoving, kReportOutput}, run_fit},
      {"size", "Find the cheapest nodes that hold today's work, and a price that none can beat",
       "evenkeel size --demo\n"
       "evenkeel size --catalog types.csv --survive node -o html > fleet.html\n"
       "evenkeel size --catalog types.csv --types 'm6*,c6*' --max-types 2",
       source + goals + Topics{kFleet, kScenario, kReportOutput}, run_size},
      {"check",
       "Replay a saved plan against a cluster. Exits 1 if it is not legal",
       "evenkeel plan -f cluster.json --out plan.json\n"
       "evenkeel check -f cluster-now.json plan.json",
       source + Topics{kPermissions, kMoving, kPlainOutput},
       run_check,
       {{"PLAN", "A file that plan --out wrote"}},
       {kGoal, kFailure, kView}},
      {"apply",
       "Show a plan, ask, and carry it out. Exits 1 if it ends short",
       "evenkeel apply --dry-run\n"
       "evenkeel apply --drain node-3\n"
       "evenkeel apply --surge --cooldown 30m --auto-approve\n"
       "evenkeel apply plan.json",
       source + goals + Topics{kMoving, kActing, kApproval, kPlainOutput},
       run_apply,
       {{"PLAN", "A file that plan --out wrote [plan afresh]", false}}},
      {"drain",
       "Empty nodes and do nothing else, after checking that all their work fits elsewhere",
       "evenkeel drain node-3\n"
       "evenkeel drain node-3 node-4 --allow scratch --dry-run\n"
       "evenkeel apply --open node-3",
       source + Topics{kDrain, kPermissions, kView, kSearch, kMoving, kActing, kApproval, kPlainOutput},
       run_drain,
       {{"NODE...", "One or more"}},
       {kGoal, kFailure}},
      {"run", "The daemon: plan round after round, show it on a page, and act as --mode says",
       "evenkeel run --demo\n"
       "evenkeel run -f cluster.json\n"
       "evenkeel run -c evenkeel.yaml --mode approve --approve-token-file token\n"
       "evenkeel run -c evenkeel.yaml --mode auto",
       source + goals + Topics{kDaemon, kDamping, kMoving, kActing, kPrice}, run_daemon},
      {"approve",
       "Show the plan that a daemon holds, ask, and let it run",
       "evenkeel approve --context production\n"
       "evenkeel approve --dry-run",
       source + Topics{kApproval, kPlainOutput},
       run_approve,
       {{"ID", "Approve without asking, if this plan is still held", false}}},
      {"reject",
       "Show that plan, ask, and turn it down",
       "evenkeel reject --context production",
       source + Topics{kApproval, kPlainOutput},
       run_reject,
       {{"ID", "Reject without asking, if this plan is still held", false}}},
      {"pause", "Stop every daemon on this cluster from acting", "evenkeel pause --context production",
       source + Topics{kPlainOutput}, run_pause},
      {"resume", "Let them act again", "evenkeel resume --context production", source + Topics{kPlainOutput},
       run_resume},
      {"recover", "Finish or undo what an interrupted run left", "evenkeel recover --context production",
       source + Topics{kActing, kPlainOutput}, run_recover},
      {"history",
       "Show what has been done, from the journal",
       "evenkeel history --last 200\nevenkeel history --energy --price 0.30",
       {kConfig, kState, kHistory, kPrice, kPlainOutput},
       run_history},
      {"doctor", "Check access, rights, usage figures, steering and rivals. Exits 1 if something is broken",
       "evenkeel doctor\n"
       "evenkeel doctor --usage actual --prometheus http://localhost:9090",
       source + Topics{kActing, kDoctor, kPlainOutput}, run_doctor},
      {"snapshot", "Save the cluster for planning elsewhere or for a bug report",
       "evenkeel snapshot -f cluster.json --out snapshot.json\n"
       "evenkeel snapshot -f cluster.json --anonymize | gzip > report.json.gz",
       source + goals + Topics{kMoving, kPlainOutput, kSnapshotFile}, run_snapshot},
      {"place",
       "Print the best node for a new guest or pod, or start a guest there. Exits 1 if none takes it",
       "evenkeel place --proxmox pve1 --cpus 4 --memory 8Gi --tags plb_anti_affinity_db\n"
       "evenkeel place --proxmox pve1 --start 100\n"
       "evenkeel place --cpus 500m --memory 1Gi --tags app=web,namespace=shop -o json",
       source + Topics{kSize, kPlace, kGoal, kFailure, kPermissions, kView, kActing, kApproval, kPlainOutput},
       run_place,
       {{"GUEST", "A stopped guest, in place of --cpus and --memory", false}}},
      {"roll",
       "Drain, patch and reopen the nodes one at a time, then rebalance",
       "evenkeel roll --proxmox pve1 --reboot -- ssh root@{node} apt-get -y dist-upgrade\n"
       "evenkeel roll -l pool=web --check ./all-green -- ./patch {node}",
       source + goals + Topics{kRoll, kMoving, kActing, kApproval, kPlainOutput},
       run_roll,
       {{"COMMAND...", "After --: what to run for each node, in which {node} is its name", false}}},
      {"power",
       "Show, switch, exempt or reserve the nodes of power pools",
       "evenkeel power status -c evenkeel.yaml\n"
       "evenkeel power disable node-3 -c evenkeel.yaml\n"
       "evenkeel power on --all -c evenkeel.yaml\n"
       "evenkeel power reserve --cpus 64 --memory 256Gi --for 1h --wait -c evenkeel.yaml",
       source + Topics{kPower, kSize, kView, kActing, kPlainOutput},
       run_power,
       {{"ACTION", "status|on|off|enable|disable|reset|reserve|suspend|resume"},
        {"NODE...", "One or more", false}}},
      {"simulate",
       "Replay a job log or a usage trace in virtual time, to see what evenkeel would save",
       "evenkeel simulate --trace jobs.txt --slurm\n"
       "evenkeel simulate --trace jobs.swf --nodes 128 --idle-timeout 30m\n"
       "evenkeel simulate --trace jobs.swf --idle-timeout 5m,30m,1h -o html > savings.html\n"
       "evenkeel simulate --trace jobs.txt --slurm --tune -o html > tuning.html\n"
       "evenkeel simulate --trace usage/ --nodes 32 --days 7",
       {kConfig, kSimulate, kDump, kLive, kAccess, kState, kDamping, kGoal, kFailure, kMoving, kSearch,
        kReportOutput},
       run_simulate},
      {"config",
       "Check a configuration file, or print another tool's in our format",
       "evenkeel config check evenkeel.yaml\n"
       "evenkeel config import /etc/proxlb/proxlb.yaml > evenkeel.yaml\n"
       "evenkeel config schema > evenkeel.schema.json",
       {},
       run_config,
       {{"ACTION", "check|import|schema"}, {"FILE", "A file of any kind that -c takes", false}}},
      {"completion",
       "Print a script that completes commands and flags",
       "source <(evenkeel completion bash)",
       {},
       run_completion,
       {{"SHELL", "bash|zsh|fish"}}},
      {"reference",
       "Print every command, flag and metric",
       "evenkeel reference markdown\nevenkeel reference man > evenkeel.1",
       {},
       run_reference,
       {{"FORMAT", "markdown|man"}}},
  };
}

std::vector<const config::Setting*> settings_of(const Command& command, const config::Settings& all) {
  std::vector<const config::Setting*> own;
  for (const config::Setting& setting : all) {
    if (std::ranges::count(command.topics, setting.topic) > 0) own.push_back(&setting);
  }
  return own;
}

}  // namespace evenkeel::cli
