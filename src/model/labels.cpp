#include "model/labels.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/policy.h"

namespace evenkeel {
namespace {

bool compares(const Requirement& requirement, const std::string* value) {
  if (value == nullptr || requirement.values.size() != 1) return false;
  const auto have = parse_number<std::int64_t>(*value);
  const auto limit = parse_number<std::int64_t>(requirement.values.front());
  if (!have || !limit) return false;
  return requirement.match == Match::kAbove ? *have > *limit : *have < *limit;
}

class SelectorParser {
 public:
  explicit SelectorParser(std::string_view text) : text_(text), rest_(text) {}

  Selector parse() {
    Selector selector;
    if (take("") && rest_.empty()) return selector;
    selector.push_back(requirement());
    while (take(",")) selector.push_back(requirement());
    if (!rest_.empty()) fail();
    return selector;
  }

 private:
  Requirement requirement() {
    const bool negated = take("!");
    const std::string key = word();
    if (key.empty()) fail();
    if (negated) return {key, Match::kAbsent, {}};
    if (take("!=")) return {key, Match::kNotIn, {word()}};
    if (take("==") || take("=")) return {key, Match::kIn, {word()}};
    if (take("notin")) return {key, Match::kNotIn, list()};
    if (take("in")) return {key, Match::kIn, list()};
    return {key, Match::kExists, {}};
  }

  std::vector<std::string> list() {
    if (!take("(")) fail();
    std::vector<std::string> values{word()};
    while (take(",")) values.push_back(word());
    if (!take(")")) fail();
    return values;
  }

  std::string word() {
    take("");
    std::string found(rest_.substr(0, rest_.find_first_of(" ,=!()<>")));
    rest_.remove_prefix(found.size());
    return found;
  }

  bool take(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[noreturn]] void fail() const {
    throw PolicyError(
        fmt::format("cannot read \"{}\" at character {}. Write it like pool=web,zone in (a,b),!spot.", text_,
                    text_.size() - rest_.size() + 1));
  }

  std::string_view text_;
  std::string_view rest_;
};

std::string describe(const Requirement& requirement) {
  const std::string values = join(requirement.values, ",");
  const bool single = requirement.values.size() == 1;
  switch (requirement.match) {
    case Match::kIn:
      return requirement.key + (single ? "=" + values : " in (" + values + ")");
    case Match::kNotIn:
      return requirement.key + (single ? "!=" + values : " notin (" + values + ")");
    case Match::kExists:
      return requirement.key;
    case Match::kAbsent:
      return "!" + requirement.key;
    case Match::kAbove:
      return requirement.key + ">" + values;
    case Match::kBelow:
      return requirement.key + "<" + values;
    case Match::kNever:
      break;
  }
  return "nothing";
}

}  // namespace

const std::string* find_label(const Labels& labels, std::string_view key) {
  const auto found = std::ranges::find(labels, key, &Labels::value_type::first);
  return found == labels.end() ? nullptr : &found->second;
}

bool holds(const Requirement& requirement, const std::string* value) {
  const auto listed = [&] {
    return value != nullptr && std::ranges::find(requirement.values, *value) != requirement.values.end();
  };
  switch (requirement.match) {
    case Match::kIn:
      return listed();
    case Match::kNotIn:
      return !listed();
    case Match::kExists:
      return value != nullptr;
    case Match::kAbsent:
      return value == nullptr;
    case Match::kAbove:
    case Match::kBelow:
      return compares(requirement, value);
    case Match::kNever:
      break;
  }
  return false;
}

bool selects(const Selector& selector, const Labels& labels) {
  return std::ranges::all_of(selector, [&](const Requirement& requirement) {
    return holds(requirement, find_label(labels, requirement.key));
  });
}

Selector parse_selector(std::string_view text) { return SelectorParser(text).parse(); }

std::string describe(const Selector& selector) {
  std::vector<std::string> parts;
  for (const Requirement& requirement : selector) parts.push_back(describe(requirement));
  return parts.empty() ? "everything" : join(parts, ",");
}

}  // namespace evenkeel
