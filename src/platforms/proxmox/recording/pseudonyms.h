#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

/// Replaces the names within the API's texts, so that texts which matched before still match.
namespace evenkeel::proxmox {

/// Returns whether `word` is one of `words`, which have blanks between them.
[[nodiscard]] bool is_among(std::string_view word, std::string_view words);

class Pseudonyms {
 public:
  /// The nodes' new names sort as their old ones do, so that a plan for the recording is the same plan.
  explicit Pseudonyms(const std::set<std::string>& nodes);

  [[nodiscard]] bool is_node(std::string_view text) const;
  /// Replaces the whole text, whatever it is.
  [[nodiscard]] std::string name(std::string_view text);
  /// Replaces each name in a path, list or id, and keeps the separators, numbers and the API's own words.
  [[nodiscard]] std::string words(std::string_view text);
  /// Keeps of a property string such as a disk's only what decides where its guest can run.
  [[nodiscard]] std::string properties(std::string_view text);
  /// Keeps the part of each tag that has a meaning to evenkeel.
  [[nodiscard]] std::string tags(std::string_view text);

 private:
  [[nodiscard]] std::string word(std::string_view text);

  /// The nodes are keyed in lower case, since tags name nodes in any case.
  std::map<std::string, std::string> nodes_;
  std::map<std::string, std::string> others_;
};

}  // namespace evenkeel::proxmox
