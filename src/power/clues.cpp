#include "power/clues.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "io/ini.h"
#include "io/os/files.h"
#include "io/yaml/yaml_writer.h"

namespace evenkeel::power {
namespace {

/// Keys without a counterpart, by how their names start, and why they have none.
constexpr std::array<std::pair<std::string_view, std::string_view>, 14> kCluesKeysLeftOut{{
    {"idle_time cooldown_nodes", "CLUES reads these from [scheduling]"},
    {"clues_ path_reports_web", "evenkeel run --listen serves the page and the metrics"},
    {"log", "evenkeel logs to standard error"},
    {"db_connection_string", "evenkeel keeps a journal of its own, in state-dir"},
    {"period_monitoring period_lifecycle extra_nodes_period reconsider_job_time",
     "nodes and jobs are read afresh in each round, and nothing is done on a failed reading"},
    {"retries_ period_recovery_nodes", "a node is tried three times, with 5 and 10 minutes between"},
    {"delay_ time_off_glitch_detection", "a boot or a shutdown counts once it is confirmed"},
    {"cooldown_served allocate_served", "room is kept for a job for as long as it waits"},
    {"negative_resources", "sizes come from the workload manager"},
    {"extra_", "SCHEDULER_CLASSES does not list CLUES_Scheduler_PowOn_Free"},
    {"unexpected_ onerr offerr unknown idle used request",
     "evenkeel has no such hook. See --notify and the metrics"},
    {"slurm_ sge_ pbs_ condor_",
     "the workload manager's tools are taken from the PATH, with their usual variables"},
    {"nomad_", "Nomad's routes are known, and its token and certificates come from its usual variables"},
    {"kubernetes_", "Kubernetes is reached through a kubeconfig"},
}};

std::string_view why_left_out(const std::string& key) {
  for (const auto& [starts, why] : kCluesKeysLeftOut) {
    if (std::ranges::any_of(words_in(starts, " "),
                            [&](const std::string& start) { return key.starts_with(start); }))
      return why;
  }
  return "no plugin that is in use has such a key";
}

std::string with_replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

/// Gives a tree the place from which it was made, so that errors in it name that.
io::Yaml placed(io::Yaml tree, const io::IniEntry& from) {
  if (tree.file.empty()) {
    tree.file = from.file;
    tree.line = from.line;
    tree.path = from.key;
  }
  for (io::Yaml& child : tree.children) child = placed(std::move(child), from);
  return tree;
}

[[noreturn]] void refuse_entry(const io::IniEntry& entry, std::string_view problem) {
  placed({}, entry).fail(problem);
}

class CluesImport {
 public:
  CluesImport(std::string file, std::string_view text) : file_(std::move(file)) {
    add(io::parse_ini(file_, text));
    const io::IniEntry* folder = take("general", "config_dir");
    if (folder == nullptr) return;
    const std::filesystem::path path = io::path_named_in(file_, folder->value);
    if (!io::is_folder(path)) return;
    for (const std::string& other : io::files_in(path)) {
      if (other.ends_with(".cfg") && io::same_file(std::filesystem::path(other).parent_path(), path))
        add(io::parse_ini(other, io::read_file(other)));
    }
  }

  config::Config run() {
    const io::IniEntry* manager = take("general", "lrms_class");
    if (manager == nullptr)
      throw InputError(file_ + ": [general] has no LRMS_CLASS. Name the workload manager there.");
    read_manager(*manager);
    if (const io::IniEntry* period = take("scheduling", "period_schedule"))
      config_.set("interval", period->value, placed({}, *period));
    pool_.push_back(io::yaml_member("name", io::yaml_text("clues")));
    read_schedulers();
    copy("monitoring", "max_wait_poweron", "boot-timeout", "300");
    read_off_timeout();
    read_machines(*manager);
    read_hooks();
    config_.sections.push_back(
        placed(io::yaml_member("pools", io::yaml_list({io::yaml_map(std::move(pool_))})), *manager));
    name_the_rest();
    return std::move(config_);
  }

 private:
  void add(const std::vector<io::IniEntry>& entries) {
    for (const io::IniEntry& entry : entries)
      entries_[{lower_case(entry.section), lower_case(entry.key)}] = entry;
  }

