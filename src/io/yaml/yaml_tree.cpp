#include "io/yaml/yaml_tree.h"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "base/error.h"

namespace evenkeel::io {
namespace {

constexpr int kDeepestNesting = 64;
/// What may stand before a line's first word.
constexpr std::string_view kMargin = " \t-";
/// Counted with aliases written out, since aliases of aliases grow exponentially.
constexpr std::size_t kMostBytes = std::size_t{64} << 20;

class TabError : public InputError {
 public:
  using InputError::InputError;
};

class Builder {
 public:
  Builder(std::string file, std::string_view text) : file_(std::move(file)), text_(text) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.data()),
                                 text_.size());
  }
  ~Builder() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  std::vector<Yaml> documents() {
    std::vector<Yaml> found;
    while (advance() != YAML_STREAM_END_EVENT) {
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      advance();
      if (Yaml document = value("", 0); document.present()) found.push_back(std::move(document));
    }
    return found;
  }

 private:
  struct Anchored {
    Yaml value;
    std::size_t bytes = 0;
  };

  static std::string chars(const yaml_char_t* text) {
    return text == nullptr ? "" : reinterpret_cast<const char*>(text);
  }

  Yaml value(const std::string& path, int depth) {
    Yaml made{.file = file_, .line = event_.start_mark.line + 1, .path = path};
    if (depth > kDeepestNesting) made.fail("it nests too deeply. Check that this is a configuration file");
    if (event_.type == YAML_ALIAS_EVENT) return aliased(made);
    const std::size_t before = bytes_;
    std::string anchor;
    if (event_.type == YAML_SCALAR_EVENT) {
      anchor = chars(event_.data.scalar.anchor);
      read_scalar(made);
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      anchor = chars(event_.data.sequence_start.anchor);
      made.shape = Yaml::Shape::kList;
      while (advance() != YAML_SEQUENCE_END_EVENT) made.children.push_back(value(path, depth + 1));
    } else {
      anchor = chars(event_.data.mapping_start.anchor);
      read_map(made, depth);
    }
    charge(made, sizeof(Yaml) + file_.size() + path.size() + made.scalar.size());
    if (anchor.empty()) return made;
    anchors_[anchor] = {made, bytes_ - before};
    charge(made, bytes_ - before);
    return made;
  }

  Yaml aliased(const Yaml& at) {
    const auto found = anchors_.find(chars(event_.data.alias.anchor));
    if (found == anchors_.end()) at.fail("this alias has no anchor before it. Define the anchor first");
    charge(at, found->second.bytes);
    Yaml copy = found->second.value;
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
    made.scalar.assign(reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length);
    const std::string& text = made.scalar;
    const bool null = text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL";
    if (null && event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE) {
      made.scalar.clear();
    } else {
      made.shape = Yaml::Shape::kText;
      made.bare = event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    }
  }

  void read_map(Yaml& made, int depth) {
    made.shape = Yaml::Shape::kMap;
    std::vector<Yaml> merged;
    std::set<std::string> keys;
    while (advance() != YAML_MAPPING_END_EVENT) {
      Yaml name = value(made.path, depth + 1);
      name.path = (made.path.empty() ? "" : made.path + ".") + name.text();
      if (!keys.insert(name.scalar).second) name.fail("this key appears twice. Remove one");
      advance();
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

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    const std::string problem =
        fmt::format("{}:{}: this is not valid YAML ({}). ", file_, parser_.problem_mark.line + 1,
                    parser_.problem != nullptr ? parser_.problem : "out of memory");
    if (has_tab_in_margin(parser_.problem_mark.line))
      throw TabError(problem + "Indent with spaces, not tabs.");
    throw InputError(problem + "Correct it.");
  }

  [[nodiscard]] bool has_tab_in_margin(std::size_t line) const {
    std::size_t start = 0;
    for (; line > 0 && start < text_.size(); --line)
      start = std::min(text_.find('\n', start), text_.size() - 1) + 1;
    return text_.find('\t', start) < text_.find_first_not_of(kMargin, start);
  }

  std::string file_;
  std::string text_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Anchored> anchors_;
  std::size_t bytes_ = 0;
};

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

/// YAML forbids indenting with tabs. It takes no guess if every usual width that parses reads the same.
std::optional<std::vector<Yaml>> read_despite_tabs(const std::string& file, std::string_view text) {
  std::optional<std::vector<Yaml>> agreed;
  for (const std::size_t width : {2U, 4U, 8U}) {
    try {
      std::vector<Yaml> documents = Builder(file, with_tab_stops(text, width)).documents();
      if (agreed && *agreed != documents) return std::nullopt;
      agreed = std::move(documents);
    } catch (const InputError&) {
      continue;
    }
  }
  return agreed;
}

}  // namespace

std::vector<Yaml> parse_yaml(const std::string& file, std::string_view text) {
  try {
    return Builder(file, text).documents();
  } catch (const TabError&) {
    if (auto documents = read_despite_tabs(file, text)) return std::move(*documents);
    throw;
  }
}

const Yaml& Yaml::operator[](std::string_view wanted) const {
  static const Yaml absent;
  const auto found = std::ranges::find(members(), wanted, &Yaml::key);
  return found == children.end() ? absent : *found;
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

std::optional<bool> parse_flag(std::string word) {
  for (char& letter : word) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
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
  double value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc{} || end != digits.end() || std::isnan(value) || value < 0 || value > 1e15) {
    fail(fmt::format("give a number that is not negative, not \"{}\"", scalar));
  }
  return value;
}

std::string Yaml::place() const {
  return fmt::format("{}:{}{}{}", file, line, path.empty() ? "" : ": ", path);
}

void Yaml::fail(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}.", place(), problem));
}

}  // namespace evenkeel::io
