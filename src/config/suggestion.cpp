#include "config/suggestion.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "io/yaml/yaml_writer.h"

namespace evenkeel::config {
namespace {

constexpr std::size_t kCommentWidth = 100;

/// YAML knows line breaks beyond ASCII, and refuses control characters even in a comment.
std::string in_ascii(std::string line) {
  std::ranges::replace_if(line, [](unsigned char symbol) { return symbol < ' ' || symbol > '~'; }, '?');
  return line;
}

std::string as_comment(const std::string& paragraph) {
  std::string text;
  std::string line = "#";
  for (const std::string& word : words_in(in_ascii(paragraph), " ")) {
    if (line.size() > 1 && line.size() + 1 + word.size() > kCommentWidth)
      text += std::exchange(line, "#") + "\n";
    line += " " + word;
  }
  return text + line + "\n";
}

}  // namespace

io::Yaml plain_key(std::string key, std::string value) {
  return io::yaml_member(std::move(key), io::yaml_bare(std::move(value)));
}

std::string commented_yaml(const std::vector<Suggestion>& suggestions) {
  std::vector<std::string> paragraphs;
  for (const Suggestion& suggestion : suggestions) {
    std::string& text = paragraphs.emplace_back();
    for (const std::string& line : words_in(suggestion.comment, "\n")) text += as_comment(line);
    if (suggestion.keys.empty()) continue;
    const std::string keys = io::write_yaml(io::yaml_map(suggestion.keys));
    if (suggestion.is_in_force) {
      text += keys;
      continue;
    }
    for (const std::string& line : words_in(keys, "\n")) text += "#" + in_ascii(line) + "\n";
  }
  return join(paragraphs, "\n");
}

}  // namespace evenkeel::config
