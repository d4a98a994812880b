#include "io/json/json.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <deque>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "io/json/json_lines.h"
#include "io/json/lookalike.h"
#include "io/limits.h"

namespace evenkeel::io {

namespace dom = simdjson::dom;
static_assert(JsonParser::kPadding >= simdjson::SIMDJSON_PADDING);

struct JsonParser::State {
  dom::parser parser;
  dom::element root;
  /// What was parsed, for the line of a fault. It may point into `copy`.
  std::string_view text;
  std::string copy;
  /// Numbers that were read as text.
  std::deque<std::string> spelled;

  /// No two parses in the program have the same number. A lookalike keeps that of its model.
  std::uint64_t number = 0;
  LookalikeFinder lookalikes;
  /// Lists the model's strings in order, each by its address in the parser, and each key as null.
  std::vector<const char*> strings;
  /// Pairs the addresses of some of those strings with what the present text has in their place.
  std::vector<std::pair<const char*, std::string_view>> overlay;
  /// While a JsonMemo runs its decoder, this gets the address of each string that is read.
  std::optional<std::vector<const char*>> read;

  void list_strings(dom::element value) {
    dom::object object;
    dom::array array;
    if (std::string_view string; value.get(string) == simdjson::SUCCESS) {
      strings.push_back(string.data());
    } else if (value.get(object) == simdjson::SUCCESS) {
      for (auto field = object.begin(), end = object.end(); field != end; ++field) {
        strings.push_back(nullptr);
        list_strings(field.value());
      }
    } else if (value.get(array) == simdjson::SUCCESS) {
      for (const dom::element element : array) list_strings(element);
    }
  }

  /// Returns whether `text` is a lookalike, and if so makes the parsed values stand for it.
  bool lay_over() {
    if (!lookalikes.matches(text)) return false;
    if (strings.empty()) list_strings(root);
    for (const auto& [position, replacement] : lookalikes.differences())
      overlay.emplace_back(strings[position], replacement);
    return std::ranges::none_of(overlay, [](const auto& entry) { return entry.first == nullptr; });
  }
};

struct JsonAccess {
  static dom::element element(const Json& json) { return std::bit_cast<dom::element>(json.handle_); }

  static Json wrap(const JsonParser* parser, dom::element value, std::string_view key = {}) {
    Json json;
    json.key_ = key;
    if (value.is_null()) return json;
    json.parser_ = parser;
    json.handle_ = std::bit_cast<Json::Handle>(value);
    return json;
  }

  template <typename Container>
  static Json::Range range(const Json& json, Container container) {
    Json::Iterator first;
    first.parser_ = json.parser_;
    first.keyed_ = std::is_same_v<Container, dom::object>;
    Json::Iterator last = first;
    first.handle_ = std::bit_cast<Json::Handle>(container.begin());
    last.handle_ = std::bit_cast<Json::Handle>(container.end());
    return {first, last};
  }

  static JsonParser::State& state(const Json& json) { return *json.parser_->state_; }

