#include "config/loading.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "io/os/files.h"

namespace evenkeel::config {
namespace {

std::vector<std::string> section_keys(const Catalogue& catalogue) {
  std::vector<std::string> keys;
  keys.reserve(catalogue.sections.size());
  for (const Section& section : catalogue.sections) keys.emplace_back(section.key);
  return keys;
}

const Section& section_of(const io::Yaml& tree, const Catalogue& catalogue) {
  return *std::ranges::find(catalogue.sections, tree.key, &Section::key);
}

/// Several commands may each have their own setting of one name.
std::vector<std::size_t> settings_called(const Config::Entry& entry, const Catalogue& catalogue) {
  std::vector<std::size_t> found;
  std::vector<std::string> keys = section_keys(catalogue);
  keys.insert(keys.begin(), "rules");
  for (std::size_t at = 0; at < catalogue.settings.size(); ++at) {
    if (catalogue.settings[at].topic == Topic::kConfig) continue;
    keys.push_back(catalogue.settings[at].name());
    if (keys.back() == entry.key) found.push_back(at);
  }
  if (found.empty()) entry.value.fail(unknown_key(entry.key, keys));
  return found;
}

bool is_blank(const std::string& text) { return words_in(text, ", \t").empty(); }

/// A list whose entries are all commented out, or a value that a template left blank, would lift a
/// restriction.
bool is_left_empty(const Setting& setting, const Config::Entry& entry) {
  return !setting.traits.absence.empty() && std::ranges::all_of(entry.value.texts, is_blank);
}

std::string empty_key_message(const Setting& setting, const std::string& place) {
  return fmt::format("{}: it is empty. Give it a value, or remove the key to mean {}.", place,
                     setting.traits.absence);
}

/// Stores one command's settings, and notes which of them the user has set.
class Application {
 public:
  Application(const Line& line, const Catalogue& catalogue) : line_(line), catalogue_(catalogue) {
    for (const Line::Flag& flag : line.flags) sources_.insert(catalogue.settings[flag.setting].traits.source);
    sources_.erase("");
  }

  Applied run(const Config& config) {
    for (const io::Yaml& tree : config.sections) {
      const Section& section = section_of(tree, catalogue_);
      if (is_other_source(section.traits.source)) continue;
      // load_config() has collected these warnings already.
      std::vector<std::string> repeated;
      section.store(tree, repeated);
      applied_.uses.push_back(
          {.place = tree.place(), .traits = section.traits, .platform = section.platform});
    }
    for (const Config::Entry& entry : config.settings) store(entry);
    for (const Line::Flag& flag : line_.flags) {
      // An unset shell variable must not turn "this node" into "all nodes", or one cluster into another.
      if (std::ranges::any_of(flag.value.texts, is_blank)) flag.value.fail("it may not be empty");
      store(catalogue_.settings[flag.setting], flag.value, true);
      note_paths(catalogue_.settings[flag.setting], flag.value);
    }
    for (const auto& [setting, place] : left_empty_) note_empty(*setting, place);
    return std::move(applied_);
  }

 private:
  [[nodiscard]] bool takes(Topic topic) const {
    return std::ranges::count(line_.topics, topic) + std::ranges::count(line_.file_topics, topic) > 0;
  }

  /// Whether a flag names another cluster than this one.
  [[nodiscard]] bool is_other_source(std::string_view source) const {
    return !source.empty() && !sources_.empty() && !sources_.contains(source);
  }

  void store(const Config::Entry& entry) {
    const std::vector<std::size_t> namesakes = settings_called(entry, catalogue_);
    for (const std::size_t at : namesakes) {
      const Setting& setting = catalogue_.settings[at];
      note_paths(setting, entry.value);
      // Whichever command reads the file must know that it asks for a dry run.
      const bool taken = setting.topic == Topic::kSecret || entry.key == "dry-run" || takes(setting.topic);
      const bool beaten = std::ranges::count(line_.flags, at, &Line::Flag::setting) > 0 ||
                          is_other_source(setting.traits.source);
      if (!taken || beaten) continue;
      if (is_left_empty(setting, entry)) left_empty_.emplace_back(&setting, entry.value.place);
      if (entry.value.texts.empty() && !entry.is_list) continue;
      try {
        store(setting, entry.value, false);
      } catch (const PolicyError&) {
        // The first of that name has accepted it, so it is meant for that one's commands.
        if (at == namesakes.front()) throw;
      }
    }
  }

