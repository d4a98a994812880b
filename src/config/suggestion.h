#pragma once

#include <string>
#include <vector>

#include "io/yaml/yaml_tree.h"

/// The paragraphs of the commented configuration that `init` writes.
namespace evenkeel::config {

struct Suggestion {
  /// Whole sentences. A line break starts a new line, and long lines are wrapped.
  std::string comment;
  /// These come from io::yaml_member().
  std::vector<io::Yaml> keys;
  /// Otherwise the keys are commented out, and take effect once the `#` in front of them is removed.
  bool is_in_force = false;
};

/// Returns a key with a plain word or a number as its value.
[[nodiscard]] io::Yaml plain_key(std::string key, std::string value);

/// Returns the text of a file. Whatever a name in a comment holds, it cannot end that comment.
[[nodiscard]] std::string commented_yaml(const std::vector<Suggestion>& suggestions);

}  // namespace evenkeel::config
