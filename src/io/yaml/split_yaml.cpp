#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <exception>
#include <map>
#include <set>

#include "base/error.h"
#include "io/documents.h"
#include "io/limits.h"

namespace evenkeel::io {
namespace {

// Aliases of aliases grow exponentially.
constexpr std::size_t kMostAliasedBytes = 4 * kLargestValue;

std::string_view chars(const yaml_char_t* text) {
  return text == nullptr ? std::string_view{} : reinterpret_cast<const char*>(text);
}

void append_quoted(std::string& json, std::string_view text) {
  json += '"';
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') json += '\\';
    if (static_cast<unsigned char>(byte) < ' ') {
      json += fmt::format("\\u{:04x}", static_cast<int>(byte));
    } else {
      json += byte;
    }
  }
  json += '"';
}

/// Turns libyaml's events into JSON text, so that one decoder serves both formats. Every scalar but
/// null becomes a string, which keeps its spelling; Json reads numbers and flags from strings.
class YamlSplitter {
 public:
  YamlSplitter(ByteSource& source, std::size_t line, const PieceHandler& handle)
      : source_(source), handle_(handle), first_line_(line) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input(&parser_, &YamlSplitter::read, this);
  }
  ~YamlSplitter() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  YamlSplitter(const YamlSplitter&) = delete;
  YamlSplitter& operator=(const YamlSplitter&) = delete;

  void run() {
    while (advance() != YAML_STREAM_END_EVENT) {
      kind_.clear();
      if (event_.type == YAML_SEQUENCE_START_EVENT) stream_items();
      if (event_.type == YAML_MAPPING_START_EVENT) read_document();
      if (event_.type == YAML_SCALAR_EVENT && !is_null()) {
        throw NotData(
            fmt::format("{}:{}: this is plain text, not a JSON or YAML document.", source_.name(), line()));
      }
    }
  }

 private:
  void read_document() {
    const std::size_t start = line();
    std::string envelope = "{";
    std::set<std::string> keys;
    bool streamed = false;
    while (advance() != YAML_MAPPING_END_EVENT) {
      const std::string key = take_key(keys);
      if (event_.type == YAML_SEQUENCE_START_EVENT && is_streamed(key)) {
        stream_items();
        streamed = true;
        continue;
      }
      if (names_kind(key) && event_.type == YAML_SCALAR_EVENT) kind_ = scalar();
      append_member(envelope, key, 1);
    }
    envelope += '}';
    deliver(handle_, {streamed ? Piece::Role::kEnvelope : Piece::Role::kDocument, {}, start, kind_, true},
            envelope);
  }

  void stream_items() {
    std::string item;
    while (advance() != YAML_SEQUENCE_END_EVENT) {
      const std::size_t start = line();
      item.clear();
      append_value(item, 1);
      deliver(handle_, {Piece::Role::kItem, {}, start, kind_, true}, item);
    }
  }

  void append_value(std::string& json, int depth) {
    if (depth > kDeepestNesting) fail("the YAML nests too deeply. Check that this is a cluster dump.");
    if (event_.type == YAML_ALIAS_EVENT) {
      append_alias(json);
      return;
    }
    const std::size_t start = json.size();
    const std::string name(anchor());
    if (event_.type == YAML_SEQUENCE_START_EVENT) {
      json += '[';
      while (advance() != YAML_SEQUENCE_END_EVENT) {
        if (json.size() > start + 1) json += ',';
        append_value(json, depth + 1);
      }
      json += ']';
    } else if (event_.type == YAML_MAPPING_START_EVENT) {
      json += '{';
      std::set<std::string> keys;
      while (advance() != YAML_MAPPING_END_EVENT) append_member(json, take_key(keys), depth + 1);
      json += '}';
    } else if (is_null()) {
      json += "null";
    } else {
      append_quoted(json, scalar());
    }
    require_short(json.size());
    if (name.empty()) return;
    charge_aliases(json.size() - start);
    anchors_[name] = json.substr(start);
  }