  /// Returns null for a key that is absent or empty.
  const io::IniEntry* take(const std::string& section, const std::string& key) {
    const auto found = entries_.find({section, key});
    if (found == entries_.end()) return nullptr;
    taken_.insert(found->first);
    return found->second.value.empty() ? nullptr : &found->second;
  }

  void warn(const io::IniEntry& about, std::string_view text) { config_.warn(placed({}, about), text); }

  /// `fallback` is CLUES's default, where that is not ours.
  void copy(const std::string& section, const std::string& key, const std::string& ours,
            const std::string& fallback = "") {
    if (const io::IniEntry* entry = take(section, key)) {
      pool_.push_back(placed(io::yaml_member(ours, io::yaml_bare(entry->value)), *entry));
    } else if (!fallback.empty()) {
      pool_.push_back(io::yaml_member(ours, io::yaml_bare(fallback)));
    }
  }

  void read_manager(const io::IniEntry& entry) {
    const std::string plugin = entry.value.substr(entry.value.rfind('.') + 1);
    if (plugin == "slurm" || plugin == "sge") {
      config_.set(plugin == "sge" ? "gridengine" : "slurm", "true", placed({}, entry));
    } else if (plugin == "pbs" || plugin == "condor") {
      const std::string adapter = plugin == "pbs" ? "evenkeel-pbs" : "evenkeel-htcondor";
      const io::Yaml commands =
          io::yaml_map({io::yaml_member("read", io::yaml_texts({adapter, "read"})),
                        io::yaml_member("close", io::yaml_texts({adapter, "close", "{node}", "{reason}"})),
                        io::yaml_member("open", io::yaml_texts({adapter, "open", "{node}"}))});
      config_.sections.push_back(placed(io::yaml_member("batch", commands), entry));
      warn(entry, fmt::format("this needs examples/adapters/{} on the PATH. See docs/batch.md", adapter));
    } else if (plugin == "nomad") {
      const io::IniEntry* server = take("nomad", "nomad_server");
      config_.set("nomad",
                  server == nullptr ? "http://localhost:4646" : with_replaced(server->value, "\"", ""),
                  placed({}, server == nullptr ? entry : *server));
    } else if (plugin != "kubernetes") {
      refuse_entry(
          entry,
          "evenkeel has no counterpart of this plugin. docs/batch.md says how to add a workload manager");
    }
  }

  void read_schedulers() {
    const io::IniEntry* classes = take("scheduling", "scheduler_classes");
    bool stops = false;
    bool keeps_spares = false;
    for (const std::string& path : words_in(classes == nullptr ? "" : classes->value, ", \n")) {
      const std::string name = path.substr(path.rfind('.') + 1);
      stops = stops || name == "CLUES_Scheduler_PowOff_IDLE";
      keeps_spares = keeps_spares || name == "CLUES_Scheduler_PowOn_Free";
      if (!name.starts_with("CLUES_Scheduler_Pow") && name != "CLUES_Scheduler_Reconsider_Jobs")
        warn(*classes, fmt::format("{} has no counterpart, and is left out", name));
    }
    pool_.push_back(io::yaml_member("power-off", io::yaml_bare(stops ? "true" : "false")));
    if (!stops)
      config_.warnings.push_back(
          file_ + ": no node is switched off, since SCHEDULER_CLASSES lacks CLUES_Scheduler_PowOff_IDLE.");
    // One of CLUES's own examples has these two in a section of their own.
    for (const auto& [key, ours] : {std::pair{"idle_time", "idle-time"}, {"cooldown_nodes", "min-on"}})
      copy(entries_.contains({"scheduling", key}) ? "scheduling" : "scheduler_power_off_idle", key, ours);
    if (const io::IniEntry* most = take("scheduling", "max_booting_nodes");
        most != nullptr && most->value != "0")
      copy("scheduling", "max_booting_nodes", "max-booting");
    if (!keeps_spares) return;
    copy("scheduling", "extra_nodes_free", "spare-nodes");
    copy("scheduling", "extra_slots_free", "spare-slots");
  }

