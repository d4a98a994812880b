#include "platforms/slurm/features.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace evenkeel::slurm {
namespace {

/// Takes one bracket's worth off `wanted`.
bool take_and_judge(const std::vector<std::string>& features, std::string_view& wanted, int depth) {
  bool result = true;
  for (char joint = '&'; !wanted.empty();) {
    bool own = false;
    if ((wanted.front() == '(' || wanted.front() == '[') && depth < 16) {
      wanted.remove_prefix(1);
      own = take_and_judge(features, wanted, depth + 1);
      wanted.remove_prefix(std::min(wanted.size(), wanted.find_first_of("&|,)]")));
    } else {
      const std::string_view term = wanted.substr(0, wanted.find_first_of("&|,)]"));
      own = std::ranges::count(features, term) > 0;
      wanted.remove_prefix(term.size());
    }
    result = joint == '|' ? result || own : result && own;
    if (wanted.empty()) break;
    joint = wanted.front();
    wanted.remove_prefix(1);
    if (joint == ')' || joint == ']') break;
  }
  return result;
}

/// Splits at those of the separators that stand outside parentheses.
std::vector<std::string_view> terms_in(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> terms;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (depth == 0 && separators.find(text[at]) != std::string_view::npos)) {
      if (at > start) terms.push_back(text.substr(start, at - start));
      start = at + 1;
    } else if (text[at] == '(' || text[at] == ')') {
      depth += text[at] == '(' ? 1 : -1;
    }
  }
  return terms;
}

FeatureChoice with_counts(std::string_view wanted) {
  FeatureChoice choice;
  std::vector<std::string> plain;
  std::vector<std::string> any;
  for (const std::string_view term : terms_in(wanted, "&,[]")) {
    const std::size_t star = term.find('*');
    std::int64_t count = 0;
    if (star != std::string_view::npos) std::from_chars(term.begin() + star + 1, term.end(), count);
    (count > 0 ? any : plain).emplace_back(term.substr(0, star));
    if (count > 0) choice.counted.emplace_back(any.back(), count);
  }
  // In square brackets, the counted features are the only ones that Slurm looks for.
  if (wanted.find('[') != std::string_view::npos && !any.empty()) plain.insert(plain.begin(), join(any, "|"));
  choice.of_all = join(plain, "&");
  return choice;
}

}  // namespace

bool has_features(const std::vector<std::string>& features, std::string_view wanted) {
  return take_and_judge(features, wanted, 0);
}

std::vector<FeatureChoice> feature_choices(std::string_view wanted) {
  if (wanted.find('*') != std::string_view::npos) return {with_counts(wanted)};
  const std::size_t open = wanted.find('[');
  const std::size_t close = wanted.find(']', open);
  if (close == std::string_view::npos) return {{std::string(wanted)}};
  std::vector<FeatureChoice> choices;
  for (const std::string_view option : terms_in(wanted.substr(open + 1, close - open - 1), "|"))
    choices.push_back({fmt::format("{}({}){}", wanted.substr(0, open), option, wanted.substr(close + 1))});
  return choices;
}

}  // namespace evenkeel::slurm