  // Paths are found only once something has failed, so that reading pays nothing for them.
  static bool find_path(const Json& from, const Json& wanted, std::string& path,
                        std::vector<std::size_t>& route) {
    if (!from.present()) return false;
    if (from.handle_ == wanted.handle_) return true;
    const bool keyed = from.is_object();
    if (!keyed && !from.is_array()) return false;
    std::size_t position = 0;
    for (const Json child : keyed ? from.members() : from.elements()) {
      if (find_path(child, wanted, path, route)) {
        route.insert(route.begin(), position);
        path.insert(0, keyed ? fmt::format(".{}", child.key()) : fmt::format("[{}]", position));
        return true;
      }
      ++position;
    }
    return false;
  }
};

bool Json::is_object() const { return present() && JsonAccess::element(*this).is_object(); }

bool Json::is_array() const { return present() && JsonAccess::element(*this).is_array(); }

Json Json::operator[](std::string_view key) const {
  if (!present()) return {};
  dom::object object;
  if (JsonAccess::element(*this).get(object) != simdjson::SUCCESS) fail("must be an object");
  for (auto field = object.begin(), end = object.end(); field != end; ++field) {
    // Few other keys share both the length and the first letter, and those two are compared without a call.
    const std::string_view own = field.key();
    if (own.size() == key.size() && (key.empty() || own.front() == key.front()) && own == key)
      return JsonAccess::wrap(parser_, field.value());
  }
  return {};
}

Json Json::required(std::string_view key) const {
  const Json value = (*this)[key];
  if (!value.present() || (JsonAccess::element(value).is_string() && value.is_blank())) {
    fail(fmt::format("\"{}\" is missing", key));
  }
  return value;
}

std::string_view Json::text() const {
  if (!present()) return {};
  const dom::element element = JsonAccess::element(*this);
  std::string_view value;
  if (element.get(value) == simdjson::SUCCESS) {
    auto& state = JsonAccess::state(*this);
    if (state.read) state.read->push_back(value.data());
    for (const auto& [address, replacement] : state.overlay) {
      if (address == value.data()) return replacement;
    }
    return value;
  }
  if (element.is_object() || element.is_array()) fail("must be text");
  return JsonAccess::state(*this).spelled.emplace_back(simdjson::minify(element));
}

bool Json::is_blank() const {
  // An overlay never replaces an empty string, nor is it empty itself.
  std::string_view value;
  return present() && JsonAccess::element(*this).get(value) == simdjson::SUCCESS ? value.empty()
                                                                                 : text().empty();
}

double Json::number() const {
  if (!present()) return 0;
  double value = 0;
  if (JsonAccess::element(*this).get(value) == simdjson::SUCCESS) return value;
  if (is_object() || is_array()) fail("must be a number");
  const std::string_view digits = text();
  const auto quoted = parse_number<double>(digits);
  if (!quoted || !std::isfinite(*quoted)) fail(fmt::format("must be a number, not \"{}\"", digits));
  return *quoted;
}

std::int64_t Json::integer(std::int64_t fallback) const {
  if (!present()) return fallback;
  std::int64_t value = 0;
  if (JsonAccess::element(*this).get(value) == simdjson::SUCCESS) return value;
  const double real = number();
  if (std::abs(real) > 0x1p62) fail("is too large");
  return std::llround(real);
}

std::int64_t Json::integer_within(std::int64_t low, std::int64_t high) const {
  const std::int64_t value = integer();
  if (value < low || value > high) fail(fmt::format("must be from {} to {}, not {}", low, high, value));
  return value;
}

std::int32_t Json::int32(std::int32_t fallback) const {
  using Limits = std::numeric_limits<std::int32_t>;
  return present() ? static_cast<std::int32_t>(integer_within(Limits::min(), Limits::max())) : fallback;
}

bool Json::flag() const {
  bool value = false;
  if (!present() || JsonAccess::element(*this).get(value) == simdjson::SUCCESS) return value;
  const std::string_view word = text();
  if (word == "true" || word == "True" || word == "TRUE" || word == "1") return true;
  if (word == "false" || word == "False" || word == "FALSE" || word == "0") return false;
  fail(fmt::format("must be true or false, not \"{}\"", word));
}

Json::Range Json::elements() const {
  if (!present()) return {};
  dom::array array;
  if (JsonAccess::element(*this).get(array) != simdjson::SUCCESS) fail("must be a list");
  return JsonAccess::range(*this, array);
}

Json::Range Json::members() const {
  if (!present()) return {};
  dom::object object;
  if (JsonAccess::element(*this).get(object) != simdjson::SUCCESS) fail("must be an object");
  return JsonAccess::range(*this, object);
}

void Json::fail(std::string_view problem) const {
  if (!present()) throw JsonError(std::string(problem), 0);
  const auto& state = JsonAccess::state(*this);
  std::string path;
  std::vector<std::size_t> route;
  JsonAccess::find_path(JsonAccess::wrap(parser_, state.root), *this, path, route);
  if (path.starts_with('.')) path.erase(0, 1);
  throw JsonError(path.empty() ? std::string(problem) : fmt::format("{}: {}", path, problem),
                  lines_before_value(state.text, route));
}

Json Json::Iterator::operator*() const {
  if (!keyed_) return JsonAccess::wrap(parser_, *std::bit_cast<dom::array::iterator>(handle_));
  const auto field = std::bit_cast<dom::object::iterator>(handle_);
  return JsonAccess::wrap(parser_, field.value(), field.key());
}

Json::Iterator& Json::Iterator::operator++() {
  if (keyed_) {
    auto field = std::bit_cast<dom::object::iterator>(handle_);
    handle_ = std::bit_cast<Handle>(++field);
  } else {
    auto element = std::bit_cast<dom::array::iterator>(handle_);
    handle_ = std::bit_cast<Handle>(++element);
  }
  return *this;
}

void JsonMemo::run(Json root, const std::function<void()>& decode) {
  auto& state = JsonAccess::state(root);
  if (parse_ == state.number && root_ == root.handle_ && changes_ == changes_in(root)) return;
  parse_ = 0;
  read_.clear();
  auto& read = state.read.emplace(std::move(read_));
  decode();
  read_ = std::move(read);
  state.read.reset();
  changes_ = changes_in(root);
  parse_ = state.number;
  root_ = root.handle_;
}

std::string JsonMemo::changes_in(Json root) const {
  std::string changes;
  for (const auto& [address, replacement] : JsonAccess::state(root).overlay) {
    const auto found = std::ranges::find(read_, address);
    if (found != read_.end()) changes += fmt::format("{}\"{}\"", found - read_.begin(), replacement);
  }
  return changes;
}

JsonParser::JsonParser() : state_(std::make_unique<State>()) {
  if (state_->parser.allocate(0, kDeepestNesting) != simdjson::SUCCESS) throw std::bad_alloc();
}

JsonParser::~JsonParser() = default;

Json JsonParser::parse(std::string_view text) {
  // A new string, so that one large text does not keep its memory for good.
  std::string padded;
  padded.reserve(text.size() + kPadding);
  padded.append(text).append(kPadding, ' ');
  state_->copy = std::move(padded);
  return parse_padded(std::string_view(state_->copy).substr(0, text.size()));
}

Json JsonParser::parse_padded(std::string_view text) {
  state_->spelled.clear();
  state_->text = text;
  state_->read.reset();
  state_->overlay.clear();
  if (state_->lay_over()) return JsonAccess::wrap(this, state_->root);

  static std::atomic<std::uint64_t> parses = 0;
  state_->number = ++parses;
  state_->overlay.clear();
  state_->strings.clear();
  state_->lookalikes.set_model({});
  const auto error = state_->parser.parse(text.data(), text.size(), false).get(state_->root);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::DEPTH_ERROR) throw JsonError("the value that starts here nests too deeply", 0);
  if (error != simdjson::SUCCESS) {
    std::string_view detail = simdjson::error_message(error);
    if (detail.ends_with('.')) detail.remove_suffix(1);
    const std::size_t lines = lines_before_syntax_error(text).value_or(0);
    throw JsonError(
        fmt::format("{} is not valid JSON ({})", lines == 0 ? "the value that starts here" : "this", detail),
        lines);
  }
  state_->lookalikes.set_model(text);
  return JsonAccess::wrap(this, state_->root);
}

}  // namespace evenkeel::io