  /// Without a status command, only the workload manager can confirm a shutdown, and by default that takes it
  /// up to five minutes.
  void read_off_timeout() {
    constexpr double kShortest = 600;
    const io::IniEntry* plugin = take("general", "powermanager_class");
    const io::IniEntry* wait = take("monitoring", "max_wait_poweroff");
    const bool is_short =
        wait == nullptr || parse_number<double>(wait->value).value_or(kShortest) < kShortest;
    if (!is_short || (plugin != nullptr && plugin->value.ends_with("ipmi"))) {
      copy("monitoring", "max_wait_poweroff", "off-timeout");
      return;
    }
    pool_.push_back(io::yaml_member("off-timeout", io::yaml_bare("10m")));
    if (wait != nullptr)
      warn(*wait, "it is raised to 10 minutes, since only the workload manager can confirm a shutdown");
  }

  /// By node, its address.
  std::map<std::string, std::string> read_hosts(const std::string& plugin, const io::IniEntry& about) {
    const io::IniEntry* named = take(plugin, plugin + "_hosts_file");
    const std::string path = io::path_named_in(file_, named == nullptr ? plugin + ".hosts" : named->value);
    std::map<std::string, std::string> hosts;
    std::error_code ignored;
    const std::string text = std::filesystem::exists(path, ignored) ? io::read_file(path) : "";
    for (const std::string& line : words_in(text, "\r\n")) {
      const std::vector<std::string> words = words_in(line.substr(0, line.find('#')), " \t");
      // These words go into a line that a shell reads.
      if (lower_case(join(words, "")).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.:_-") !=
              std::string::npos ||
          words.size() == 1) {
        throw InputError(fmt::format("{}: \"{}\" is not an address and a host name. Correct it.", path,
                                     line.substr(0, 100)));
      }
      for (std::size_t at = 1; at < words.size(); ++at) hosts[words[at]] = words[0];
    }
    if (hosts.empty()) warn(named == nullptr ? about : *named, path + " is missing or lists no host");
    return hosts;
  }

  static io::Yaml machine_of(const std::string& plugin, const io::IniEntry& on, const io::IniEntry& off,
                             const std::string& node, const std::string& address) {
    const auto command = [&](const char* key, const std::string& line) {
      return io::yaml_member(
          key, io::yaml_texts({"sh", "-c", with_replaced(with_replaced(line, "%%a", address), "%%h", node)}));
    };
    std::vector<io::Yaml> members{command("start", on.value), command("shut-down", off.value)};
    if (plugin == "ipmi" && on.value.find("power on") != std::string::npos) {
      members.push_back(
          command("status", fmt::format("case $( {} ) in *'is on') exit 0;; *'is off') exit 2;; esac; exit 1",
                                        with_replaced(on.value, "power on", "power status"))));
    }
    return io::yaml_map(std::move(members));
  }

  void read_machines(const io::IniEntry& manager) {
    const io::IniEntry* entry = take("general", "powermanager_class");
    if (entry == nullptr)
      refuse_entry(manager, "POWERMANAGER_CLASS is missing beside it. Name the plugin that switches nodes");
    const std::string plugin = entry->value.substr(entry->value.rfind('.') + 1);
    if (plugin != "ipmi" && plugin != "wol" && plugin != "commandline")
      refuse_entry(
          *entry,
          "only ipmi, wol and commandline have a counterpart. docs/power.md describes pools in a cloud");
    const io::IniEntry* on = take(plugin, plugin + "_cmdline_powon");
    const io::IniEntry* off = take(plugin, plugin + "_cmdline_powoff");
    std::map<std::string, std::string> hosts = read_hosts(plugin, *entry);
    if (const io::IniEntry* disabled = take("general", "disabled_hosts")) {
      for (const std::string& host : words_in(disabled->value, ", \n")) hosts.erase(host);
    }
    if (on == nullptr || off == nullptr)
      warn(*entry, "the plugin's commands are not given, so no node can be switched");
    std::vector<std::string> names;
    std::vector<io::Yaml> machines;
    for (const auto& [node, address] : hosts) {
      names.push_back(node);
      if (on != nullptr && off != nullptr)
        machines.push_back(io::yaml_member(node, machine_of(plugin, *on, *off, node, address)));
    }
    pool_.push_back(io::yaml_member("nodes", io::yaml_texts(names)));
    pool_.push_back(
        io::yaml_member("driver", io::yaml_map({io::yaml_member("type", io::yaml_bare("command"))})));
    if (!machines.empty()) pool_.push_back(io::yaml_member("machines", io::yaml_map(std::move(machines))));
  }

