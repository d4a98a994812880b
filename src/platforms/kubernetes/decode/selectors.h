#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/json/json.h"
#include "platforms/kubernetes/decode/records.h"

namespace evenkeel::kubernetes {

[[nodiscard]] std::vector<std::string> decode_strings(io::Json list);
[[nodiscard]] Labels decode_labels(io::Json object);
/// Each pair of `object` as a requirement.
[[nodiscard]] Selector decode_equalities(io::Json object);
/// Nothing if absent. Throws InputError on an operator that Kubernetes does not have.
[[nodiscard]] std::optional<Selector> decode_label_selector(io::Json selector);
[[nodiscard]] NodeTerm decode_node_term(io::Json term);
[[nodiscard]] std::optional<NodeTerms> decode_node_selector(io::Json selector);

}  // namespace evenkeel::kubernetes
