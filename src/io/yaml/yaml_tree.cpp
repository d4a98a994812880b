#include "io/yaml/yaml_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "io/yaml/yaml_events.h"

namespace evenkeel::io {
namespace {

constexpr int kDeepestTree = 64;
/// What may stand before a line's first word.
constexpr std::string_view kMargin = " \t-";
/// Counted with aliases written out, since aliases of aliases grow exponentially.
constexpr std::size_t kMostBytes = std::size_t{64} << 20;

/// Where a YAML text stands in its file.
struct Origin {
  std::string file;
  std::size_t first_line = 1;
  /// False for a text whose line breaks are not those of the file. All of it is then on `first_line`.
  bool keeps_lines = true;

  [[nodiscard]] std::size_t line_in_file(std::size_t line) const {
    return keeps_lines ? first_line + line - 1 : first_line;
  }
};

class TreeBuilder {
 public:
  TreeBuilder(const Origin& origin, std::string text)
      : origin_(origin), source_(ByteSource::of_text(origin.file, std::move(text))), events_(source_, 1) {}

  std::vector<Yaml> documents() {
    std::vector<Yaml> found;
    while (events_.advance() != YAML_STREAM_END_EVENT) {
      if (events_.type() != YAML_DOCUMENT_START_EVENT) continue;
      events_.advance();
      if (Yaml document = value("", 0); document.present()) found.push_back(std::move(document));
    }
    return found;
  }

 private:
  struct Anchored {
    Yaml value;
    std::size_t bytes = 0;
  };

  Yaml value(const std::string& path, int depth) {
    Yaml made{.file = origin_.file, .line = origin_.line_in_file(events_.line()), .path = path};
    if (depth > kDeepestTree) made.fail("it nests too deeply. Check that this is a configuration file");
    if (events_.type() == YAML_ALIAS_EVENT) return aliased(made);
    const std::size_t before = bytes_;
    const std::string anchor(events_.anchor());
    if (events_.type() == YAML_SCALAR_EVENT) {
      read_scalar(made);
    } else if (events_.type() == YAML_SEQUENCE_START_EVENT) {
      made.shape = Yaml::Shape::kList;
      while (events_.advance() != YAML_SEQUENCE_END_EVENT) made.children.push_back(value(path, depth + 1));
    } else {
      read_map(made, depth);
    }
    charge(made, sizeof(Yaml) + made.file.size() + path.size() + made.scalar.size());
    if (anchor.empty()) return made;
    anchors_[anchor] = {made, bytes_ - before};
    charge(made, bytes_ - before);
    return made;
  }

  Yaml aliased(const Yaml& at) {
    const auto found = anchors_.find(std::string(events_.anchor()));
    if (found == anchors_.end()) at.fail("this alias has no anchor before it. Define the anchor first");
    charge(at, found->second.bytes);
    Yaml copy = found->second.value;
    // What is inside the copy keeps the place where it is written.
    copy.line = at.line;
    copy.path = at.path;
    return copy;
  }

  void charge(const Yaml& at, std::size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > kMostBytes)
      at.fail(
          "the file is too large, or its aliases expand too far. Check that this is a configuration file");
  }

  void read_scalar(Yaml& made) const {
    if (events_.is_null()) return;
    made.shape = Yaml::Shape::kText;
    made.scalar = events_.scalar();
    made.bare = events_.style() == YAML_PLAIN_SCALAR_STYLE;
    if (events_.style() == YAML_LITERAL_SCALAR_STYLE && origin_.keeps_lines) made.block_line = made.line + 1;
  }

  void read_map(Yaml& made, int depth) {
    made.shape = Yaml::Shape::kMap;
    std::vector<Yaml> merged;
    std::set<std::string> keys;
    while (events_.advance() != YAML_MAPPING_END_EVENT) {
      Yaml name = value(made.path, depth + 1);
      name.path = (made.path.empty() ? "" : made.path + ".") + name.text();
      if (!keys.insert(name.scalar).second) name.fail("this key appears twice. Remove one");
      events_.advance();
      Yaml member = value(name.path, depth + 1);
      member.key = name.scalar;
      member.line = name.line;
      if (member.key != "<<") {
        made.children.push_back(std::move(member));
        continue;
      }
      for (const Yaml& map : member.shape == Yaml::Shape::kList ? member.children : std::vector{member}) {
        std::ranges::copy(map.members(), std::back_inserter(merged));
      }
    }
    for (Yaml& member : merged) {
      if (keys.insert(member.key).second) made.children.push_back(std::move(member));
    }
  }

