#include "service/first_configuration.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <iterator>
#include <map>
#include <set>

#include "config/config.h"
#include "config/suggestion.h"
#include "io/yaml/yaml_writer.h"
#include "model/names.h"
#include "model/words.h"
#include "service/advice.h"

namespace evenkeel::service {
namespace {

using config::plain_key;
using config::Suggestion;
using Suggestions = std::vector<Suggestion>;

/// Returns null for a snapshot of a platform that this program lacks.
const platform::PlatformModule* module_behind(const Configuration& configuration, const Cluster& cluster) {
  if (configuration.chosen != nullptr) return configuration.chosen;
  for (const auto& module : configuration.modules) {
    if (module->describe().name == cluster.platform) return module.get();
  }
  return nullptr;
}

/// A comment is written in ASCII.
std::string without_arrows(std::string note) {
  constexpr std::string_view kArrow = "→";
  for (std::size_t at = 0; (at = note.find(kArrow, at)) != std::string::npos;)
    note.replace(at, kArrow.size(), "to");
  return note;
}

Suggestion preamble(const Cluster& cluster) {
  std::string comment = fmt::format(
      "Written by evenkeel init for {}: {}, with {} and {}.\n"
      "Every flag is a key, and a flag beats its key. To take up a suggestion, remove the # that stands "
      "directly before its lines. Then check the file with evenkeel config check.",
      cluster.name, cluster.platform, count_of(std::ssize(cluster.nodes), "node"),
      count_of(std::ssize(cluster.workloads), cluster.noun));
  if (!cluster.gaps.empty()) comment += fmt::format("\nThe input lacked {}.", join(cluster.gaps, "; "));
  return {comment, {plain_key("format", std::string(config::kConfigFormat))}, true};
}

/// Repeats the flags that named the cluster, so that the file works alone and from any folder.
Suggestion cluster_keys(const Configuration& configuration, const config::Line& line) {
  // Standard input cannot be read again, and the other files alone would be only a part of the cluster.
  const bool is_piped = std::ranges::count(configuration.source.files, "-") > 0;
  Suggestion suggestion{.is_in_force = true};
  bool names_cluster = false;
  for (const config::Line::Flag& flag : line.flags) {
    const config::Setting& setting = configuration.catalogue.settings[flag.setting];
    if (setting.topic == config::Topic::kPlainOutput || (is_piped && setting.topic == config::Topic::kDump))
      continue;
    names_cluster = names_cluster || !setting.traits.source.empty();
    std::vector<std::string> texts = flag.value.texts;
    for (std::string& text : texts) {
      if (setting.takes_a_path() && !text.empty()) text = std::filesystem::absolute(text).string();
    }
    if (setting.shape == config::Shape::kToggle) {
      suggestion.keys.push_back(plain_key(setting.name(), texts.back()));
    } else {
      const bool is_list = setting.shape == config::Shape::kList;
      suggestion.keys.push_back(
          io::yaml_member(setting.name(), is_list ? io::yaml_texts(texts) : io::yaml_text(texts.back())));
    }
  }
  if (!names_cluster) {
    suggestion.comment =
        "No key names a cluster, so this file is for the default one unless a flag names another.";
  } else if (configuration.chosen == nullptr) {
    suggestion.comment =
        "The saved cluster, which can only be planned for. To act, remove this key and name a live one.";
  } else {
    suggestion.comment = "The cluster. One that is named on the command line replaces it.";
  }
  return suggestion;
}

void suggest_goal(const Proposal& proposal, Suggestions& all) {
  const Policy& policy = proposal.policy;
  std::string comment = fmt::format(
      "Even out load until the nodes are within so many points of each other, fill none beyond max-load "
      "percent, and make at most max-moves moves in one plan. Today that takes {}{}.",
      count_of(proposal.plan.moves(), "move"), proposal.plan.cut_short ? ", and more plans after that" : "");
  for (const std::string& note : proposal.cluster.notes) comment += "\n" + without_arrows(note);
  all.push_back(
      {comment,
       {plain_key("threshold", points(policy.threshold)), plain_key("max-load", points(policy.max_load)),
        plain_key("max-moves", std::to_string(policy.max_moves))},
       true});
  std::set<std::string> managers;
  for (const Node& node : proposal.cluster.nodes) {
    if (!node.manager.empty()) managers.insert(node.manager);
  }
  if (managers.empty()) {
    all.push_back({"Or gather the work on as few nodes as it needs.", {plain_key("goal", "pack")}});
  } else {
    all.push_back(
        {fmt::format("Nodes that {} manages are only mended. Before you have them balanced too, turn "
                     "its consolidation off, or it will undo the moves.",
                     some_of({managers.begin(), managers.end()})),
         {plain_key("goal", "balance")}});
  }
}

/// The workloads that one kind of protection holds, and that flags could free.
struct Held {
  std::int64_t count = 0;
  std::set<std::string> causes;
  std::set<std::string> name_spaces;
};

std::map<ProtectionKind, Held> held_workloads(const PlanningContext& context) {
  const Cluster& cluster = context.cluster();
  std::map<ProtectionKind, Held> held;
  for (const WorkloadId id : cluster.workloads.ids()) {
    const Workload& workload = cluster.workloads[id];
    if (!workload.node) continue;
    const std::vector<Protection> holds = context.holds(id, *workload.node);
    if (!std::ranges::all_of(holds, has_flag, &Protection::kind)) continue;
    std::set<ProtectionKind> counted;
    for (const Protection& hold : holds) {
      Held& own = held[hold.kind];
      own.count += counted.insert(hold.kind).second ? 1 : 0;
      own.causes.insert(hold.words);
      own.name_spaces.insert(workload.name.substr(0, workload.name.find('/')));
    }
  }
  return held;
}

std::string_view price_of_lifting(ProtectionKind kind) {
  switch (kind) {
    case ProtectionKind::kDowntime:
      return "Each is down while it moves.";
    case ProtectionKind::kStateful:
      return "Each restarts, which may cause a failover.";
    case ProtectionKind::kScratch:
      return "Each loses its temporary files, as it does whenever it is replaced.";
    case ProtectionKind::kLocalStorage:
      return "Data on the node is left behind or has to be copied.";
    case ProtectionKind::kJobs:
      return "Each starts over.";
    case ProtectionKind::kSystemCritical:
      return "The cluster itself relies on them.";
    default:
      return "";
  }
}

void suggest_protections(const Proposal& proposal, bool has_namespaces, Suggestions& all) {
  const auto held = held_workloads(proposal.context());
  if (held.empty()) {
    all.push_back({"No protection that the key allow could lift holds anything in this cluster."});
    return;
  }
  std::string comment =
      "These protections hold work in place until allow names them. A drain lifts downtime and stateful.";
  for (const auto& [kind, own] : held) {
    comment += fmt::format("\n- {}: {} ({}). {}", name_of(kind), count_of(own.count, proposal.cluster.noun),
                           some_of({own.causes.begin(), own.causes.end()}), price_of_lifting(kind));
  }
  // Scratch space is the cheapest to give up.
  auto offered = held.find(ProtectionKind::kScratch);
  if (offered == held.end())
    offered = std::ranges::max_element(held, {}, [](const auto& entry) { return entry.second.count; });
  const io::Yaml allow = io::yaml_member("allow", io::yaml_texts({std::string(name_of(offered->first))}));
  all.push_back({comment, {allow}});
  if (!has_namespaces) return;
  const std::set<std::string>& spaces = offered->second.name_spaces;
  const io::Yaml rule =
      io::yaml_map({plain_key("kind", "allow"),
                    io::yaml_member("namespaces", io::yaml_texts({spaces.begin(), spaces.end()})), allow});
  all.push_back({"Or lift it only in those of these namespaces that you leave in the list.",
                 {io::yaml_member("rules", io::yaml_list({rule}))}});
}

/// Whether a pool could ever close and stop the node.
bool is_switchable(const Node& node) { return node.manager.empty() && node.vital.empty() && !node.permanent; }

/// A value that a selector can spell as it is.
bool is_plain_value(const std::string& value) {
  return !value.empty() && std::ranges::all_of(value, [](unsigned char symbol) {
    return std::isalnum(symbol) != 0 || symbol == '-' || symbol == '_' || symbol == '.';
  });
}

/// The nodes that have each value of the first of `labels` that any node has.
struct NodePools {
  std::string label;
  std::map<std::string, std::vector<const Node*>> members;
};

NodePools node_pools_of(const Cluster& cluster, const std::vector<std::string_view>& labels) {
  for (const std::string_view label : labels) {
    NodePools pools{std::string(label)};
    for (const Node& node : cluster.nodes) {
      const std::string* value = find_label(node.labels, label);
      if (value != nullptr && is_plain_value(*value)) pools.members[*value].push_back(&node);
    }
    if (!pools.members.empty()) return pools;
  }
  return {};
}

io::Yaml power_pool(const std::string& name, const std::string& selector, bool work_moves) {
  std::vector<io::Yaml> keys{io::yaml_member("name", io::yaml_text(name))};
  if (!selector.empty()) keys.push_back(io::yaml_member("selector", io::yaml_text(selector)));
  if (work_moves) {
    keys.push_back(plain_key("min", "2"));
    keys.push_back(io::yaml_member(
        "band", io::yaml_list({io::yaml_bare("30"), io::yaml_bare("60"), io::yaml_bare("80")})));
  } else {
    keys.push_back(plain_key("spare-nodes", "1"));
  }
  keys.push_back(plain_key("idle-time", "30m"));
  keys.push_back(plain_key("power-off", "false"));
  return io::yaml_map(std::move(keys));
}

void suggest_pools(const Cluster& cluster, const NodePools& pools, Suggestions& all) {
  std::vector<std::string> sizes;
  std::vector<io::Yaml> power_pools;
  for (const auto& [value, nodes] : pools.members) {
    sizes.push_back(fmt::format("{} ({})", value, count_of(std::ssize(nodes), "node")));
    if (std::ranges::any_of(nodes, [](const Node* node) { return is_switchable(*node); }))
      power_pools.push_back(power_pool(value, pools.label + "=" + value, cluster.work_moves));
  }
  if (cluster.work_moves && sizes.size() > 1) {
    all.push_back(
        {fmt::format("The node pools are {}. This keeps each {} in the pool where it runs, and evens "
                     "out each pool by itself.",
                     some_of(sizes, 12), cluster.noun),
         {io::yaml_member("group-by", io::yaml_text(pools.label))}});
  }
  if (pools.members.empty() && std::ranges::any_of(cluster.nodes, is_switchable))
    power_pools.push_back(power_pool("all", "", cluster.work_moves));
  if (power_pools.empty()) return;
  all.push_back(
      {"Power pools close the nodes that are not needed, and open them again on demand. To have them "
       "switched off too, set power-off and add a driver, such as {type: ipmi, address: \"{node}-bmc\", "
       "user: admin, password-file: bmc-password}. See docs/power.md.",
       {io::yaml_member("pools", io::yaml_list(std::move(power_pools)))}});
}

}  // namespace

std::string first_configuration(const Configuration& configuration, const config::Line& line,
                                const platform::Host& host, const Planner& planner) {
  const platform::Request request = configuration.request();
  const Proposal proposal = propose_with_advice({configuration, request, host}, configuration, planner);
  const Cluster& cluster = proposal.cluster;
  const platform::PlatformModule* module = module_behind(configuration, cluster);
  const platform::Description description = module == nullptr ? platform::Description{} : module->describe();

  Suggestions all{preamble(cluster), cluster_keys(configuration, line)};
  if (cluster.work_moves) {
    suggest_goal(proposal, all);
    suggest_protections(proposal, description.has_namespaces, all);
  }
  suggest_pools(cluster, node_pools_of(cluster, description.pool_labels), all);
  if (module != nullptr)
    std::ranges::move(module->suggestions(cluster, request, configuration.chosen != nullptr),
                      std::back_inserter(all));
  all.push_back({"The daemon, evenkeel run, only shows its plans until it is told to act.",
                 {plain_key("mode", "auto")}});
  return config::commented_yaml(all);
}

}  // namespace evenkeel::service
