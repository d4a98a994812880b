#pragma once

#include <string>
#include <vector>

#include "io/yaml/yaml_tree.h"

/// Builds a Yaml tree in code, and writes any such tree with libyaml's emitter.
namespace evenkeel::io {

/// A text that stays a text: it is quoted if a reader could take it for a number, a flag or null.
[[nodiscard]] Yaml yaml_text(std::string text);
/// A number, a flag or a word, which is written without quotes if it is a plain word other than `null`.
[[nodiscard]] Yaml yaml_bare(std::string text);
/// A list of yaml_text() values.
[[nodiscard]] Yaml yaml_texts(const std::vector<std::string>& texts);
[[nodiscard]] Yaml yaml_list(std::vector<Yaml> elements);
/// A map whose members got their keys from yaml_member().
[[nodiscard]] Yaml yaml_map(std::vector<Yaml> members);
[[nodiscard]] Yaml yaml_member(std::string key, Yaml value);

/// One document without markers, ended by a newline, so that maps with distinct keys can be concatenated.
/// A list of texts goes on one line, in brackets. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string write_yaml(const Yaml& document);

}  // namespace evenkeel::io