  void store(const Setting& setting, const SettingValue& value, bool is_flag) {
    setting.store(value);
    if (std::ranges::all_of(value.texts, is_blank) || (setting.shape == Shape::kToggle && !value.flag()))
      return;
    Use use{value.place,      setting.topic, setting.traits,
            setting.platform, is_flag,       !is_flag && !sources_.empty()};
    if (!use.traits.needing_value.empty() && !value.is(use.traits.needing_value)) use.traits.needs.reset();
    applied_.uses.push_back(std::move(use));
  }

  void note_empty(const Setting& setting, const std::string& place) {
    const std::string_view source = setting.traits.source;
    const auto names_another = [&](const Use& use) {
      return !use.traits.source.empty() && use.traits.source != source;
    };
    if (source.empty() || std::ranges::none_of(applied_.uses, names_another))
      applied_.left_empty.emplace_back(empty_key_message(setting, place), setting.topic);
  }

  void note_paths(const Setting& setting, const SettingValue& value) {
    if (setting.takes_a_path() && setting.topic != Topic::kPlanFile && setting.topic != Topic::kSnapshotFile)
      applied_.paths.insert(applied_.paths.end(), value.texts.begin(), value.texts.end());
  }

  const Line& line_;
  const Catalogue& catalogue_;
  /// The clusters that flags name.
  std::set<std::string_view> sources_;
  std::vector<std::pair<const Setting*, std::string>> left_empty_;
  Applied applied_;
};

}  // namespace

Config read_config(const std::string& file, std::string_view text, const Catalogue& catalogue) {
  for (const Importer& importer : catalogue.importers) {
    if (auto imported = importer.import_text ? importer.import_text(file, text) : std::nullopt)
      return std::move(*imported);
  }
  const std::vector<io::Yaml> documents = io::parse_yaml(file, text);
  std::vector<std::string> kinds;
  for (const Importer& importer : catalogue.importers) {
    if (auto imported = importer.import ? importer.import(documents) : std::nullopt)
      return std::move(*imported);
    kinds.emplace(kinds.begin(), importer.kind);
  }
  if (documents.size() > 1)
    documents[1].fail("a second document starts here. Give one configuration in a file");
  if (!documents.empty() && documents.front().shape == io::Yaml::Shape::kMap &&
      documents.front()["format"].present()) {
    return read_own_config(documents.front(), section_keys(catalogue));
  }
  throw InputError(
      fmt::format("{}: this is not a configuration that evenkeel knows. Start its own with the line "
                  "\"format: {}\", or give {}.",
                  file, kConfigFormat, join(kinds, " or ")));
}

Config load_config(const std::string& path, const Catalogue& scratch) {
  Config config = read_config(path, io::read_file(path), scratch);
  for (Config::Entry& entry : config.settings) {
    const Setting& setting = scratch.settings[settings_called(entry, scratch).front()];
    // In a command's list, an empty word is an argument like any other.
    if (setting.takes != "COMMAND" || !entry.is_list || std::ranges::all_of(entry.value.texts, is_blank))
      entry.value.drop_empty_texts();
    const SettingValue& value = entry.value;
    if (entry.is_list && setting.shape != Shape::kList) value.fail("give a single value, not a list");
    entry.secret = setting.topic == Topic::kSecret;
    if (entry.value.texts.empty() && !entry.is_list) continue;
    setting.store(value);
    for (std::string& text : entry.value.texts) {
      if (setting.takes_a_path() && text != "-") text = io::path_named_in(path, text);
    }
  }
  for (const io::Yaml& tree : config.sections) section_of(tree, scratch).store(tree, config.warnings);
  return config;
}

std::vector<std::string> empty_keys_in(const Config& config, const Catalogue& catalogue) {
  std::vector<std::string> warnings;
  for (const Config::Entry& entry : config.settings) {
    const Setting& setting = catalogue.settings[settings_called(entry, catalogue).front()];
    if (is_left_empty(setting, entry)) warnings.push_back(empty_key_message(setting, entry.value.place));
  }
  return warnings;
}

Applied apply(const Config& config, const Line& line, const Catalogue& catalogue) {
  return Application(line, catalogue).run(config);
}

}  // namespace evenkeel::config