  const Origin& origin_;
  ByteSource source_;
  YamlEvents events_;
  std::map<std::string, Anchored> anchors_;
  std::size_t bytes_ = 0;
};

bool has_tab_in_margin(std::string_view text, std::size_t line) {
  std::size_t start = 0;
  for (; line > 1 && start < text.size(); --line)
    start = std::min(text.find('\n', start), text.size() - 1) + 1;
  return text.find('\t', start) < text.find_first_not_of(kMargin, start);
}

std::string with_tab_stops(std::string_view text, std::size_t width) {
  std::string spaced;
  std::size_t line_start = 0;
  bool in_margin = true;
  for (const char symbol : text) {
    in_margin = symbol == '\n' || (in_margin && kMargin.find(symbol) != std::string_view::npos);
    if (in_margin && symbol == '\t') {
      spaced.append(width - (spaced.size() - line_start) % width, ' ');
    } else {
      spaced += symbol;
    }
    if (symbol == '\n') line_start = spaced.size();
  }
  return spaced;
}

/// YAML forbids indenting with tabs. Such a text is still read if all usual tab widths that parse agree.
std::optional<std::vector<Yaml>> read_despite_tabs(const Origin& origin, std::string_view text) {
  std::optional<std::vector<Yaml>> agreed;
  for (const std::size_t width : {2U, 4U, 8U}) {
    try {
      std::vector<Yaml> documents = TreeBuilder(origin, with_tab_stops(text, width)).documents();
      if (agreed && *agreed != documents) return std::nullopt;
      agreed = std::move(documents);
    } catch (const InputError&) {
      continue;
    }
  }
  return agreed;
}

std::vector<Yaml> read_documents(const Origin& origin, std::string_view text) {
  try {
    return TreeBuilder(origin, std::string(text)).documents();
  } catch (const YamlSyntaxError& error) {
    const bool tabs = has_tab_in_margin(text, error.noticed_on);
    if (auto documents = tabs ? read_despite_tabs(origin, text) : std::nullopt) return std::move(*documents);
    throw InputError(fmt::format("{}:{}: this is not valid YAML ({}). {}", origin.file,
                                 origin.line_in_file(tabs ? error.noticed_on : error.line), error.what(),
                                 tabs ? "Indent with spaces, not tabs." : "Correct it."));
  }
}

}  // namespace

std::vector<Yaml> parse_yaml(const std::string& file, std::string_view text) {
  return read_documents({file}, text);
}

std::vector<Yaml> parse_embedded_yaml(const Yaml& holder) {
  const bool is_block = holder.block_line != 0;
  return read_documents({holder.file, is_block ? holder.block_line : holder.line, is_block}, holder.text());
}

const Yaml& Yaml::operator[](std::string_view wanted) const {
  if (const auto found = std::ranges::find(members(), wanted, &Yaml::key); found != children.end())
    return *found;
  const auto known = std::ranges::find(absent_members, wanted, &Yaml::key);
  Yaml& absent = known == absent_members.end() ? absent_members.emplace_front() : *known;
  absent.file = file;
  absent.line = line;
  absent.key = wanted;
  absent.path = path.empty() ? absent.key : path + "." + absent.key;
  return absent;
}

const std::string& Yaml::text() const {
  if (shape > Shape::kText) fail("give a single value, not a list or a map");
  return scalar;
}

std::vector<std::string> Yaml::texts() const {
  std::vector<std::string> found;
  if (shape != Shape::kList) found.push_back(text());
  for (const Yaml& element : children) found.push_back(element.text());
  std::erase(found, "");
  return found;
}

std::vector<std::string> Yaml::names() const {
  std::vector<std::string> found;
  for (const std::string& whole : texts()) {
    for (std::size_t at = 0; (at = whole.find_first_not_of(", ", at)) != std::string::npos;) {
      const std::string name = whole.substr(at, whole.find(',', at) - at);
      found.push_back(name.substr(0, name.find_last_not_of(' ') + 1));
      at += name.size();
    }
  }
  return found;
}

const std::vector<Yaml>& Yaml::elements() const {
  if (present() && shape != Shape::kList) fail("give a list, each entry on a line that starts with \"- \"");
  return children;
}

const std::vector<Yaml>& Yaml::members() const {
  if (present() && shape != Shape::kMap) fail("give keys and values, as in \"key: value\"");
  return children;
}

bool Yaml::operator==(const Yaml& other) const {
  return shape == other.shape && key == other.key && scalar == other.scalar && children == other.children;
}

std::optional<bool> parse_flag(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  return std::nullopt;
}

bool Yaml::flag(bool fallback) const {
  if (text().empty()) return fallback;
  if (const auto flag = parse_flag(scalar)) return *flag;
  fail(fmt::format("give true or false, not \"{}\"", scalar));
}

double Yaml::number(double fallback) const {
  std::string_view digits = text();
  if (digits.empty()) return fallback;
  if (digits.ends_with('%')) digits = digits.substr(0, digits.find_last_not_of("% ") + 1);
  const auto value = parse_number<double>(digits);
  if (!value || std::isnan(*value) || *value < 0 || *value > 1e15)
    fail(fmt::format("give a number that is not negative, not \"{}\"", scalar));
  return *value;
}

std::string Yaml::place() const {
  return fmt::format("{}:{}{}{}", file, line, path.empty() ? "" : ": ", path);
}

void Yaml::fail(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}.", place(), problem));
}

}  // namespace evenkeel::io
