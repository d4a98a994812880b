#include "platforms/kubernetes/decode/selectors.h"

#include <fmt/core.h>

#include <algorithm>

namespace evenkeel::kubernetes {
namespace {

Match match_named(std::string_view name) {
  if (name == "In") return Match::kIn;
  if (name == "NotIn") return Match::kNotIn;
  if (name == "Exists") return Match::kExists;
  if (name == "DoesNotExist") return Match::kAbsent;
  if (name == "Gt") return Match::kAbove;
  if (name == "Lt") return Match::kBelow;
  return Match::kNever;
}

Requirement decode_requirement(io::Json expression) {
  return {expression["key"].string(), match_named(expression["operator"].text()),
          decode_strings(expression["values"])};
}

/// The scheduler lets a node term that it cannot parse match nothing.
Requirement decode_node_requirement(io::Json expression) {
  Requirement requirement = decode_requirement(expression);
  const bool takes_values = requirement.match != Match::kExists && requirement.match != Match::kAbsent;
  if (takes_values == requirement.values.empty()) requirement.match = Match::kNever;
  return requirement;
}

}  // namespace

std::vector<std::string> decode_strings(io::Json list) {
  std::vector<std::string> strings;
  for (const io::Json element : list.elements()) strings.push_back(element.string());
  return strings;
}

Labels decode_labels(io::Json object) {
  Labels labels;
  for (const io::Json value : object.members()) labels.emplace_back(value.key(), value.text());
  std::ranges::sort(labels);
  labels.shrink_to_fit();
  return labels;
}

Selector decode_equalities(io::Json object) {
  Selector selector;
  for (auto& [key, value] : decode_labels(object)) {
    selector.push_back({std::move(key), Match::kIn, {std::move(value)}});
  }
  return selector;
}

std::optional<Selector> decode_label_selector(io::Json selector) {
  if (!selector.present()) return std::nullopt;
  Selector requirements = decode_equalities(selector["matchLabels"]);
  for (const io::Json expression : selector["matchExpressions"].elements()) {
    requirements.push_back(decode_requirement(expression));
    if (requirements.back().match > Match::kAbsent) {
      expression.fail(fmt::format("the operator \"{}\" is not In, NotIn, Exists or DoesNotExist",
                                  expression["operator"].text()));
    }
  }
  return requirements;
}

NodeTerm decode_node_term(io::Json term) {
  NodeTerm decoded;
  for (const io::Json expression : term["matchExpressions"].elements()) {
    decoded.labels.push_back(decode_node_requirement(expression));
  }
  for (const io::Json expression : term["matchFields"].elements()) {
    Requirement field = decode_requirement(expression);
    const bool valid =
        field.key == "metadata.name" && field.match <= Match::kNotIn && field.values.size() == 1;
    if (!valid) field.match = Match::kNever;
    decoded.name.push_back(std::move(field));
  }
  if (decoded.labels.empty() && decoded.name.empty()) decoded.labels.push_back({.match = Match::kNever});
  return decoded;
}

std::optional<NodeTerms> decode_node_selector(io::Json selector) {
  if (!selector.present()) return std::nullopt;
  NodeTerms terms;
  for (const io::Json term : selector["nodeSelectorTerms"].elements())
    terms.push_back(decode_node_term(term));
  return terms;
}

}  // namespace evenkeel::kubernetes
