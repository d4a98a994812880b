#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/json/json.h"
#include "platforms/kubernetes/decode/records.h"

/// Decodes label selectors and node selectors into the model's Selector, with the scheduler's reading of
/// empty and malformed terms.
namespace evenkeel::kubernetes {

[[nodiscard]] std::vector<std::string> decode_strings(io::Json list);
[[nodiscard]] Labels decode_labels(io::Json object);
/// Returns one requirement of equality for each key and value of `object`.
[[nodiscard]] Selector decode_equalities(io::Json object);
/// Returns nothing if the selector is absent. Throws InputError on an operator that label selectors do not
/// have.
[[nodiscard]] std::optional<Selector> decode_label_selector(io::Json selector);
/// Decodes one node selector term. An empty or malformed term matches no node.
[[nodiscard]] NodeTerm decode_node_term(io::Json term);
[[nodiscard]] std::optional<NodeTerms> decode_node_selector(io::Json selector);

}  // namespace evenkeel::kubernetes