  void require_short(std::size_t bytes) const {
    if (bytes > kLargestValue)
      fail(fmt::format("one value is longer than the limit of {} MiB. Check that this is the right file.",
                       kLargestValue / kMebibyte));
  }

  void charge_aliases(std::size_t bytes) {
    aliased_bytes_ += bytes;
    if (aliased_bytes_ > kMostAliasedBytes) fail("the aliases expand too far. Save the file as JSON.");
  }

  void append_member(std::string& json, const std::string& key, int depth) {
    if (json.back() != '{') json += ',';
    append_quoted(json, key);
    json += ':';
    append_value(json, depth);
  }

  void append_alias(std::string& json) {
    const auto found = anchors_.find(std::string(chars(event_.data.alias.anchor)));
    if (found == anchors_.end()) fail("this alias has no anchor before it. Define the anchor first.");
    charge_aliases(found->second.size());
    if (json.size() + found->second.size() > kLargestValue)
      fail("the aliases expand too far. Save the file as JSON.");
    json += found->second;
  }

  /// Leaves the key's value as the current event.
  std::string take_key(std::set<std::string>& seen) {
    if (event_.type != YAML_SCALAR_EVENT) fail("a key must be plain text. Correct the YAML.");
    std::string key(scalar());
    if (key == "<<") fail("merge keys (<<) are not supported. Write the keys out.");
    if (!seen.insert(key).second) {
      fail(fmt::format("the key \"{}\" appears twice. Remove one, or put --- between documents.", key));
    }
    advance();
    return key;
  }

  [[nodiscard]] std::string_view scalar() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  [[nodiscard]] bool is_null() const {
    const std::string_view text = scalar();
    return event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL");
  }

  [[nodiscard]] std::string_view anchor() const {
    if (event_.type == YAML_SEQUENCE_START_EVENT) return chars(event_.data.sequence_start.anchor);
    if (event_.type == YAML_MAPPING_START_EVENT) return chars(event_.data.mapping_start.anchor);
    return chars(event_.data.scalar.anchor);
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    unparsed_ = 0;
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    if (read_failure_) std::rethrow_exception(read_failure_);
    throw InputError(
        fmt::format("{}:{}: this is not valid YAML or JSON ({}). Correct it or save the file again.",
                    source_.name(), parser_.problem_mark.line + first_line_,
                    parser_.problem != nullptr ? parser_.problem : "out of memory"));
  }

  [[nodiscard]] std::size_t line() const { return event_.start_mark.line + first_line_; }

  [[noreturn]] void fail(std::string_view problem) const {
    throw InputError(fmt::format("{}:{}: {}", source_.name(), line(), problem));
  }

  // An exception must not unwind through libyaml, which is C.
  static int read(void* self, unsigned char* into, std::size_t size, std::size_t* count) {
    auto& splitter = *static_cast<YamlSplitter*>(self);
    try {
      if (splitter.source_.window().empty()) splitter.source_.extend();
      *count = splitter.source_.window().copy(reinterpret_cast<char*>(into), size);
      splitter.source_.consume(*count);
      splitter.require_short(splitter.unparsed_ += *count);
      return 1;
    } catch (const std::exception&) {
      splitter.read_failure_ = std::current_exception();
      return 0;
    }
  }

  ByteSource& source_;
  const PieceHandler& handle_;
  std::size_t first_line_;
  /// What libyaml has taken since its last event.
  std::size_t unparsed_ = 0;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::exception_ptr read_failure_;
  std::map<std::string, std::string> anchors_;
  std::size_t aliased_bytes_ = 0;
  std::string kind_;
};

}  // namespace

void split_yaml(ByteSource& source, std::size_t line, const PieceHandler& handle) {
  YamlSplitter(source, line, handle).run();
}

}  // namespace evenkeel::io
