#include "platforms/slurm/features.h"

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
      own = term.find('*') != std::string_view::npos || std::ranges::count(features, term) > 0;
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

}  // namespace

bool has_features(const std::vector<std::string>& features, std::string_view wanted) {
  return take_and_judge(features, wanted, 0);
}

std::vector<std::pair<std::string, std::int64_t>> counted_features(std::string_view wanted) {
  std::vector<std::pair<std::string, std::int64_t>> counted;
  for (const std::string& term : words_in(wanted, "&|,[]()")) {
    const std::size_t star = term.find('*');
    std::int64_t count = 0;
    if (star != std::string::npos) std::from_chars(term.data() + star + 1, term.data() + term.size(), count);
    if (star > 0 && count > 0) counted.emplace_back(term.substr(0, star), count);
  }
  return counted;
}

}  // namespace evenkeel::slurm
