#include "platforms/nomad/constraints.h"

#include <re2/re2.h>

#include <algorithm>
#include <compare>
#include <memory>

#include "base/text.h"

namespace evenkeel::nomad {
namespace {

bool is_in_order(std::string_view operand, std::partial_ordering order) {
  if (operand == "!=") return std::is_neq(order);
  if (std::is_eq(order)) return operand.empty() || operand.ends_with('=');
  return operand.starts_with(std::is_lt(order) ? '<' : '>');
}

/// Two numbers are compared as numbers, and anything else letter by letter.
std::partial_ordering order_of(const std::string& left, const std::string& right) {
  const auto first = parse_number<double>(left);
  const auto second = parse_number<double>(right);
  return first && second ? *first <=> *second : left <=> right;
}

std::set<std::string> members_of(const std::string& list) {
  std::set<std::string> members;
  for (const std::string& member : words_in(list, ",")) members.insert(join(words_in(member, " \t"), " "));
  return members;
}

struct Version {
  /// There are at least three, however many were written.
  std::vector<std::int64_t> numbers;
  std::size_t written = 0;
  std::vector<std::string> prerelease;
};

std::optional<Version> version_in(const std::string& text) {
  static const RE2 form(R"(v?(\d{1,18}(?:\.\d{1,18})*)(?:-([\w.~-]+)|([A-Za-z~][\w.~-]*))?(?:\+[\w.~-]+)?)");
  std::string numbers;
  std::string dashed;
  std::string attached;
  if (!RE2::FullMatch(text, form, &numbers, &dashed, &attached)) return std::nullopt;
  Version version{.prerelease = words_in(dashed + attached, ".")};
  for (const std::string& number : words_in(numbers, "."))
    version.numbers.push_back(parse_number<std::int64_t>(number).value_or(0));
  version.written = version.numbers.size();
  while (version.numbers.size() > 3 && version.numbers.back() == 0) version.numbers.pop_back();
  version.numbers.resize(std::max<std::size_t>(3, version.numbers.size()));
  return version;
}

std::partial_ordering order_of(const Version& left, const Version& right) {
  if (left.numbers != right.numbers) return left.numbers <=> right.numbers;
  if (left.prerelease.empty() || right.prerelease.empty())
    return right.prerelease.size() <=> left.prerelease.size();
  for (std::size_t at = 0; at < std::min(left.prerelease.size(), right.prerelease.size()); ++at) {
    if (const auto order = order_of(left.prerelease[at], right.prerelease[at]); std::is_neq(order))
      return order;
  }
  return left.prerelease.size() <=> right.prerelease.size();
}

bool meets_clause(const Version& version, const std::string& clause, bool is_semver) {
  static const RE2 form(R"(\s*(~>|>=|<=|!=|[<>=]?)\s*(\S+)\s*)");
  std::string operand;
  std::string text;
  const std::optional<Version> bound =
      RE2::FullMatch(clause, form, &operand, &text) ? version_in(text) : std::nullopt;
  if (!bound) return false;
  // Outside semver, a prerelease is within a range only if that names a prerelease of the same version.
  const bool is_range = operand.find_first_of("<>") != std::string::npos;
  if (!is_semver && is_range && !version.prerelease.empty() &&
      (bound->prerelease.empty() || bound->numbers != version.numbers))
    return false;
  if (operand != "~>") return is_in_order(operand, order_of(version, *bound));
  const std::size_t fixed = std::min(bound->written - 1, bound->numbers.size());
  return !is_semver && version.prerelease.empty() == bound->prerelease.empty() &&
         std::is_gteq(order_of(version, *bound)) &&
         std::ranges::equal(version.numbers | std::views::take(fixed),
                            bound->numbers | std::views::take(fixed));
}

bool meets_version(const std::string& text, const std::string& clauses, bool is_semver) {
  const std::optional<Version> version = version_in(text);
  return version && !clauses.empty() &&
         std::ranges::all_of(words_in(clauses, ","), [&](const std::string& clause) {
           return meets_clause(*version, clause, is_semver);
         });
}

/// This is for the operands that need both values.
bool values_match(const std::string& operand, const std::string& left, const std::string& right) {
  if (operand == "=" || operand == "==" || operand == "is") return left == right;
  if (operand == "<" || operand == "<=" || operand == ">" || operand == ">=")
    return is_in_order(operand, order_of(left, right));
  if (operand == "version" || operand == "semver") return meets_version(left, right, operand == "semver");
  const std::set<std::string> has = members_of(left);
  const auto is_there = [&](const std::string& member) { return has.contains(member); };
  if (operand == "set_contains" || operand == "set_contains_all")
    return std::ranges::all_of(members_of(right), is_there);
  return operand == "set_contains_any" && std::ranges::any_of(members_of(right), is_there);
}

}  // namespace

std::optional<std::string> value_of(const std::string& target, const NodeRecord& node) {
  if (!target.starts_with("${")) return target;
  const std::string name = target.substr(2, target.size() - (target.ends_with('}') ? 3 : 2));
  if (name == "node.unique.id") return node.id;
  if (name == "node.unique.name") return node.name;
  if (name == "node.datacenter") return node.datacenter;
  if (name == "node.class") return node.node_class;
  if (name == "node.pool") return node.pool;
  if (!name.starts_with("attr.") && !name.starts_with("meta.")) return std::nullopt;
  const Texts& texts = name.starts_with("attr.") ? node.attributes : node.meta;
  const auto found = texts.find(name.substr(name.find('.') + 1));
  return found == texts.end() ? std::nullopt : std::optional(found->second);
}

NodeTest test_for(const Constraint& constraint) {
  const auto pattern =
      constraint.operand == "regexp" ? std::make_shared<RE2>(constraint.right, RE2::Quiet) : nullptr;
  return [constraint, pattern](const NodeRecord& node) {
    const std::string& operand = constraint.operand;
    const std::optional<std::string> left = value_of(constraint.left, node);
    const std::optional<std::string> right = value_of(constraint.right, node);
    if (operand == "is_set" || operand == "is_not_set") return left.has_value() == (operand == "is_set");
    if (operand == "!=" || operand == "not") return left.value_or("") != right.value_or("");
    if (!left || !right) return false;
    if (!pattern) return values_match(operand, *left, *right);
    return *right == constraint.right ? RE2::PartialMatch(*left, *pattern)
                                      : RE2::PartialMatch(*left, RE2(*right, RE2::Quiet));
  };
}

}  // namespace evenkeel::nomad