  /// In CLUES a hook that fails cancels nothing, so these always succeed.
  void read_hooks() {
    const io::IniEntry* folder = take("hooks", "working_folder");
    std::vector<io::Yaml> hooks;
    const auto add_hook = [&](const char* ours,
                              std::initializer_list<std::pair<const char*, const char*>> theirs) {
      std::string script = R"(cd "$1" || exit 0)";
      std::vector<std::string> words{"{node}", folder == nullptr ? "." : folder->value};
      for (const auto& [key, arguments] : theirs) {
        const io::IniEntry* hook = take("hooks", key);
        if (hook == nullptr) continue;
        words.push_back(hook->value.starts_with('/') ? hook->value : "./" + hook->value);
        script += fmt::format(R"(; "${}" {})", words.size() - 1, arguments);
      }
      if (words.size() == 2) return;
      words.insert(words.begin(), {"sh", "-c", script + "; exit 0"});
      hooks.push_back(io::yaml_member(ours, io::yaml_texts(words)));
    };
    add_hook("before-on", {{"pre_poweron", R"("$0")"}});
    add_hook("after-on", {{"post_poweron", R"("$0" 1 "$0")"}, {"poweredon", R"("$0")"}});
    add_hook("before-off", {{"pre_poweroff", R"("$0")"}});
    add_hook("after-off", {{"post_poweroff", R"("$0" 1 "$0")"}, {"poweredoff", R"("$0")"}});
    // One limit serves drivers and hooks here, and that of the hooks is the longer.
    const bool has_hooks = !hooks.empty();
    static_cast<void>(take("general", "timeout_commands"));
    static_cast<void>(take("hooks", "timeout_command"));
    if (!has_hooks) {
      copy("general", "timeout_commands", "command-timeout");
      return;
    }
    copy("hooks", "timeout_command", "command-timeout", "180");
    pool_.push_back(io::yaml_member("hooks", io::yaml_map(std::move(hooks))));
  }

  /// Values are never shown, since some are passwords.
  void name_the_rest() {
    std::map<std::pair<std::string, std::string_view>, std::vector<const io::IniEntry*>> by_cause;
    for (const auto& [name, entry] : entries_) {
      if (!taken_.contains(name) && !entry.value.empty())
        by_cause[{entry.file, why_left_out(name.second)}].push_back(&entry);
    }
    for (auto& [cause, entries] : by_cause) {
      std::ranges::sort(entries, {}, &io::IniEntry::line);
      std::vector<std::string> keys;
      for (const io::IniEntry* entry : entries) {
        if (std::ranges::count(keys, entry->key) == 0) keys.push_back(entry->key);
      }
      config_.warnings.push_back(fmt::format("{}:{}: {} {} left out: {}.", cause.first, entries.front()->line,
                                             some_of(keys, keys.size()), keys.size() == 1 ? "is" : "are",
                                             cause.second));
    }
  }

  std::string file_;
  /// By section and key, in lower case. A later entry replaces an earlier one.
  std::map<std::pair<std::string, std::string>, io::IniEntry> entries_;
  std::set<std::pair<std::string, std::string>> taken_;
  config::Config config_{"a configuration of CLUES"};
  std::vector<io::Yaml> pool_;
};

bool has_clues_section(std::string_view text) {
  return std::ranges::any_of(words_in(text, "\r\n"),
                             [](const std::string& line) { return line.starts_with("[general]"); });
}

}  // namespace

config::Importer clues_importer() {
  return {.kind = "a clues2.cfg",
          .import_text = [](const std::string& file, std::string_view text) -> std::optional<config::Config> {
            if (!has_clues_section(text)) return std::nullopt;
            return CluesImport(file, text).run();
          }};
}

}  // namespace evenkeel::power
