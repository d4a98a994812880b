#include "io/json/lookalike.h"

#include <algorithm>
#include <cstring>

#include "io/json/value_scanner.h"

namespace evenkeel::io {
namespace {

/// Outside these sizes a text is quick to parse, or dear to keep.
constexpr std::size_t kShortestModel = 256;
constexpr std::size_t kLongestModel = std::size_t{128} * 1024;
/// These end the comparison of unlike texts early.
constexpr std::size_t kMostGrowth = 64;
constexpr std::size_t kMostDifferences = 48;

std::size_t common_length(std::string_view a, std::string_view b) {
  constexpr std::size_t kStride = 16;
  const std::size_t most = std::min(a.size(), b.size());
  std::size_t length = 0;
  while (length + kStride <= most && std::memcmp(&a[length], &b[length], kStride) == 0) length += kStride;
  while (length < most && a[length] == b[length]) ++length;
  return length;
}

bool stands_for_itself(unsigned char byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

}  // namespace

void LookalikeFinder::set_model(std::string_view valid_json) {
  const bool suits = valid_json.size() >= kShortestModel && valid_json.size() <= kLongestModel;
  model_ = suits ? valid_json : "";
  quotes_.clear();
}

bool LookalikeFinder::matches(std::string_view json) {
  const std::string_view model = model_;
  if (model.empty() ||
      std::max(json.size(), model.size()) - std::min(json.size(), model.size()) > kMostGrowth)
    return false;
  differences_.clear();
  for (std::size_t at = 0; differences_.size() < kMostDifferences;) {
    const std::size_t common = common_length(model.substr(at), json);
    if (at + common == model.size()) return common == json.size();
    if (quotes_.empty()) find_quotes(model, quotes_);
    const auto next_quote =
        static_cast<std::size_t>(std::ranges::lower_bound(quotes_, at + common) - quotes_.begin());
    if (next_quote % 2 == 0) return false;
    const std::size_t first = quotes_[next_quote - 1] + 1;
    json.remove_prefix(first - at);
    at = quotes_[next_quote] + 1;
    const auto length =
        static_cast<std::size_t>(std::ranges::find_if_not(json, stands_for_itself) - json.begin());
    if (length == 0 || first == quotes_[next_quote] || !json.substr(length).starts_with('"')) return false;
    differences_.push_back({next_quote / 2, json.substr(0, length)});
    json.remove_prefix(length + 1);
  }
  return false;
}

}  // namespace evenkeel::io
